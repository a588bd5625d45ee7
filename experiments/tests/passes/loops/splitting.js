let a = Array(10), x;
for (let round = 0; round < 300; round++) {
  for (x = 0; x < 10; x++) { // yes
    if (x < 5) a[x] = round;
    else a[x] = -round;
  }
}
console.log(a, x);

function downwards(a, n, k) {
  for (let i = n; i >= 0; i--) { // yes
    if (i > k) a[i] += 1;
    else a[i] -= 1;
  }
}
check(downwards, () => [floats(30), 29, 12], () => [floats(30), 29, -5], () => [floats(30), 29, 2147483647], () => [floats(30), -1, 3]);

function movingBound(a, k) {
  for (let i = 0; i < a.length; i++) { // no
    if (i < k) k -= a[i] & 3;
    else k += 2;
  }
  return k;
}
check(movingBound, () => [ints(30), 9]);
