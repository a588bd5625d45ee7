function example(a, v) {
  for (let i = 0; i < 5; i++) a[i] = v + i; // yes
}
check(example, (call) => [Array(10), call], () => [Array(2), 2147483645]);

function longer(a, n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += a[i]; // yes
  return sum;
}
check(longer, (call) => [floats(40), call % 40], () => [floats(40), 0], () => [floats(40), 43]);

function searching(a, wanted) {
  for (let i = 0; i < a.length; i++) { // no: it can be left at line 15
    if (a[i] === wanted) return i;
  }
  return -1;
}
check(searching, (call) => [ints(20), call]);
