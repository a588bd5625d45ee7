// Inlined rounding, min and max must match the library on halves, signed zeros, NaN and large values.
// @hot
function show(v) { return Object.is(v, -0) ? "-0" : String(v); }
function probe(label, f, inputs) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += f((i & 255) + 1.25, 40);
  var results = inputs.map(function (args) { return f(args[0], args[1]); });
  var changed = 0;
  for (var j = 0; j < 10000; j++) {
    var k = j % inputs.length;
    if (!Object.is(f(inputs[k][0], inputs[k][1]), results[k])) changed++;
  }
  console.log(label + ": warm " + sum + ", " + results.map(show).join(" ") + ", changed " + changed);
}
var singles = [[-0.25], [-0.5], [0.49999999999999994], [2.5], [-2.5], [-0], [2147483647.5],
  [-2147483648.5], [4503599627370497], [NaN], [-Infinity]];
var pairs = [[0, -0], [-0, 0], [NaN, 1], [1, NaN], [Infinity, undefined], ["3", null]];
probe("round", function (x) { return Math.round(x); }, singles);
probe("floor", function (x) { return Math.floor(x); }, singles);
probe("ceil", function (x) { return Math.ceil(x); }, singles);
probe("trunc", function (x) { return Math.trunc(x); }, singles);
probe("sign", function (x) { return Math.sign(x); }, singles);
probe("fround", function (x) { return Math.fround(x); }, [[16777217], [1e39], [-1e-50], [0.1]]);
probe("min", function (a, b) { return Math.min(a, b); }, pairs);
probe("max", function (a, b) { return Math.max(a, b); }, pairs);
var width = 930, columns = 6;
probe("clamped quotient", function (a) {
  return Math.min(a + 500, Math.max(12, Math.floor(width / columns)));
}, [[0], [-400], [NaN]]);
console.log("no operands " + Math.min() + " " + Math.max());
