// A binding used before its initialisation throws, however often the same code found it initialised.
// @hot
function viaClosure(early) {
  var read = () => value;
  if (early) read();
  let value = 4;
  return read();
}
function viaWrite(early) { if (early) value = 1; let value = 5; return value; }
function viaTypeof(early) { if (early) typeof value; const value = 6; return value; }
function viaSwitch(early) {
  switch (early) {
    case false: let value = 7;
    case true: return value;
  }
}
function viaNextIteration(early) {
  var sum = 0;
  for (var i = 0; i < 3; i++) {
    if (early && i === 2) sum += value;
    let value = i;
    sum += value;
  }
  return sum;
}
function viaDefault(early, a = early ? b : 1, b = 8) { return a + b; }
function viaConst(early) { const value = 9; if (early) value++; return value; }
class Parent { constructor() { this.n = 10; } }
class Child extends Parent { constructor(early) { if (early) this.n; super(); } }
function viaThis(early) { return new Child(early).n; }
[viaClosure, viaWrite, viaTypeof, viaSwitch, viaNextIteration, viaDefault, viaConst, viaThis].forEach(function (f) {
  var warm = 0, thrown = 0, kind = "nothing";
  for (var i = 0; i < 20000; i++) warm += f(false);
  for (var j = 0; j < 400; j++) {
    try { f(j % 2 === 0); } catch (e) { thrown++; kind = e.name; }
  }
  console.log(f.name + ": warm " + warm + ", " + thrown + " times " + kind);
});
