function yesSameOwner(p, q) {
  const made = { q };
  p.first = made;
  p.second = q;
}
check(yesSameOwner, () => [{ first: null, second: null }, {}]);

function noAllocationBetween(p) {
  p.first = { x: 1 };
  p.second = { x: 2 };
}
check(noAllocationBetween, () => [{ first: null, second: null }]);
