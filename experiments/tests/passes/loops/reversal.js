// force
let a = Array(10), x;
for (let round = 0; round < 300; round++) {
  for (x = 0; x < 10; x++) a[9 - x] = x + round; // yes
}
console.log(a, x);

function scale(from, to, n) {
  for (let i = 0; i < n; i++) to[i] = from[i] * 2; // yes
}
const shifted = (all) => [all, all.subarray(1), 20];
check(scale, () => [floats(30), floats(30), 29], () => shifted(floats(30)), () => [floats(30), floats(5), 29]);

function wrappingSum(a) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum = (sum + a[i]) | 0; // yes
  return sum;
}
check(wrappingSum, () => [ints(30)]);

function floatSum(a) {
  let sum = 0.1;
  for (let i = 0; i < a.length; i++) sum += a[i]; // no: each iteration needs the value from line 23 of the one before
  return sum;
}
check(floatSum, () => [floats(30)]);

function prefix(a) {
  for (let i = 1; i < a.length; i++) a[i] += a[i - 1]; // no: the store at line 29 may meet the access at line 29 in another iteration
}
check(prefix, () => [floats(30)]);
