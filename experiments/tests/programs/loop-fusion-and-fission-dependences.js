// Neighbouring loops may not be merged, nor one loop split, when values or effects flow between the parts.
// @hot
var N = 16;
function ramp() { return Array.from({ length: N + 1 }, function (_, i) { return i + 1; }); }
function readsAhead(a, b) {
  for (var i = 0; i < N; i++) a[i] = i * 3;
  for (var i = 0; i < N; i++) b[i] = a[i + 1];
}
function needsTotal(a, b) {
  var total = 0;
  for (var i = 0; i < N; i++) total += a[i] & 7;
  for (var i = 0; i < N; i++) b[i] = total - i;
}
function independentUnlessSame(a, b) {
  for (var i = 0; i < N; i++) a[i] = i;
  for (var i = 0; i < N; i++) b[i + 1] = 50 - i;
}
function feedsBack(a, b) {
  for (var i = 1; i < N; i++) { a[i] = (b[i - 1] + 1) & 255; b[i] = (a[i] * 3) & 255; }
}
function splittableUnlessSame(a, b) {
  for (var i = 0; i < N; i++) { a[i] = i; b[i + 1] = -1 - i; }
}
[readsAhead, needsTotal, independentUnlessSame, feedsBack, splittableUnlessSame].forEach(function (f) {
  var a = ramp(), b = ramp();
  for (var r = 0; r < 4000; r++) f(a, b);
  f(a = ramp(), b = ramp());
  console.log(f.name + " apart " + a + " / " + b);
  f(a = ramp(), a);
  console.log(f.name + " same " + a);
});
function twoPasses(a, b) {
  for (var i = 0; i < 3; i++) a[i] = i;
  for (var i = 0; i < 3; i++) b[i] = i;
}
for (var r = 0; r < 20000; r++) twoPasses([0, 0, 0], [0, 0, 0]);
var order = "";
function watched(tag) { return new Proxy([], { set(t, key) { order += tag + key; return true; } }); }
twoPasses(watched("a"), watched("b"));
console.log("effect order " + order);
