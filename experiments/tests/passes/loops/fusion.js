let a = Array(10), b = Array(10), x;
for (let round = 0; round < 300; round++) {
  for (x = 0; x < 10; x++) a[x] = round; // yes
  for (x = 0; x < 10; x++) b[x] = x;
}
console.log(a, b, x);

function chain(a, b, c, n) {
  for (let i = 0; i < n; i++) b[i] = a[i] * 2; // yes
  for (let i = 0; i < n; i++) c[i] = b[i] + 1;
}
const shifted = (all) => [floats(40), all, all.subarray(3), 30];
check(chain, () => [floats(40), floats(40), floats(40), 37], () => shifted(floats(50)), () => [floats(40), floats(40), floats(9), 37]);

function readsAhead(a, b, n) {
  for (let i = 0; i < n; i++) a[i] = i; // yes
  // The test in front finds that this needs the first loop to have finished.
  for (let j = 0; j < n; j++) b[j] = a[j + 1];
}
check(readsAhead, () => [ints(40), ints(40), 30]);

function needsResult(a, n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += a[i]; // no
  for (let i = 0; i < n; i++) a[i] /= sum;
}
check(needsResult, () => [floats(40), 30]);

function mayThrow(a, objects, n) {
  for (let i = 0; i < n; i++) a[i] = i; // no
  for (let i = 0; i < n; i++) objects[i].x = i;
}
check(mayThrow, () => [ints(3), [{ x: 0 }, { x: 0 }, { x: 0 }], 3], () => [ints(3), [{ x: 0 }, null, { x: 0 }], 3]);
