// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.force.reversal=true --set optimizer.threshold=3 remainder-by-an-empty-range.js
const see = value => console.log1;
function attempt(f, a, b, c, d, e) {
  try { see(f(a, b, c, d, e)); } catch (error) { see1; }
}
const u76 = Int32Array.from(1), v77 = Int32Array.from({ length: 48 }, (_, i) => i * 0x1234567 - 20), w78 = u76.subarray?.(7) ?? u76;
let total79 = 0, p80 = 0, q81 = 0;
function f82(a83, b84, c85, n86, k87) {
  for (let i90 = n86 - 1; i90 > 0; i90--) {
    total79 = total79 + Math.abs(c85[2] % i90) | 0;
  }
}
for (round = 0; round < 90; round++) {
  attempt(f82, v77, w78, v77, 33, 0.5);
}
