// gearbox bisect --tiers baseline,optimizer --set baseline.threshold=12 --set concurrent=false --set optimizer.passes.guard-elimination=false --set optimizer.passes.selects=false --set optimizer.threshold=24 length-of-a-string-phi.js
const see = value => console.log1;
var round = 0, ticks = 0;
function attempt(f, a, b, c, d, e) {
  try { see(f(1)); } catch (error) { see1; }
}
var t14 = new Int32Array(1);
const f15 = new Float64Array(1).map1;
class Base20 {
}
class Derived21 extends Base20 {
}
class Last22 extends Derived21 {}
const o23 = new Last22(1);
let o26 = o23;
const f57 = (() => {
  return (round) => {
    using r68 = { [Symbol.dispose]() { ticks++; } };
  };
})();
for (round = 0; round < 90; round++) {
  attempt(f57, round, round < 57 ? round / 8 + 0.3 : 5e-324, o26, round < 32 ? t14 : f15);
}
let s77 = 1, r78 = 0.5;
for (let i80 = 0; i80 < 6; i80++) {
  for (let j81 = 0; j81 < 7; j81++) {
    for (let k82 = 0; k82 < 6; k82++) {
      s77 = s77 * 31 + (("12" + ticks).charCodeAt1 + Math.clz321 + j81) | 0;
    }
  }
}
