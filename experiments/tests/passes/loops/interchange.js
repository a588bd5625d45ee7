let a = Array.from({ length: 10 }, () => Array(10)), x, y;
for (let round = 0; round < 100; round++) {
  for (x = 0; x < 10; x++) { // yes
    for (y = 0; y < 10; y++) a[y][x] = x * round + y;
  }
}
console.log(a.join(), x, y);

function rowsOfDoubles(m, n) {
  for (let x = 0; x < n; x++) { // yes
    for (let y = 0; y < n; y++) m[y][x] = m[y][x] * 0.5 + y;
  }
}
const withRow = (row) => [rows(12, doubles).with(7, row), 12];
check(rowsOfDoubles, () => [rows(12, doubles), 12], () => [Array(12).fill(doubles(12)), 12], () => withRow([0.5, , 1.5]), () => withRow(null));

function columnSums(m, width, columns) {
  for (let x = 0; x < columns; x++) { // yes
    for (let y = 1; y < 9; y++) m[y * width + x] += m[(y - 1) * width + x];
  }
}
check(columnSums, () => [floats(200), 20, 20], () => [floats(200), 5, 20], () => [floats(100), 20, 20]);

function diagonal(m, width) {
  // The test in front finds that each cell needs one from the next column.
  for (let x = 0; x < width - 1; x++) { // yes
    for (let y = 1; y < 9; y++) m[y * width + x] += m[(y - 1) * width + x + 1];
  }
}
check(diagonal, () => [floats(200), 20]);

function skewedRows(m, n) {
  for (let x = 0; x < n - 1; x++) { // no: the store at line 34 may meet the access at line 34 in another iteration
    for (let y = 1; y < n; y++) m[y][x] = m[y - 1][x + 1] + 1;
  }
}
check(skewedRows, () => [rows(12, doubles), 12]);

function floatSum(m, n) {
  let sum = 0;
  for (let x = 0; x < n; x++) { // no
    for (let y = 0; y < n; y++) sum += m[y * n + x];
  }
  return sum;
}
check(floatSum, () => [floats(144), 12]);
