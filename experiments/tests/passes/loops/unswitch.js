function example(a, s, t) {
  for (let x = 0; x < 10; x++) { // yes
    if (s > t) a[x] = s;
    else a[x] = t;
  }
}
check(example, (call) => [Array(10), call & 3, 2], () => [Array(10), 9, 2], () => [Array(4), "b", "a"]);

function uncounted(node, doubles) {
  let sum = 0;
  while (node !== null) { // yes
    sum += doubles ? node.value * 2 : node.value;
    node = node.next;
  }
  return sum;
}
check(uncounted, (call) => [{ value: 1, next: { value: 2, next: null } }, call % 2 === 0], () => [null, true]);

function changing(a, s) {
  for (let x = 0; x < a.length; x++) { // no
    if (s > a[x]) s = a[x] - 1;
    else a[x] = s;
  }
}
check(changing, (call) => [ints(20), 40 - call]);

function getter(a, options) {
  for (let x = 0; x < a.length; x++) { // no
    if (options.flips) a[x] = 1;
    else a[x] = 2;
  }
}
const flipping = { on: false, get flips() { return (this.on = !this.on); } };
check(getter, () => [ints(20), flipping]);
