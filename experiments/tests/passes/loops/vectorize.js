const overlapping = (all, by) => [all, all.subarray(by), 40];

function saxpy(x, y, n) {
  for (let i = 0; i < n; i++) y[i] = 1.1 * x[i] + y[i]; // yes
}
const singles = (n) => Float32Array.from(floats(n));
check(saxpy, (call) => [singles(50), singles(50), call % 50], ...[0, 1, 7, 8].map((by) => () => overlapping(singles(60), by)), () => [singles(50), singles(20), 40]);

function stencil(from, to) {
  for (let i = 1; i < from.length - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / Math.sqrt(from[i] - 2); // yes
}
const holed = (array) => (delete array[21], array);
check(stencil, () => [doubles(45), doubles(45)], () => [holed(doubles(45)), doubles(45)]);

function downwards(a, b, n) {
  for (let i = n - 1; i >= 0; i--) b[i] = (a[i] << 3) ^ i; // yes
}
check(downwards, () => [ints(45), new Int16Array(45), 45]);

function pixels(rgba, gain) {
  for (let i = 0; i < rgba.length; i += 4) { // yes
    rgba[i] = rgba[i] * gain;
    if (rgba[i + 3] > 100) rgba[i + 2] = 255 - rgba[i + 1];
  }
}
check(pixels, () => [bytes(180), 1.5], () => [bytes(180), NaN], () => [bytes(179), -1e30]);

function extremes(a, b) {
  for (let i = 0; i < a.length; i++) a[i] = Math.round(Math.max(Math.min(a[i], b[i]), 0)); // yes
}
const corners = () => Float64Array.from({ length: 25 }, (_, i) => [0, -0, NaN, 0.5, -0.5][i % 5]);
check(extremes, () => [floats(25), corners()], () => [corners(), corners().sort()]);

function reductions(a) {
  let sum = 0, largest = -1000, odd = 0;
  for (let i = 0; i < a.length; i++) { // yes
    sum += a[i];
    if (a[i] > largest) largest = a[i];
    if (a[i] & 1) odd++;
  }
  return [sum, largest, odd];
}
check(reductions, () => [ints(45)], () => [ints(45).fill(2 ** 30, 20)]);

function largeSum(a, sum) {
  for (let i = 0; i < a.length; i++) sum += a[i]; // yes
  return sum;
}
check(largeSum, () => [ints(45).fill(2 ** 30, 20), 2 ** 40], () => [ints(45), 2 ** 53], () => [ints(45), 0.1]);

function product(a, b, c, n) {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) { // yes
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}
const inPlace = (m) => [rows(10, doubles), m, m, 10];
check(product, () => [rows(10, doubles), rows(10, doubles), rows(10, doubles), 10], () => inPlace(rows(10, doubles)));

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i]; // no: the floating-point sum at line 65 must keep its order
  return sum;
}
check(dot, () => [floats(45), floats(45)]);

function prefix(a) {
  for (let i = 1; i < a.length; i++) a[i] += a[i - 1]; // no: the store at line 71 may meet the access at line 71 in another iteration
}
check(prefix, () => [ints(45)]);

function calling(a, log) {
  for (let i = 0; i < a.length; i++) a[i] = log.unshift(a[i]); // no: the call at line 76 has effects
}
check(calling, () => [ints(20), []]);
