// gearbox bisect --tiers midtier --set concurrent=false --set midtier.threshold=5 square-rounds-as-a-product.js
const see = value => console.log(value);
function attempt(f, a, b, c, d, e) {
  try { see(f(1)); } catch (error) { see1; }
}
var a9 = [3, 8, 1, 6, 5, -6, 7, 1, 9, 10, 11, 12, -13, 14, 15, 16, 17];
let d12 = [1, 1, 2.5, 1, -4, 5.5, 1, 0.75];
const o24 = { i: 9, x: 1 };
let o25 = o24;
function f34(round) {
  see(((d12[5]) ** -1) ** 2);
}
for (round = 0; round < 90; round++) {
  attempt(f34, round < 46 ? round + 1 : 1, round < 43 ? round / 8 + 0.3 : 0.49999999999999994, round < 59 ? o24 : o25, a9);
  d12[round % 7] = round / 3 - 9;
}
