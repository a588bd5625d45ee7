// The modules of Node's own that benchmarks use.
const path = require("path"), assert = require("node:assert"), util = require("util"), { performance } = require("perf_hooks");
for (const file of ["/a/b/../c.min.js", "a//b/", "../../x", "/..", ".", "/", ".profile", "a.", "/a", "a/./b.txt"]) {
  console.log(util.inspect([path.normalize(file), path.dirname(file), path.basename(file), path.extname(file), path.resolve("/r/s", file)]));
}
console.log(path.join("a", "", "../b", "c"), path.basename("x/y.js", ".js"), util.format("%s=%d", "n", 3), typeof performance.now());
for (const check of ["ok", "equal", "notEqual", "strictEqual", "notStrictEqual"]) {
  for (const pair of [[0, "0"], [1, 1], [NaN, NaN]]) {
    try {
      assert[check](...pair);
      console.log(check, pair, "holds");
    } catch (error) {
      console.log(check, pair, error.name);
    }
  }
}
