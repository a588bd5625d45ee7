function yesMasked(x, y) { return (x & 255) * (y & 255) + 1; }
check(yesMasked, (call) => [call, 3], () => [-1, 0]);

function yesBounds(a) {
  let hash = 0;
  for (let i = 0; i < a.length; i++) hash = Math.imul(hash, 31) ^ a[i];
  return hash;
}
check(yesBounds, () => [ints(9)]);

function noNegativeZero(x, y) { return (x >> 24) * (y >> 24); }
check(noNegativeZero, (call) => [call << 24, 1 << 25], () => [0, -1]);

function noOverflow(x) { return (x | 0) + 1; }
check(noOverflow, (call) => [call], () => [2147483647]);
