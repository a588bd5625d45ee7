// One function's source, bytecode, IR and machine code side by side.

/** What is on show. `compilation` and `stage` count from the end if they are negative. */
const selection = { function: data.functions.find((it) => it.code), compilation: -1, stage: -1, line: 0, isDrawn: false };

/** @param {Partial<typeof selection>} change */
function select(change) {
  Object.assign(selection, change);
  showTab("Code");
}

/** A place that leads to its line, if the page has that function's code. @param {Place} place @param {string} text */
function link(place, text = placeText(place)) {
  const target = data.functions.find((it) => it.function_id === place.function_id && it.code);
  const click = () => select({ function: target, compilation: -1, stage: -1, line: place.line });
  return target ? element("button", { class: "link", title: place.file, click }, text) : text;
}

/** @param {{line?: number, pc?: number, id?: number, inputs?: number[], inlined?: string}} origin @returns {Attributes} */
function linked({ line, pc, id, inputs, inlined }) {
  return { "data-line": line, "data-pc": pc, "data-id": id, "data-inputs": inputs?.join(" "), title: inlined && `in ${inlined}` };
}

/** @param {object} origin @param {string} text @param {string | undefined} note @param {string | undefined} style */
function codeRow(origin, text, note, style) {
  return element("div", { ...linked(origin), class: style }, text, note ? element("span", { class: "note" }, `  ; ${note}`) : false);
}

/** @param {string} title @param {Element[]} rows @param {string} style */
function pane(title, rows, style = "") {
  return element("section", { class: `pane ${style}`, "aria-label": title }, element("h3", {}, title), element("div", { class: "rows" }, rows));
}

/** Lights up all that was made for a line, or for one of its instructions. @param {Element} panes @param {DOMStringMap} chosen */
function lightUp(panes, { line, pc, inputs }, clickedPane = null) {
  selection.line = Number(line);
  const inputIds = inputs ? inputs.split(" ") : [];
  for (const rows of panes.querySelectorAll(".rows")) {
    for (const row of rows.querySelectorAll("[data-line]")) {
      row.classList.toggle("lit", pc && row.dataset.pc ? row.dataset.pc === pc : row.dataset.line === line);
      row.classList.toggle("input", inputIds.includes(row.dataset.id));
    }
    if (rows !== clickedPane) rows.querySelector(".lit")?.scrollIntoView({ block: "center", inline: rows.firstChild.tagName === "svg" ? "center" : "nearest" });
    if (rows !== clickedPane && rows.firstChild?.tagName !== "svg") rows.scrollLeft = 0;
  }
}

/** The versions of nodes that a pass brought in, and the nodes that it removed. @param {any} ir @param {number} stage */
function changesOf(ir, stage) {
  const [before, after] = [Math.max(stage - 1, 0), stage].map((at) => new Set(ir.stages[at].blocks.flatMap((block) => block.nodes)));
  const keptIds = new Set([...after].map((index) => ir.nodes[index].id));
  const added = new Set([...after].filter((index) => !before.has(index)));
  return { added, removed: [...before].filter((index) => !keptIds.has(ir.nodes[index].id)) };
}

/** @param {any} ir @param {number} stage @returns {Element[]} */
function irRows(ir, stage) {
  const { added, removed } = changesOf(ir, stage);
  const row = (index, style) => codeRow(ir.nodes[index], `  ${ir.nodes[index].text}`, ir.nodes[index].inlined, style);
  const heading = (text) => element("div", { class: "block" }, text);
  return [
    ...ir.remarks.map((remark) => codeRow(remark, `${remark.pass}: ${remark.text}`, undefined, "note")),
    ...ir.stages[stage].blocks.flatMap((block) => [
      heading([block.title, ...block.successors.map((next) => `b${next}`)].join(" → ")),
      ...block.nodes.map((index) => row(index, added.has(index) ? "new" : undefined)),
    ]),
    ...(removed.length ? [heading("removed by this pass"), ...removed.map((index) => row(index, "gone"))] : []),
  ];
}

