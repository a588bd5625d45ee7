// Arrays get their first buffer in a stub, and strings call the standard methods of regular expressions directly.
function pushed(value) { const list = []; list.push(value); list.push(1); return list; }
function stored(target, index, value) { target[index] = value; return target; }
const cases = {
  push: () => [1, 1.5, "a", null, {}].map(pushed),
  store: () => [0, 3, 6, 7].flatMap((index) => [stored([], index, 2), stored({}, index, "b"), stored([], index, 0.5)]),
  parseInt: () => [0, -0, 0.5, -0.5, 7.9, -7.9, 3e9, 1e-7].map((number) => 1 / parseInt(number)).map(String),
  once: () => ["-", "[$&]", "$$", "", "я"].map((template) => "abc".replace(/b/, template)),
  long: () => ("a".repeat(200) + "bc").replace(/b/, "$'$'").slice(198),
  all: () => ["abab".replace(/b/g, "я"), "яbяb".replace(/b/g, "-"), "abab".replace(/b/g, (b) => "xbx".replace(/x/g, b))],
  lastMatch: () => [/(a)(b)/.test("ab"), /(x)(y)(z)/.test("ab"), RegExp.$2, RegExp.$3],
  others: () => ["a,b".split(/,/), "a,b".split(/,/, 1), "a,b".match(/\w/g), "ab".split("")],
};
function runAll() {
  for (const [name, run] of Object.entries(cases)) {
    const results = new Set();
    for (let round = 0; round < 40; round++) results.add(JSON.stringify(run()));
    console.log(name, [...results].join(" OR "));
  }
}
runAll();
for (const name of ["replace", "split", "match"]) RegExp.prototype[Symbol[name]] = () => name.repeat(30);
console.log("a".replace(/a/, "").length, "a".split(/a/).length, "a".match(/a/).length);
