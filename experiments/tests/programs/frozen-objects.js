// Warm stores must respect freeze, seal and read-only lengths: silently when sloppy, by throwing when strict.
// @hot
function setField(o) { o.count = 9; return o.count; }
function addField(o) { o.added = 9; return o.added; }
function setElement(a) { a[0] = 9; return a[0]; }
function append(a) { a[a.length] = 9; return a.length; }
function strictField(o) { "use strict"; o.count = 9; return o.count; }
function strictElement(a) { "use strict"; a[0] = 9; return a[0]; }
function push(a) { return a.push(9); }
function pop(a) { return a.pop(); }
function attempt(f, target) { try { return String(f(target)); } catch (e) { return e.name; } }
function record() { return { count: 1 }; }
function list() { return [1, 2]; }
function lockLength(o) { return Object.defineProperty(o, "length", { writable: false }); }
var locks = [Object.freeze, Object.seal, Object.preventExtensions, lockLength];
[[setField, record], [addField, record], [strictField, record], [setElement, list],
  [append, list], [strictElement, list], [push, list], [pop, list]].forEach(function ([f, make]) {
  var warm = 0;
  for (var i = 0; i < 15000; i++) warm += f(make());
  var results = locks.map(function (lock) { return attempt(f, lock(make())); });
  console.log(f.name + " " + warm + ": " + results.join(" "));
});
function countUp(o, n, freezeAt) {
  for (var i = 0; i < n; i++) {
    if (i === freezeAt) Object.freeze(o);
    o.count++;
  }
  return o.count;
}
console.log("frozen in the loop " + countUp(record(), 40000, 35000));
