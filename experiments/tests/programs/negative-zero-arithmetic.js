// Code warmed on small integers must still produce -0, keep it, and tell it from +0 and from tiny numbers.
// @hot
function show(v) { return Object.is(v, -0) ? "-0" : String(v); }
function probe(label, f, a, b) {
  var sum = 0;
  for (var i = 1; i <= 20000; i++) sum += f(i & 255 || 1, 3);
  var first = show(f(a, b));
  var last;
  for (var j = 0; j < 10000; j++) last = f(a, b);
  console.log(label + ": warm " + sum + ", first " + first + ", hot " + show(last));
}
var box = { value: 1 };
var cells = [1, 2, 3];
probe("0 * -4", function (a, b) { return a * b; }, 0, -4);
probe("-4 * constant 0", function (a) { return a * 0; }, -4);
probe("0 * constant -1", function (a) { return a * -1; }, 0);
probe("negate 0", function (a) { return -a; }, 0);
probe("0 - 0", function (a) { return 0 - a; }, 0);
probe("-0 + constant 0", function (a) { return a + 0; }, -0);
probe("-0 - constant 0", function (a) { return a - 0; }, -0);
probe("product + product", function (a, b) { return a * b + b * a; }, 0, -2);
probe("sign seen by division", function (a, b) { return 1 / (a * b) < 0 ? -1 : 1; }, 0, -9);
probe("truncated product", function (a, b) { return (a * b) | 0; }, 0, -9);
probe("equal to 0 but not 0", function (a) { return a === 0 ? a : 1; }, -0);
probe("through a field", function (a) { box.value = a; return box.value; }, -0);
probe("through an element", function (a) { cells[1] = a; return cells[1]; }, -0);
probe("as an index", function (a) { return cells[a % 1]; }, -0);
probe("same-value, -0", function (a) { return Object.is(a / 2, -0) ? 1 : 0; }, -0);
probe("same-value, denormal", function (a) { return Object.is(a * 1, -0) ? 1 : 0; }, -5e-324);
probe("underflow", function (a) { return a / 4; }, -5e-324);
