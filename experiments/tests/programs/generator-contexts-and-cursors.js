// A resumed generator has no context for `k` until it has restored it.
function* captured() {
  for (let k = 0; k < 3; k++) yield (() => k)();
}
function drain() {
  let sum = 0;
  for (const value of captured()) sum += value;
  return sum;
}
let total = 0;
for (let round = 0; round < 300; round++) total += drain();
console.log(total);

// The position in an array is still one when a tier holds it as a double.
function rest() {
  const [first, second = Math.missing, ...others] = [Math.missing, , 1];
  return [first, second, others].join();
}
let last;
for (let round = 0; round < 300; round++) last = rest();
console.log(last);
