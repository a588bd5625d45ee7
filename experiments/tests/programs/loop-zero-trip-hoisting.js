// Invariant code that can throw or be observed runs only if, and when, the loop would have reached it.
// @hot
var progress = 0;
function field(n, o) { var s = 0; for (var i = 0; i < n; i++) { progress++; s += o.inner.v; } return s; }
function conversion(n, x) { var s = 0; for (var i = 0; i < n; i++) { progress++; s += x * 2; } return s; }
function bigDivision(n, d) { var s = 0n; for (var i = 0; i < n; i++) { progress++; s += 100n / d; } return s; }
function membership(n, o) { var s = 0; for (var i = 0; i < n; i++) { progress++; s += "v" in o; } return s; }
function guarded(n, o) { var s = 0; for (var i = 0; i < n; i++) { progress++; if (i > 2) s += o.v; } return s; }
function afterExit(n, o) { for (var i = 0; ; i++) { if (i >= n) return i; progress++; o.v = 1; } }
function probe(f, good, bad) {
  for (var r = 0; r < 12000; r++) f(5, good);
  var results = [0, -1, NaN, 2, 5].map(function (n) {
    progress = 0;
    try { return f(n, bad) + "@" + progress; } catch (e) { return e.name + "@" + progress; }
  });
  console.log(f.name + ": " + results.join(" "));
}
probe(field, { inner: { v: 1 } }, { inner: null });
probe(conversion, 3, Symbol.iterator);
probe(bigDivision, 7n, 0n);
probe(membership, { v: 1 }, 4);
probe(guarded, { v: 1 }, undefined);
probe(afterExit, { v: 1 }, null);
function sunkStore(n, o) {
  var last = "untouched";
  for (var i = 0; i < n; i++) { o.v = 7; last = i; }
  return last;
}
function notInvariant(n, reader, writer) {
  var s = 0;
  for (var i = 0; i < n; i++) { s += reader.v; writer.v = i; }
  return s;
}
var a = { v: 1 }, b = { v: 1 };
for (var r = 0; r < 12000; r++) { sunkStore(5, a); notInvariant(5, a, b); }
var fresh = { v: 100 };
console.log(sunkStore(0, fresh) + " " + fresh.v + " " + notInvariant(5, fresh, fresh));
