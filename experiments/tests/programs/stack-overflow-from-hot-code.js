// Runaway recursion in hot code throws a catchable stack error, unwinds every frame and leaves the code usable.
// @hot
function plain(n) { return n === 0 ? 0 : 1 + plain(n - 1); }
function ping(n) { return n === 0 ? 0 : 1 + pong(n - 1); }
function pong(n) { return n === 0 ? 0 : 1 + ping(n - 1, "extra", "arguments"); }
function viaCallback(n) { return n === 0 ? 0 : 1 + [n - 1].map(viaCallback)[0]; }
var holder = { n: 0, get depth() { return this.n-- === 0 ? 0 : 1 + this.depth; } };
function viaGetter(n) { holder.n = n; return holder.depth; }
function Link(n) { this.size = n === 0 ? 0 : 1 + new Link(n - 1).size; }
function viaConstructor(n) { return new Link(n).size; }
var open = 0;
function viaFinally(n) {
  open++;
  try { return n === 0 ? 0 : 1 + viaFinally(n - 1); } finally { open--; }
}
// RangeError is the expected kind; a few engines call the same condition InternalError.
function isStackError(e) {
  return e instanceof RangeError || (typeof InternalError === "function" && e instanceof InternalError);
}
[plain, ping, viaCallback, viaGetter, viaConstructor, viaFinally].forEach(function (f) {
  var warm = 0, caught = 0, kept = 0.5;
  for (var i = 0; i < 2000; i++) warm += f(12);
  for (var attempt = 0; attempt < 2; attempt++) {
    try { kept += 1; f(-1); kept = -1; } catch (e) { if (isStackError(e)) caught++; }
  }
  console.log(f.name + ": warm " + warm + ", caught " + caught + ", kept " + kept + ", afterwards " + f(50));
});
console.log("frames left open " + open);
// @deep
