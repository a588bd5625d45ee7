// The tabs other than the code, and the frame around all of them.

/** @param {string} tier @returns {string} */
function colour(tier) {
  return `var(--${tier}, #444)`;
}

/** @param {any} advice @returns {Element} */
function adviceItem(advice) {
  const heading = [element("b", {}, advice.kind), ` in ${advice.function}, `, link(advice), ": ", element("code", {}, advice.source)];
  return element("li", {}, heading, element("div", {}, advice.problem), advice.evidence.map((line) => aside(line)), advice.fix);
}

/** A row for each of the hottest functions, coloured by tier, and one for each kind of event. @returns {Element} */
function timeline() {
  const [left, width, rowHeight] = [230, 1040, 18];
  const x = (ms) => left + (width * ms) / data.end_ms;
  const rows = new Map();
  const add = (key, name, mark) => (rows.get(key) ?? rows.set(key, { name, marks: [] }).get(key)).marks.push(mark);
  for (const hot of data.functions.slice(0, 12)) {
    const visible = new Map(hot.samples.map(([at, tier]) => [Math.round(x(at) / 2), { at, tier, lasts: Math.min(at, data.interval_ms), words: `${hot.function} in the ${tier}` }]));
    visible.forEach((mark) => add(hot, hot.function, mark));
  }
  for (const [at, kind, tier, name, lasts] of data.timeline) {
    const row = kind === "compiled" ? `compiled by the ${tier}` : kind;
    add(row, row, { at, tier, lasts, words: `${name} ${kind} at ${duration(at)}${lasts ? `, in ${duration(lasts)}` : ""}` });
  }
  const drawn = [...rows.values()].flatMap(({ name, marks }, row) => [
    element("text", { x: left - 8, y: row * rowHeight + 13, "text-anchor": "end" }, shorten(name, 32)),
    element("rect", { x: left, y: row * rowHeight + 2, width, height: 14, fill: "#f3f6fa" }),
    ...marks.map(({ at, tier, lasts, words }) => {
      const box = { x: x(at - lasts), y: row * rowHeight + 2, width: Math.max(2, x(lasts) - left), height: 14 };
      return element("rect", { ...box, fill: colour(tier || "none") }, element("title", {}, words));
    }),
  ]);
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => share * data.end_ms);
  const axis = ticks.map((ms) => element("text", { x: x(ms), y: rows.size * rowHeight + 14, "text-anchor": "middle" }, duration(ms)));
  return element("svg", { class: "timeline", viewBox: `0 0 ${left + width + 30} ${rows.size * rowHeight + 20}` }, drawn, axis);
}

/** @returns {Child[]} */
function overviewTab() {
  const total = (it) => Object.values(it.ms_by_tier).reduce((sum, ms) => sum + ms, 0);
  const longest = Math.max(...data.functions.map(total), 1e-9);
  const part = (it, tier) => element("span", { title: tier, style: `width: ${(100 * (it.ms_by_tier[tier] ?? 0)) / longest}%; background: ${colour(tier)}` });
  const rows = data.functions.map((it) => {
    const bar = element("div", { class: "bar" }, TIERS.map((tier) => part(it, tier)));
    return [link(it, it.function), placeText(it), duration(total(it)), bar, it.compilation_count];
  });
  const legend = TIERS.flatMap((tier) => [element("span", { class: "key", style: `background: ${colour(tier)}` }), tier]);
  const withCode = data.functions.filter((it) => it.code).length;
  return [
    element("h2", {}, "Timeline"),
    aside("Samples of the hottest functions, then events.", ...legend),
    timeline(),
    element("h2", {}, "Advice"),
    data.advice.length ? element("ul", { id: "advice" }, data.advice.map(adviceItem)) : aside("None."),
    element("h2", {}, "Functions by time"),
    withCode < data.function_count && aside(`${data.function_count} functions ran, and this page has the code of ${withCode}. Use --function for another.`),
    table(["function", "place", "own time", "by tier", "compilations"], rows),
  ];
}

/** @param {any} it @returns {Child[]} */
function placeCells(it) {
  return [[link(it), aside(it.function)], element("code", {}, it.source)];
}

/** @returns {Child[]} */
function deoptsTab() {
  const rows = data.deopts.map((it) => {
    const costs = [it.compile_ms, it.lower_tiers_ms].map(duration);
    return [...placeCells(it), it.reason, it.expected.join("\n"), it.found.join("\n"), it.count, ...costs];
  });
  return [element("h2", {}, "Deopts, costliest first"), table(["place", "source", "reason", "expected", "found", "times", "compiling lost", "in lower tiers"], rows)];
}

/** @returns {Child[]} */
function cachesTab() {
  const rows = data.caches.map((it) => {
    const history = it.history.map((change) => `${change.state} at ${duration(change.at_ms)}`.replaceAll(" ", "\u00a0"));
    return [...placeCells(it), it.access, history.join("\n"), it.shapes.map((shape) => `#${shape.id} ${shape.name}`).join("\n")];
  });
  return [element("h2", {}, "Accesses that met more than one shape, worst first"), table(["place", "source", "access", "states", "shapes"], rows)];
}

/** @returns {Child[]} */
function shapesTab() {
  const rows = data.shapes.map(({ id, parent, depth, step, name, field, made_at, live_objects, starts_branch }) => {
    const indent = parent === null ? "" : "  ".repeat(depth) + (starts_branch ? "└ " : "  ");
    const label = element("code", { style: "white-space: pre", title: name }, `${indent}#${id} ${step}`);
    const offset = field ? `${field.offset}${field.in_object ? "" : ", outside"}` : "";
    return [parent === null ? element("b", {}, label) : label, offset, field?.types.join(" | "), made_at ? link(made_at) : "", live_objects || ""];
  });
  return [element("h2", {}, "The tree of shapes"), table(["transition", "offset", "types", "made at", "alive at exit"], rows)];
}

const TABS = { Overview: overviewTab, Code: codeTab, Deopts: deoptsTab, Caches: cachesTab, Shapes: shapesTab };

/** @param {string} name */
function showTab(name) {
  const buttons = Object.keys(TABS).map((tab) => element("button", { "aria-pressed": tab === name, click: () => showTab(tab) }, tab));
  const header = element("header", {}, element("h1", {}, "gearbox inspect"), buttons);
  document.body.replaceChildren(header, element("main", {}, TABS[name]()));
}

showTab("Overview");