/** @param {any} compilation @param {number} stage @returns {Element} */
function drawing({ ir, layouts }, stage) {
  if (!layouts[stage]) return aside("This graph is too large to draw.");
  const [{ size, boxes, arrows }, { added }] = [layouts[stage], changesOf(ir, stage)];
  const blocks = ir.stages[stage].blocks.flatMap((block, at) => {
    const [x, y, width, height] = boxes[at];
    const text = (row, attributes, words) => element("text", { x: x + 6, y: y + 17 + 15 * row, ...attributes }, shorten(words, 72));
    const node = (index, row) => text(row + 1, { ...linked(ir.nodes[index]), class: added.has(index) ? "new" : undefined }, ir.nodes[index].text);
    return [element("rect", { x, y, width, height }), text(0, { class: "block" }, block.title), ...block.nodes.map(node)];
  });
  const tip = element("marker", { id: "tip", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" }, element("path", { d: "M0 0 8 4 0 8" }));
  const lines = arrows.map((points) => element("polyline", { points: points.join(" ") }));
  return element("svg", { class: "graph", width: size[0], height: size[1] }, tip, lines, blocks);
}

/** @param {string} name @param {string[]} options @param {number} chosen @param {(index: number) => void} choose */
function menu(name, options, chosen, choose) {
  const items = options.map((text, index) => element("option", { selected: index === chosen || undefined }, text));
  return element("select", { "aria-label": name, change: (event) => choose(event.target.selectedIndex) }, items);
}

/** @param {any} ir @param {number} stage @returns {Element} */
function stepper(ir, stage) {
  const step = (text, to) => element("button", { disabled: !ir.stages[to] || undefined, click: () => select({ stage: to }) }, text);
  const summaries = ir.stages.map(({ after }, at) => {
    const { added, removed } = changesOf(ir, at);
    return added.size + removed.length ? `after ${after}: ${added.size} new or changed, ${removed.length} removed` : `after ${after}`;
  });
  const draw = { "aria-pressed": selection.isDrawn, click: () => select({ isDrawn: !selection.isDrawn }) };
  const passes = menu("Pass", summaries, stage, (to) => select({ stage: to }));
  return element("div", { class: "tools" }, step("Previous pass", stage - 1), step("Next pass", stage + 1), passes, element("button", draw, "Graph"));
}

/** @returns {Child[]} */
function codeTab() {
  const shown = selection.function;
  if (!shown) return [aside("No function ran.")];
  const { lines, bytecode, compilations } = shown.code;
  const compilation = compilations.at(selection.compilation);
  const stages = compilation?.ir.stages.length ?? 0;
  const stage = selection.stage < 0 ? stages - 1 : selection.stage;
  const isDrawn = stages > 0 && selection.isDrawn;

  const functions = data.functions.filter((it) => it.code);
  const choose = (index) => select({ function: functions[index], compilation: -1, stage: -1, line: 0 });
  const tiers = compilations.map((it, index) => {
    const click = () => select({ compilation: index, stage: -1 });
    return element("button", { "aria-pressed": it === compilation, click }, `${it.asm.tier}${it.asm.osr ? ", loop" : ""} at ${duration(it.asm.at_ms)}`);
  });
  if (shown.compilation_count && !compilations.length) tiers.push(aside("Its machine code did not fit on this page. Use --function."));
  const names = functions.map((it) => `${it.function} (${placeText(it)})`);
  const tools = element("div", { class: "tools" }, menu("Function", names, functions.indexOf(shown), choose), tiers);

  const click = (event) => {
    const row = event.target.closest("[data-line]");
    if (row) lightUp(panes, row.dataset, row.closest(".rows"));
  };
  const source = lines.map((text, at) => codeRow({ line: shown.line + at }, `${String(shown.line + at).padStart(5)}  ${text}`));
  const instructions = () => bytecode.instructions.map((it) => codeRow(it, `${`@${it.pc}`.padStart(5)}  ${it.text}`, it.feedback.join(" | ")));
  const machine = () => compilation.asm.instructions.map((it) => codeRow(it, `${it.offset.toString(16).toUpperCase().padStart(5)}  ${it.text}`, it.note));
  const panes = element(
    "div",
    { class: "panes", click },
    pane("Source", source),
    !isDrawn && pane("Bytecode", instructions()),
    stages > 0 && pane("IR", irRows(compilation.ir, stage)),
    isDrawn ? pane("Graph", [drawing(compilation, stage)], "wide") : compilation && pane("Machine code", machine()),
  );
  queueMicrotask(() => lightUp(panes, { line: String(selection.line) }));
  return [tools, stages > 0 && stepper(compilation.ir, stage), panes];
}

