function yesMath(x, n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += Math.sin(x) / Math.cos(x) + i;
  return sum;
}
check(yesMath, () => [0.5, 9], () => ["text", 0]);

function yesLoadsAndGuards(p, n) {
  let hash = 0;
  for (let i = 0; i < n; i++) hash = Math.imul(hash, 31) ^ p.x;
  return hash;
}
check(yesLoadsAndGuards, () => [{ x: 3 }, 9], () => [null, 0], () => [null, 1]);

function noChangingLoad(node) {
  while (node.next !== null) node = node.next;
  return node.id;
}
check(noChangingLoad, () => [{ id: 1, next: { id: 2, next: null } }]);
