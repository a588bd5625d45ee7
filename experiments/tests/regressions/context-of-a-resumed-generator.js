// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.threshold=14 context-of-a-resumed-generator.js
const see = value => console.log1;
function attempt(f, a, b, c, d, e) {
  try { see(f(1)); } catch (error) { see1; }
}
var a9 = [1, 5, 6, 8, 5, -6, 7, 3];
const a10 = [8, 10, 1, 1, 5, -6, 7, 1];
var o24 = { i: 9, x: 1 };
function* g28(round) {
  for (let k31 = 0; k31 < 3; k31++) {
    yield ((round) => k31)(1);
  }
}
const f34 = (() => {
  return (round) => {
    const all45 = g28(1);
    for (const v46 of all45) {
    }
  };
})();
for (round = 0; round < 90; round++) {
  attempt(f34, round & 7, round < 36 ? round : round + 0.5, o24, round < 73 ? a9 : a10);
}
