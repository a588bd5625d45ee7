// Sorting is stable at every size, whatever kind of value a warm comparator starts to return.
// @hot
function show(v) { return Object.is(v, -0) ? "-0" : String(v); }
function records(n, keyOf) {
  return Array.from({ length: n }, function (_, i) { return { key: keyOf((i * 7 + (i >> 2)) % 5), position: i }; });
}
function byKey(a, b) { return a.key - b.key; }
function verdict(list) {
  var hash = 0;
  for (var i = 1; i < list.length; i++) {
    var a = list[i - 1], b = list[i];
    if (+a.key > +b.key || (+a.key === +b.key && a.position > b.position)) return "unstable at " + i;
    hash = (hash * 31 + b.position) | 0;
  }
  return "stable " + hash;
}
[2, 7, 11, 33, 65, 500, 6000].forEach(function (n) {
  console.log(n + ": " + verdict(records(n, k => k).sort(byKey)));
});
console.log("fractions: " + verdict(records(100, k => k / 16).sort(byKey)));
console.log("beyond int32: " + verdict(records(100, k => k * 4294967296).sort(byKey)));
console.log("strings: " + verdict(records(100, k => "" + k).sort(byKey)));
console.log("NaN as a tie: " + verdict(records(100, k => Infinity).sort(byKey)));
var runs = Array.from({ length: 200 }, function (_, i) { return { key: 50 - (i >> 2), position: i }; });
console.log("descending with ties: " + verdict(runs.sort(byKey)));
var gappy = [30, undefined, 4, , 200, -1].sort();
console.log("default order " + gappy.join("|") + " " + (4 in gappy) + " " + (5 in gappy));
console.log("zeros " + [0, -0, 0, -0].sort((a, b) => a - b).map(show));
console.log("typed " + Array.from(new Float64Array([NaN, 0, 3, -0, -Infinity]).sort(), show));
var victim = records(40, k => k);
victim[20].key = Symbol.iterator;
try { victim.sort(byKey); } catch (e) { console.log(e.name + ", records kept " + new Set(victim).size); }
