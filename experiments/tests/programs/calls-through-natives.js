// `call`, `apply` and bound functions hand their frames on, and `push`, `pop` and `charCodeAt` have shortcuts.
function report() { "use strict"; return `${this}|${arguments.length}|${Array.from(arguments, String)}`; }
function two(a, b) { return `${a},${b},${arguments.length}`; }
function sloppy() { return arguments; }
function strict() { "use strict"; return arguments; }
function Point(x, y) { this.sum = x + y; }
const { call, apply } = Function.prototype;
const changed = (list, change) => (change(list), list);
const endless = [apply];
endless.push(endless);

const cases = {
  call: () => [report.call(), report.call(1), report.call(1, 2, 3), two.call(0, 1), call.call(report, 4, 5), Math.max.call(0, 1, 2)],
  callOfNothing: () => call.call(call),
  callOfNumber: () => call.call(1, 2),
  applyArrays: () => [[], [1, , 3], [1.5, 2], ["a", {}], null, { length: 1, 0: 9 }].map((list) => report.apply(7, list)),
  applyLong: () => two.apply(0, Array.from({ length: 3000 }, (_, index) => index)),
  applyShifted: () => two.apply(0, changed(Array.from({ length: 40 }, (_, index) => index), (list) => list.shift())),
  applyArguments: () => [sloppy(), sloppy(1, 2), strict(3)].map((list) => report.apply(0, list)),
  applyChangedArguments: () => [1, 5, -1, "1", 1.5].map((length) => report.apply(0, changed(strict(1, 2), (list) => (list.length = length)))),
  applyDeleted: () => report.apply(0, changed(strict(1, 2), (list) => delete list[0])),
  applyString: () => report.apply(0, "ab"),
  applyItself: () => apply.apply(apply, endless),
  bound: () => [report.bind(1)(), report.bind(1)(2), report.bind(1, 2, 3)(4, 5, 6), report.bind(1, 2.5)(3), report.bind(1, "a").bind(2, "b")("c")],
  boundConstructor: () => new (Point.bind(null, 1))(2).sum,
  push: () => [1, 1.5, "a"].map((item) => changed([1, 2], (list) => list.push(list.push(item), list.push(item))).join(" ")),
  pushFrozen: () => Object.freeze([1]).push(2),
  pop: () => [[], [1], [1, ,], [1.5], ["a", "b"]].map((list) => `${list.pop()}:${list.length}:${list.length in list}`),
  charCodeAt: () => ["aé", "aя", "a".repeat(20) + "b".repeat(20)].map((text) => [-1, 1, 1.5, 39, 40].map((at) => text.charCodeAt(at)).join(" ")),
};

function runAll() {
  for (const [name, run] of Object.entries(cases)) {
    const results = new Set();
    for (let round = 0; round < 30; round++) {
      try { results.add(JSON.stringify(run())); } catch (error) { results.add(error.name); }
    }
    console.log(name, [...results].join(" OR "));
  }
}
runAll();
Object.prototype[0] = Array.prototype[1] = "inherited";
runAll();
// @deep
