let sum = 0;
function total(a) {
  sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i].x; // yes
  return sum;
}
check(total, () => [[{ x: 0.5 }, { x: 1.5 }]], () => [[{ x: 0.5 }, null]]);
console.log(sum);

function counter() {
  let count = 0;
  return (n) => {
    for (let i = 0; i < n; i++) count += i & 3; // yes
    return count;
  };
}
check(counter(), () => [20]);

function aliased(a, b, n) {
  for (let i = 0; i < n; i++) { // no
    a.x += 1;
    b.x *= -1;
  }
}
const same = (one) => [one, one, 9];
check(aliased, () => [{ x: 1 }, { x: 2 }, 9], () => same({ x: 1 }));
