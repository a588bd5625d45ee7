// Exponentiation keeps its special cases and gives one answer whether folded, interpreted or compiled.
// @hot
function show(v) { return Object.is(v, -0) ? "-0" : String(v); }
function probe(label, f, inputs) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += f(i & 1 ? 4 : 16, i & 3);
  var results = inputs.map(function (args) { return show(f(args[0], args[1])); });
  console.log(label + ": warm " + Math.round(sum) + ", " + results.join(" "));
}
var bases = [[-Infinity], [-0], [-4], [NaN], [65536]];
probe("x ** 0.5", function (x) { return x ** 0.5; }, bases);
probe("x ** -0.5", function (x) { return Math.pow(x, -0.5); }, bases);
probe("sqrt", function (x) { return Math.sqrt(x); }, bases);
probe("x ** 0", function (x) { return x ** 0; }, bases);
probe("x ** 2", function (x) { return x ** 2; }, bases);
probe("x ** 3", function (x) { return x ** 3; }, bases);
probe("2 ** n", function (x, n) { return 2 ** n; }, [[0, 31], [0, 32], [0, -1], [0, 1024], [0, -1080]]);
probe("1 ** n", function (x, n) { return 1 ** n; }, [[0, Infinity], [0, NaN], [0, -3]]);
probe("general", function (x, n) { return Math.pow(x, n); }, [[-1, -Infinity], [0, -1], [-0, -3], [-2, 31]]);
function power(x, n) { return x ** n; }
function foldedFraction() { return 11 ** 0.7; }
function foldedInteger() { return 1.1 ** 37; }
var coldFraction = power(11, 0.7), coldInteger = power(1.1, 37), disagreements = 0;
for (var i = 0; i < 30000; i++) {
  if (power(11, 0.7) !== coldFraction || foldedFraction() !== coldFraction) disagreements++;
  if (power(1.1, 37) !== coldInteger || foldedInteger() !== coldInteger) disagreements++;
}
console.log("disagreements " + disagreements + ", about " + coldFraction.toFixed(4) + " " + coldInteger.toFixed(4));
console.log(Math.exp(1) === Math.E, Array.from({ length: 23 }, (_, power) => Math.log10(10 ** power) === power).every(Boolean));
