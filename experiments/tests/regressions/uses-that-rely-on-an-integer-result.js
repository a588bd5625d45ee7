// gearbox bisect --tiers optimizer --set concurrent=false --set optimizer.threshold=10 uses-that-rely-on-an-integer-result.js
// Each use could take a shortcut for an int32, and each operation yields one only while it warms up.
const operations = ["a / b", "a % b", "a * b", "a + b", "a - b", "a >>> b", "-a", "a / 2", "a / -1", "a % 2"];
const uses = ["Math.floor(X)", "Math.ceil(X)", "Math.round(X)", "Math.trunc(X)", "parseInt(X)", "Math.abs(X)", "Math.fround(X)",
  "Math.max(X, X)", "Math.min(X, 9)", "Math.sign(X)", "X % 1", "X * 0", "X * 1", "X / 1", "X + 0", "X - 0", "X ** 1", "+X", "-X", "X - X",
  "X === X", "X !== X", "X >= X", "X === 0.5", "X == -0.5", "X < 2147483648", "X > -2147483649", "X === (X | 0)", "Number.isInteger(X)",
  "isNaN(X)", "isFinite(X)", "Object.is(X, -0)", "Object.is(X, NaN)", "(bytes[0] = X, bytes[0])", "(doubles[0] = X, doubles[0])"];
const wrappers = ["X", "(X) | 0", "((X) + 1) | 0", "((X) * 2) & 255"];
const surprises = [[6, -14], [7, 2], [1, 2], [-1, 2], [1, 2e9], [0, -3], [-4, 2], [5, 0], [0, 0], [-2147483648, -1], [2147483647, 2147483647], [-1, 0]];
var bytes = new Uint8ClampedArray(1), doubles = new Float64Array(1);
for (const operation of operations) for (const use of uses) for (const wrapper of wrappers) {
  const source = `const X = ${operation}; return ${wrapper.replace("X", use)};`;
  const results = surprises.map(([a, b], index) => {
    const f = new Function("a", "b", `${source} // ${index}`);
    for (let i = 1; i < 14; i++) f(6 * i, 3);
    const result = f(a, b);
    return Object.is(result, -0) ? "-0" : result;
  });
  print(source, results.join());
}
