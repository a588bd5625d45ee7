function yesOverwritten(p) {
  p.x = 1;
  p.y = 2;
  p.x = 3;
}
check(yesOverwritten, () => [{ x: 0, y: 0 }]);

function noExitBetween(p, q) {
  p.x = 1;
  q.y = 2;
  p.x = 3;
}
check(noExitBetween, () => [{ x: 0 }, { y: 0 }], () => [{ x: 0 }, null]);
