// The syntax that the workloads lack, after text outside ASCII: größe 𝒳.
class Derived extends (null) {
  constructor(a = 1, { b, c: [d, , ...e] = [] } = {}, ...rest) { super(...rest); new.target; }
  static get [`k${1}\n`]() { return super.x ** -2; }
  set größe(value) { "use strict"; }
  async wait() { await (async (x,) => x)(1,); }
  *each() { yield* tag`a${1}b`; yield; }
}
outer: for (var k in {}) { do { continue outer; } while (0); }
with (Math) switch (0b1 + 0o7 + 0xf + 1e3 + .5) { case "\u{1d4b3}": default: debugger; }
try { [a, b.c = 1] = ({ d } = /[/]x/gi, void typeof delete a.b); } catch ({ message }) {} finally { ; }
