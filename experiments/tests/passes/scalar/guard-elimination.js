function yesAcrossLoop(a, n) {
  let first = a[0];
  for (let i = 0; i < n; i++) first ^= i * i;
  return first + a[1];
}
check(yesAcrossLoop, () => [[1, 2], 9], () => [[0.5, 2], 9]);

function noAcrossCall(a, change) {
  const first = a[0];
  Reflect.set(a, 1, change);
  return first + a[1];
}
check(noAcrossCall, () => [[1, 2], 3], () => [[1, 2], 0.5]);
