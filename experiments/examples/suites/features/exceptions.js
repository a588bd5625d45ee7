const each = (name, work) => measure(name, (n) => () => {
  let sum = 0;
  for (let i = 0; i < n / 10; i++) try { sum += work(i); } catch (thrown) { sum += thrown ? 1 : 2; }
  return sum;
});
class Custom extends Error { constructor(message) { super(message); this.name = "Custom"; } }
function dive(depth) { try { if (depth) return dive(depth - 1); throw depth; } finally { depth++; } }

each("finally alone", (i) => { try { return i; } finally { i++; } });
each("throw a value", (i) => { throw i; });
each("throw an Error", () => { throw new Error("failed"); });
each("throw a subclass", () => { throw new Custom("failed"); });
each("through frames", () => dive(8));
each("from the engine", () => null.field);
each("from a builtin", () => JSON.parse("{"));
each("read the stack", () => new Error("failed").stack.indexOf("\n"));
each("using", (i) => { using resource = { [Symbol.dispose]() {} }; return i; });
