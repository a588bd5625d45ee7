// One site stays right as it sees one, a few and then many shapes, callees and primitive receivers.
// @hot
function shaped(n) {
  var o = {};
  for (var k = 0; k < n; k++) o["pad" + k] = -1000;
  o.weight = n;
  o.scale = n & 1 ? function (x) { return x * n; } : function (x) { return x + this.weight; };
  return o;
}
function visit(o) { return o.scale(o.weight); }
function bump(o) { o.weight += 1; }
function run(pool, count) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += visit(pool[i % count]);
  for (var j = 0; j < 10000; j++) bump(pool[j % count]);
  return sum;
}
var pool = [];
for (var n = 0; n < 40; n++) pool.push(shaped(n));
[1, 2, 4, 5, 9, 40].forEach(function (count) { console.log(count + " shapes: " + run(pool, count)); });
var shared = { weight: 3, scale(x) { return -x; } };
Number.prototype.weight = 11;
Number.prototype.scale = function (x) { "use strict"; return typeof this === "number" ? x + this : NaN; };
pool.push(Object.create(shared), { get weight() { return 6; }, scale: Math.abs }, 2.5);
console.log("inherited, getter, primitive: " + run(pool, pool.length));
shared.scale = function () { return 1e6; };
pool[39].scale = pool[1].scale;
console.log("callees changed: " + run(pool, pool.length));
[null, {}, { scale: 4 }].forEach(function (bad) {
  try { console.log("value " + visit(bad)); } catch (e) { console.log(e.name); }
});
