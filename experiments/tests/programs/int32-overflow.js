// Integer arithmetic that leaves the int32 range must continue as exact double arithmetic.
// @hot
var MAX = 2147483647, MIN = -2147483648;
function probe(label, f, a, b) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += f(i & 1023, 7);
  console.log(label + ": warm " + sum + ", then " + f(a, b) + ", then " + f(5, 7));
}
probe("add", function (a, b) { return a + b; }, MAX, 1);
probe("subtract", function (a, b) { return a - b; }, MIN, 1);
probe("multiply", function (a, b) { return a * b; }, 46341, 46341);
probe("negate", function (a) { return -a; }, MIN);
probe("abs", function (a) { return Math.abs(a); }, MIN);
probe("increment", function (a) { return ++a; }, MAX);
probe("old value of decrement", function (a) { var old = a--; return old + a; }, MIN);
probe("operand reused", function (a, b) { a += b; return a - b; }, MAX, MAX);
probe("a + 1 > a", function (a) { return a + 1 > a ? 1 : 0; }, MAX);
probe("midpoint", function (a, b) { return ((a + b) / 2) | 0; }, MAX, MAX - 2);
probe("truncated sum", function (a, b) { return (a + b) | 0; }, MAX, MAX);
probe("rounded product", function (a, b) { return (a * b) | 0; }, MAX, MAX);
probe("imul", function (a, b) { return Math.imul(a, b); }, MAX, MAX);
probe("counter crosses the top", function (a) {
  var last = 0;
  for (var k = a; k <= a + 3; k++) last = k;
  return last;
}, MAX - 1);
var total = 0;
for (var n = 0; n < 100000; n++) total += n;
console.log("running total " + total);
