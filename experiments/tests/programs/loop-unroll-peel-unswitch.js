// Unrolled, peeled and unswitched loops run the exact trip count and notice a condition that changes inside.
// @hot
function stepped(from, to, step) {
  var hash = 0;
  for (var i = from; i < to; i += step) hash = (hash * 7 + i) | 0;
  return hash + "@" + i;
}
function inclusiveDown(from, to) { var trips = 0; for (var i = from; i >= to; i -= 3) trips++; return trips + "@" + i; }
function exits(n, stop) {
  var hash = 0;
  for (var i = 0; i < n; i++) {
    if (i === stop) break;
    if (i % 3 === 1) continue;
    if (i === 5) i += 2;
    hash = hash * 2 + i;
  }
  return hash + "@" + i;
}
function firstIsSpecial(n) {
  var previous, text = "[";
  for (var i = 0; i < n; i++) { text += previous + ","; previous = i; }
  return text + "]";
}
function atLeastOnce(n) { var trips = 0; do trips++; while (--n > 0); return trips; }
function switched(options, target, n) {
  var s = 0;
  for (var i = 0; i < n; i++) {
    if (options.add) s += 100; else s -= 1;
    if (i === 4) target.add = !target.add;
  }
  return s;
}
function movingBound(limits, target) { for (var i = 0; i < limits.n; i++) target.n = 6; return i; }
var on = { add: true }, off = { add: false }, spare = { add: true }, warm = 0;
for (var r = 0; r < 8000; r++) {
  warm += (stepped(0, 16, 1) + inclusiveDown(24, 0) + exits(12, -1) + firstIsSpecial(4)).length + atLeastOnce(8);
  warm += switched(r & 1 ? on : off, spare, 8) + movingBound({ n: 8 }, { n: 0 });
}
console.log("warm " + warm);
for (var n = 0; n < 10; n++) {
  console.log([stepped(0, n, 1), stepped(-n, n, 3), exits(12, n), atLeastOnce(n), firstIsSpecial(n % 3)].join(" "));
}
console.log([stepped(2147483640, 2147483647, 5), inclusiveDown(-2147483640, -2147483648),
  stepped(0, 4.5, 1), stepped(0, 2, 0.25)].join(" "));
var limits = { n: 20 };
console.log(switched(on, on, 8) + " " + switched(off, off, 8) + " " + movingBound(limits, limits));
