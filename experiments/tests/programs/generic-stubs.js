// Sites that have met everything: accessors, tables, missing elements, strings, booleans and `instanceof`.
function show(name, run) {
  const results = new Set();
  for (let round = 0; round < 30; round++) {
    try { results.add(JSON.stringify(run())); } catch (error) { results.add(error.name); }
  }
  console.log(name, [...results].join(" OR "));
}
const pairs = (values, combine) => values.map((a) => values.map((b) => combine(a, b)).join(" "));
function table(prototype) {
  const object = Object.create(prototype);
  for (let index = 0; index < 40; index++) object["k" + index] = index;
  return object;
}

class Box { get size() { return this.hidden; } set size(value) { if (value < 0) throw new RangeError(); this.hidden = value + 1; } }
const boxes = [..."abcdefg"].map((name) => Object.assign(new Box(), { [name]: 0 }));
// Surplus arguments lie where an accessor's frame would otherwise go.
function resize(box, size) { box.size = size; return box.size + arguments[arguments.length - 1]; }
show("accessors", () => boxes.map((box, index) => resize(box, index, ...Array(30).fill(100))));
show("throwing setter", () => resize(boxes[0], -1));

const base = { shared: "base", get computed() { return this.k1; } };
const tables = [null, Object.prototype, base, base, table(base), new Proxy({}, { get: () => "trap" })].map(table);
const keys = ["k3", "shared", "computed", "absent", "0", Symbol.iterator];
const readAll = () => tables.map((object) => keys.map((key) => String(object[key])).join(" "));
const presence = () => [...boxes, [], resize, new Uint8Array(1)].map((o) => ["size", "hidden", "length", "late"].map((key) => +(key in o) + Object.hasOwn(o, key)).join(""));
show("overwrite", () => tables.map((object) => ["k4", "k5", "k6"].map((key) => ((object[key] = key), object[key])).join()));
Object.defineProperty(tables[1], "k5", { value: "fixed", writable: false });
show("read-only", () => tables.map((object) => ["k4", "k5", "k6"].map((key) => ((object[key] = 1), object[key])).join()));

const holey = [[1, , 3], [1.5, , 3], ["a", , "c"], { 0: 1, 2: 3 }];
const readHoles = () => holey.map((list) => [-1, 1, 2, 3, 900].map((index) => String(list[index])).join(" "));
holey[0][-1] = "named";
show("length", () => [1, 4, 1.5, -1].map((length) => { const list = [1, 2]; try { list.length = length; } catch { return "bad"; } return `${list}`; }));

const long = "x".repeat(23);
show("concat", () => pairs(["", "a", long, "я" + long, 7, 0.5], (a, b) => (a + b + "").slice(-3) + (a + b + "").charCodeAt(0)));
show("order", () => pairs(["", "a", "ab", "я", long + "a", 1], (a, b) => `${+(a < b)}${+(a >= b)}`));
show("equal", () => pairs([true, false, 1, "1", long + "a", long + "a", long + "b", null, {}], (a, b) => `${+(a == b)}${+(a === b)}`));
show("bits", () => pairs([true, false, 6, null, "3"], (a, b) => `${a & b}${a ^ b}${a << b}${a | 0}`));

class Base {}
class Derived extends Base {}
const constructors = [Base, Derived, Box, Array, String, Base.bind()];
const instances = () => constructors.map((type) => [new Derived(), [], "a"].map((value) => +(value instanceof type)).join(""));

for (const change of [
  () => {},
  () => { base.shared = base.absent = Box.prototype.late = Array.prototype[1] = "changed"; },
  () => [Base, String].forEach((type) => Object.defineProperty(type, Symbol.hasInstance, { value: (value) => value === "a" })),
]) {
  change();
  [readAll, presence, readHoles, instances].forEach((run) => show(run.name, run));
}
