// Dead zones, per-iteration bindings, `with`, `eval`, `arguments` and functions in sloppy blocks.
const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
const show = (...values) => console.log(values.map(String).join(" "));

const closures = [];
for (let i = 0, first = () => i; i < 3; i++) closures.push(() => i + first());
show(...closures.map((closure) => closure()));

show(
  attempt(() => { early(); let x; function early() { return x; } }),
  attempt(() => { switch (1) { case 0: let x; case 1: return x; } }),
  attempt(() => { for (const x of [x]); }),
  attempt(() => { for (let i = 0; i < 2; i++) { if (i) return x; let x = 1; } }),
  attempt(() => ((a = b, b) => a)()),
  attempt(() => { const x = 1; x++; }),
  attempt(function name() { name = 1; return typeof name; }),
);

var outer = "global";
function declares() {
  const read = () => outer;
  const before = read();
  eval("var outer = 'evaluated'");
  return [before, read(), delete outer, read()];
}
show(declares(), attempt(() => { let x; eval("var x"); }), (function () { "use strict"; eval("var y"); return typeof y; })());
show(eval("1; if (false) 2"), eval("1; var x = 2"), eval("'only a directive'"), eval("do { 3; try { break } finally { 4 } } while (1)"));
show(new (class { #secret = 7; reveal() { return eval("() => this.#secret + super.toString.length")(); } })().reveal());

const scope = { hidden: 1, method() { return this === scope; }, [Symbol.unscopables]: { outer: true }, outer: 0 };
with (scope) { var hidden = 2; show(method(), outer); }
show(scope.hidden, hidden);

function tied(a, b) { a = 1; arguments[1] = 2; return [arguments[0], b, arguments.length]; }
function untied(a, b = 0) { a = 1; return arguments[0]; }
show(tied(0, 0), tied(), untied(5));

show((function () { const before = typeof f; { function f() {} } return [before, typeof f]; })());
show((function () { let f = 1; { function f() {} } return f; })());
show(Function("a", "b = 2", "return a + b")(1), attempt(() => Function("/*", "*/) {")));
