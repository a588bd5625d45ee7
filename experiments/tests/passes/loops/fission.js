// force
function example(a, b) {
  for (let i = 0; i < 10; i++) { // yes
    a[i] = 1;
    b[i] = 2;
  }
}
const same = (one) => [one, one];
check(example, () => [Array(10), Array(10)], () => same(Array(10)), () => [Array(10), Array(4)]);

function forward(a, b, n) {
  for (let i = 1; i < n; i++) { // yes
    a[i] = i * 0.5;
    b[i] = a[i - 1] + b[i];
  }
}
check(forward, () => [doubles(30), doubles(30), 30], () => [...same(doubles(30)), 30], () => [doubles(30), [0.5, , 1.5], 3]);

function backward(a, b, n) {
  for (let i = 1; i < n; i++) { // no: the store at line 22 may meet the access at line 21 in another iteration
    a[i] = b[i - 1] + 1;
    b[i] = a[i] * 2;
  }
}
check(backward, () => [floats(30), floats(30), 30]);
