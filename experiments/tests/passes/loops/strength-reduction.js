let x, y, total = 0;
for (let round = 0; round < 300; round++) {
  for (x = 0; x < 30; x += 2) { // yes
    y = 3 * x + 1;
    total = (total * 31 + y) & 0xffffff;
  }
}
console.log(x, y, total);

function column(a, width, height) {
  let sum = 0;
  for (let row = 0; row < height; row++) sum += a[row * width + 2]; // yes
  return sum;
}
check(column, () => [floats(100), 10, 10], () => [floats(100), -1, 3], () => [floats(100), 2 ** 30, 4]);

function squares(a) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += Math.imul(i, i) * a[i]; // no
  return sum;
}
check(squares, () => [floats(30)]);

function overflowing(n, k) {
  let last = 0;
  for (let i = 0; i < n; i++) last = last / 2 + i * k; // no
  return last;
}
check(overflowing, () => [20, 3], () => [20, 2 ** 30]);
