// Leaving optimised code inside an inlined getter, setter or constructor repeats no effect and loses no value.
// @hot
var effects = 0;
class Meter {
  constructor(raw) { this.raw = raw; }
  get doubled() { effects++; var v = this.raw + this.raw; effects++; return v; }
  get nested() { return 1 + this.doubled; }
  set level(v) { effects++; this.raw = v + 1; return "ignored"; }
}
function Wrapper(v) { effects++; this.v = v + 1; return typeof v === "object" ? v : 5; }
function three(a, b, c) { return a + "," + b + "," + c; }
function inArguments(v) { return three(effects++ & 0, new Meter(v).nested, "last"); }
function inSum(v) { var m = new Meter(v); return 1000 + m.doubled * 3 + m.nested; }
function assignment(v) { var m = new Meter(0); var result = (m.level = v); return result + "," + m.raw; }
function compound(v) { var m = new Meter(v); return (m.raw += m.doubled) + "," + m.raw; }
function constructed(v) { return new Wrapper(v).v; }
function guarded(v) { try { return new Meter(v).nested; } catch (e) { return e.name; } }
function probe(f, oddValues) {
  for (var i = 0; i < 20000; i++) f(i);
  var line = f.name + " " + effects;
  for (var v of oddValues) { effects = 0; line += " | " + f(v) + " effects " + effects; }
  effects = 0;
  console.log(line);
}
probe(inArguments, [2147483647, "s"]);
probe(inSum, [0.25, "7"]);
probe(assignment, [2147483647, "s"]);
probe(compound, ["ab", 0.5]);
probe(constructed, [0.5, { v: "replacement" }]);
probe(guarded, [Symbol.iterator, 4n]);
