// Only whole, finite terms may be truncated before they are added.
const forms = [
  (a, b) => ((a % b) + 1) | 0,
  (a, b) => (a / b + a / b) | 0,
  (a, b) => (a * 2000001 + a * 2000003 + a * 2000005 + b) | 0,
  (a, b) => (a / b) >>> 0,
  (a, b) => a / b === a / b,
  (a, b) => (a & 1) / ((b & 0) + 1 + (b & 2)) > 0,
  (a, b) => a + b <= 2147483647,
  (a) => ++a,
];
for (const form of forms) {
  for (let i = 0; i < 30000; i++) form(i & 6, 1);
  console.log([[1, 2], [6, 0], [0, 0], [2147483647, 1], ["7", 1]].map(([a, b]) => form(a, b)).join(" "));
}

// The same once they have overflowed, and are computed in doubles.
for (const form of [(a, b) => (a * 31 + b) | 0, (a, b) => (a * 4194303 - b * 4194301) | 0, (a, b) => ((a + b) * 3 * 0.5) >>> 0]) {
  let hash = 7;
  for (let i = 0; i < 30000; i++) hash = form(hash | 0, ~hash ^ i);
  console.log(hash);
}
