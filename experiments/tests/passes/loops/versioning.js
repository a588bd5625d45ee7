function shift(a, k, n) {
  for (let i = 1; i < n; i++) a[i + k] += a[i + k - 1]; // yes
}
check(shift, () => [floats(40), 0, 40], () => [floats(40), -3, 30], () => [floats(40), 9, 40], () => [floats(40), 2147483647, 3]);

function indirect(a, order) {
  for (let i = 0; i < order.length; i++) a[order[i] & 15] += 1; // no
}
check(indirect, () => [floats(16), ints(30)], () => [floats(4), ints(30)]);
