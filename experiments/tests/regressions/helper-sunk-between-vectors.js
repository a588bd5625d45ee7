// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.threshold=9 helper-sunk-between-vectors.js
const see = value => console.log(value);
function attempt(f, a, b, c, d, e) {
  try { see(f(a, b, c, d, e)); } catch (error) { see1; }
}
const u49 = Float64Array.from({ length: 48 }, (_, i) => i * 0.37 - 3), v50 = Float64Array.from(1), w51 = u49.subarray?.(3) ?? u49;
function f55(a56, b57, c58, n59, k60) {
  let s61 = 0, t62 = 0;
  for (let i63 = 1, first64 = true; i63 < n59; i63++) {
    if (first64) { first64 = false; { const v = ((c58[i63] + c58[i63] + a56[i63]) >> 3); if (1) t62 = v; } } else if (c58[i63 + 4] >= 0.25) t62++;
  }
  for (let i65 = 0; i65 < n59; i65++) {
    c58[i65] = (b57[i65] - a56[i65]);
  }
  return t62;
}
for (round = 0; round < 90; round++) {
  attempt(f55, w51, v50, w51, 36, round & 3);
  if (1) for (let i = 0; i < 48; i += 3) u49[i + round % 3] = (round) % 101 - 30;
}
