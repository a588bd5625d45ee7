let i, x, total = 0;
for (let round = 0; round < 300; round++) {
  for (i = 0; i < 10; i++) { // yes
    x = 3 * i;
    total = (total * 31 + x) & 0xffffff;
  }
}
console.log(i, x, total);

function lockStep(from, to, n) {
  let j = 5;
  for (let i = 0; i < n; i++, j += 2) to[j] = from[i] + to[j - 2]; // yes
  return j;
}
check(lockStep, () => [floats(20), floats(50), 20], () => [floats(20), floats(50), 0], () => [floats(20), floats(20), 20]);

function onlyCounts(n, seed) {
  let i = 0;
  for (let x = 0; i < n; i++, x = (x + 3) | 0) seed = Math.imul(seed, 31) ^ x; // yes
  return [i, seed];
}
check(onlyCounts, () => [20, 1], () => [-4, 1]);

function irregular(a) {
  let j = 0;
  for (let i = 0; i < a.length; i++) if (a[i] & 1) a[j++] = a[i]; // no
  return j;
}
check(irregular, () => [ints(30)]);
