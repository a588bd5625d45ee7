// Globals and builtins treated as constants must be looked up again once they are replaced or removed.
// @hot
globalThis.factor = 2;
globalThis.adjust = function (x) { return x + 1; };
function phase(label, f, change) {
  var sum = 0, undo;
  try {
    for (var i = 0; i < 20000; i++) {
      if (i === 19990) undo = change();
      sum += f(i & 15);
    }
  } catch (e) { sum += " then " + e.name + " at " + i; }
  if (undo) undo();
  console.log(label + ": " + sum);
}
function swap(owner, key, value) {
  var old = owner[key];
  owner[key] = value;
  return function () { owner[key] = old; };
}
phase("global value", x => x * factor, () => swap(globalThis, "factor", 0.25));
phase("global function", x => adjust(x), () => swap(globalThis, "adjust", x => -1000));
phase("global not callable", x => adjust(x) + 1, () => swap(globalThis, "adjust", 3));
phase("global getter", x => x + factor, () => {
  var reads = 0;
  Object.defineProperty(globalThis, "factor", { get: () => ++reads * 100, configurable: true });
});
phase("global deleted", x => x - factor, () => { delete globalThis.factor; });
phase("Math.abs", x => Math.abs(x), () => swap(Math, "abs", x => 5000));
phase("Math itself", x => Math.floor(x / 2), () => swap(globalThis, "Math", { floor: x => 0.5 }));
phase("charCodeAt", x => "abc".charCodeAt(x % 3), () => swap(String.prototype, "charCodeAt", () => 0));
phase("push", x => [x].push(1), () => swap(Array.prototype, "push", () => 70));
phase("call", x => adjust.call(null, x), () => swap(Function.prototype, "call", () => 0));
phase("Array", x => new Array(x).length, () => swap(globalThis, "Array", function () { this.length = -50; }));
