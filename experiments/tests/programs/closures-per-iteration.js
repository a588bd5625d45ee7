// Each iteration has its own let and const bindings, while var and outer bindings stay shared.
// @hot
function call(f) { return f(); }
function counted(n, step) {
  var made = [];
  for (let i = 0; i < n; i += step) { const label = "n" + i; made.push(() => label + "=" + i); }
  return made.map(call).join(" ");
}
function bumpedInBody(n) {
  var made = [];
  for (let i = 0; i < n; i++) { made.push(() => i); (() => i++)(); }
  return made.map(call).join(" ");
}
function inHeader(n) {
  var made = [];
  for (let i = 0, start = () => i; i < n; made.push(() => i), i++) made.push(start);
  return made.map(call).join(" ");
}
function mixed(items) {
  var made = [];
  for (const item of items) { var last = item; if (item === 2) continue; made.push(() => item + "/" + last); }
  return made.map(call).join(" ");
}
var warm = 0;
for (var r = 0; r < 10000; r++) warm += (counted(3, 1) + bumpedInBody(4) + inHeader(2) + mixed([1, 2, 3])).length;
console.log("warm " + warm);
console.log([counted(2, 0.75), bumpedInBody(6.5), inHeader("3"), mixed(["a", 2, null])].join(" | "));
var rare = [];
for (let i = 0; i < 50000; i++) if (i % 12000 === 11999) rare.push(() => i++);
console.log(rare.map(call) + " " + rare.map(call));
function cell(v) { return { get: () => v, set(x) { v = x; } }; }
var one = cell(1), two = cell(2), sum = 0;
for (var k = 0; k < 40000; k++) { if (k === 39000) one.set(0.5); sum += (k < 39500 ? one : two).get(); }
console.log("captured value changed " + sum);
