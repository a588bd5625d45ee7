const square = (x) => x * x;
function yesSmall(x) { return square(x) + 1; }
check(yesSmall, (call) => [call], () => [1e9], () => ["3"]);

class Point {
  constructor(x) { this.x = x; }
  get twice() { return this.x * 2; }
}
function yesConstructorAndAccessor(x) { return new Point(x).twice; }
check(yesConstructorAndAccessor, (call) => [call], () => [2 ** 30]);

const bound = square.bind(null);
function yesCallAndBind(x) { return square.call(null, x) + bound(x); }
check(yesCallAndBind, (call) => [call]);

const many = Array.from({ length: 9 }, (_, i) => new Function("x", `return x + ${i}`));
function noManyTargets(i) { return many[i](1); }
check(noManyTargets, (call) => [call % 9]);
