// Conversions run exactly once, left to right, even when their result is unused or they change an operand.
// @hot
var trace = "";
function noisy(tag, value) {
  return { valueOf() { trace += tag; return value; }, toString() { trace += tag.toUpperCase(); return "" + value; } };
}
function probe(label, f) {
  var warm = 0;
  for (var i = 0; i < 15000; i++) warm += +f(i & 7, 2);
  trace = "";
  var result = f(noisy("a", 6), noisy("b", 2));
  console.log(label + ": warm " + warm + ", " + result + ", order " + trace);
}
probe("add", function (a, b) { return a + b; });
probe("greater", function (a, b) { return a > b; });
probe("less or equal", function (a, b) { return b <= a; });
probe("commuted", function (a, b) { return b * a + a * b; });
probe("unused", function (a, b) { a - b; +b; return 0; });
probe("masked to nothing", function (a, b) { return (a & 0) + (b >>> 32); });
probe("min after NaN", function (a, b) { return Math.min(a, NaN, b) !== 0; });
probe("template", function (a, b) { return `${a}${b}` + a; });
probe("postfix", function (a, b) { var old = a++; return old + a + b; });
probe("in a loop", function (a, b) { var s = 0; for (var k = 0; k < b; k++) s += a; return s; });
function combine(state, x) { return state.n + x * 2 + state.n; }
function element(list, key) { return list[key]; }
var state = { n: 1 }, list = [4, 5, 6], warm = 0;
for (var i = 0; i < 30000; i++) warm += combine(state, i & 3) + element(list, i % 3);
console.log(warm + " " + combine(state, { valueOf() { state.n = "changed"; return 10; } }));
console.log(String(element(list, { toString() { list.length = 1; return "2"; } })));
