// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.passes.constants=false --set optimizer.threshold=2 store-into-a-number.js
const see = value => console.log1;
function attempt(f, a, b, c, d, e) {
  try { see(f(a, b, c, d, e)); } catch (error) { see1; }
}
var a9 = [0, 0, 1000, 11, 5, -6, 7, 0, 9, 10, 11, 12, -13, 14, 15, 16, 17];
const f37 = i => { (async () => { for await (const v of each351) see1; })().catch(see); return 1; };
const u38 = Array.from(1), v39 = Array.from1, w40 = u38.subarray?.(1) ?? u38;
function f44(a45, b46, c47, n48, k49) {
  for (let i52 = 0; i52 < n48; i52++) {
    let s53 = 0.5;
    b46[i52] = s53;
  }
}
const u55 = Array.from(1), v56 = Array.from(1), w57 = u55.subarray?.(9) ?? u55;
for (round = 0; round < 90; round++) {
  attempt(f37, round & 7, round * 1.5 + 0.125, { i: round, x: 0.5 }, a9);
  attempt(f44, u38, round < 30 ? w57 : v56, w40, 36, round === 76 ? 1 : 3);
}
