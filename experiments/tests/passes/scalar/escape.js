function yesObject(x, y) {
  const point = { x, y };
  return point.x * point.y;
}
check(yesObject, (call) => [call, 3], () => [0.5, "4"]);

function yesDestructuring(x, y) {
  [x, y] = [y, x];
  return [x, y][0] - y;
}
check(yesDestructuring, (call) => [call, 3]);

function noReturned(x) { return { x }; }
check(noReturned, (call) => [call]);
