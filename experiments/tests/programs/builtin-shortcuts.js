// The shortcuts in builtins must give way wherever a program could tell the difference.
const show = (...values) => console.log(JSON.stringify(values, (_, value) => (value === undefined ? "undefined" : value)));

const hidden = Object.defineProperty({ a: 1 }, "b", { value: 2 }), symbol = Symbol();
const table = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`k${i}`, i]));
delete table.k3;
const sources = [{}, { x: 1, y: 2, z: 3, w: 4, v: 5, u: 6, t: 7, s: 8, r: 9 }, hidden, Object.freeze({ f: 1 }), { get g() { return 7; } }, { 1: 1, n: 2 }, table, "ab"];
for (let round = 0; round < 2; round++) {
  for (const source of sources) {
    const copy = { ...source }, merged = { x: 0, p: 1, q: 2, o: 3, ...source, ...{ [symbol]: 1, last: 1 } };
    copy.f = copy.k0 = "changed";
    if (round) show(copy, merged, merged[symbol], Object.getOwnPropertyNames(Object(source)).length, source.k0);
  }
}

const padding = Array(20).fill(9);
for (const items of [[1, 0, , 2], [1.5, -0, NaN, , 2], ["a", -0, 2.5 - 0.5, NaN, null, "x".repeat(30) + "y", 3n]]) {
  const wanted = [0, -0, 2, NaN, undefined, null, "x".repeat(30) + "y", "b", 3n];
  show(wanted.map((item) => padding.concat(items, padding).indexOf(item)), wanted.map((item) => +items.includes(item, 1)));
  show(items.toReversed().map(String), items.with(0, "w").map(String), Object.keys(items.toSpliced(1, 1, 0.5, "s")));
}
for (const lock of [Object.freeze, Object.seal]) {
  const array = lock([1, , 3]);
  array[0] = array[1] = array.length = 5;
  show(array, delete array[2], Object.isFrozen(array), Object.isSealed(array));
}

function mapped(a, b, c) {
  a = "a";
  arguments[1] = "b";
  arguments[2] = "not tied";
  const before = [...arguments, b, c];
  delete arguments[0];
  a = "cut";
  Object.freeze(arguments);
  b = "late";
  return [before, Reflect.ownKeys(arguments).map(String), arguments[0], arguments[1], Reflect.set(arguments, 5, 1)];
}
show(mapped(1, 2), mapped(1, 2));

const tag = (strings) => strings, counters = [1, 2].map((start) => eval("let n = start; () => n++"));
show(counters.map((next) => next() + next()), eval("tag`a`") === eval("tag`a`"), Function("a", "return 1") === Function("a", "return 1"));
show(["a", "b"].map((name) => Function(name, "return typeof a")(1)), (function () { "use strict"; return eval("typeof this"); })(), (() => eval("typeof this"))());

const iterators = Object.getPrototypeOf(new Set().values()), { next } = iterators, { add } = Set.prototype;
iterators.next = function () { return next.call(this), next.call(this); };
Set.prototype.add = function (item) { return add.call(this, item * 10); };
show([...new Set([1, 2, 3, 4])]);
Object.assign(iterators, { next });
Object.assign(Set.prototype, { add });

show(["ÀÞ×÷àþ", "µßÿ", "aΣ \ud800ǅ"].flatMap((text) => [text.toUpperCase(), text.toLowerCase()]).map(escape));
show(["NFC", "NFD", "NFKC"].map((form) => encodeURI("e\u0301a é\u0323ﬁ \u1100\u1161#".normalize(form))));
show([1.005, 2.5, 0.000012345, 1e21, 5e-324, 99.96, 1 / 3].map((x) => [1, 3, 15, 17].map((digits) => x.toPrecision(digits))));
show(Array.from(new Uint8ClampedArray(Float64Array.of(-1, 2.5, 300))), new Float32Array(new Int16Array(600).fill(-3, 599))[599]);

const members = new Set([1, 2.5, "a", 4]), begun = members.values(), fresh = members.entries();
begun.next();
members.delete("a");
show([0, ...begun], [...fresh], members.add(5).size, [...fresh], Array.from(new Map([[1, 2]])));
show(Object.entries({ a: 1, b: [] }), Object.entries(hidden), Object.isFrozen(Object.seal({ a: 1 })), Object.isSealed(Object.seal({ a: 1 })));

const indexed = { 0: "a", 3: "d", n: 1 }, twin = { ...indexed };
twin[0] = twin[1] = "changed";
show(indexed, twin, { 1: "own", 3: "lost", ...indexed }, { ...indexed, ...{ 2: "c" } }, { n: 0, ...indexed });
