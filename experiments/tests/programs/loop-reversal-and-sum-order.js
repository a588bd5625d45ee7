// Iteration order is kept wherever it shows: rounding of sums and products, carried values and last writers.
// @hot
function show(v) { return Object.is(v, -0) ? "-0" : String(v); }
function sumUp(a) { var s = 0; for (var i = 0; i < a.length; i++) s += a[i]; return s; }
function sumDown(a) { var s = 0; for (var i = a.length - 1; i >= 0; i--) s += a[i]; return s; }
function sumFromFirst(a) { var s = a[0]; for (var i = 1; i < a.length; i++) s += a[i]; return s; }
function product(a) { var p = 1; for (var i = 0; i < a.length; i++) p *= a[i]; return p; }
function squaresLess(a) { var s = -1; for (var i = 0; i < a.length; i++) s = a[i] * a[i] + s; return s; }
function lastLargest(a) { var at = 0; for (var i = 0; i < a.length; i++) if (a[i] >= a[at]) at = i; return at; }
function repeatedStep(a) { var s = 0; for (var i = 0; i < a.length; i++) s += 0.1; return s; }
function padded(values, filler) { var a = new Float64Array(19).fill(filler); a.set(values); return a; }
var inputs = [padded([1e16], 1), padded([1e308, 1e308, -1e308, -1e308], 0.5), padded([], -0),
  padded([1 + 2 ** -30], 0), padded([1e200, 1e200, 1e-200, 1e-200], 1), padded([], 0.1)];
var plain = padded([], 1.5);
[sumUp, sumDown, sumFromFirst, product, squaresLess, lastLargest, repeatedStep].forEach(function (f) {
  for (var r = 0; r < 4000; r++) f(plain);
  console.log(f.name + ": " + inputs.map(function (a) { return show(f(a)); }).join(" "));
});
function shiftRight(a) { for (var i = a.length - 1; i > 0; i--) a[i] = a[i - 1]; return a; }
function scatter(out, where) { for (var i = where.length; i-- > 0;) out[where[i]] = i; return out; }
var ints = [1, 2, 3, 4, 5, 6];
for (var r = 0; r < 15000; r++) { shiftRight([1, 2, 3, 4, 5, 6]); scatter([0, 0, 0, 0], [3, 1, 0, 2]); sumDown(ints); }
console.log(shiftRight([1, 2, 3, 4, 5, 6]) + " " + scatter([9, 9, 9], [2, 0, 2, 0]) + " " + sumDown([1, 2, "x", 3, 4]));
