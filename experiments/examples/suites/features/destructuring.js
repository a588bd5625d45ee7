const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return sum; });
const triple = [1, 2, 3], point = { x: 1, y: 2, z: 3, tag: "p", inner: { w: 4 } }, set = new Set(triple);

each("array pattern", () => { const [a, , b = 0] = triple; return a + b; });
each("swap", (i) => { let a = i, b = 1; [a, b] = [b, a]; return a; });
each("array rest", () => { const [a, ...others] = triple; return a + others.length; });
each("pattern over a Set", () => { const [a, b] = set; return a + b; });
each("object pattern", () => { const { x, missing = 2, inner: { w } } = point; return x + missing + w; });
each("object rest", () => { const { x, ...others } = point; return x + others.y; });
each("array spread", (i) => [i, ...triple, ...triple].length);
each("object copy", () => ({ ...point }).x);
each("object update", (i) => ({ ...point, y: i, extra: 1 }).y);
each("object merge", (i) => ({ first: i, ...point, ...point.inner }).w);
each("computed keys", (i) => ({ [point.tag]: i }).p);
each("optional chain", () => point?.inner?.w + (point.absent?.w ?? 1));
each("spread call", () => Math.max(...triple));
measure("long spread", (n) => { const a = list(n); return () => [...a, ...a].length + Math.max(...a); });
measure("wide object spread", (n) => { const wide = Object.fromEntries(list(n, (i) => [word(i), i])); return () => ({ ...wide })[word(7)]; });
