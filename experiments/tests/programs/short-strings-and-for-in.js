// Short strings are compared in a stub, and `for`-`in` has shortcuts for unchanged shapes and short chains.
const fresh = (text) => [...text].join("");
const texts = ["", "a", "ab", "abc", "abd", "aé", "aя", "b"];
for (const length of [7, 8, 15, 16, 17, 31, 32, 33]) texts.push("x".repeat(length), "x".repeat(length >> 1) + "y".padEnd(length + 1 >> 1, "x"));
const order = (a, b) => (a < b ? "<" : "") + (a > b ? ">" : "") + (a === b ? "=" : "") + [a].indexOf(b);
const visit = (object, change = () => {}) => { const seen = []; for (const key in object) seen.push(key), change(object); return seen.join(); };
const heir = (prototype, own) => Object.assign(Object.create(prototype), own);
const table = Object.fromEntries(Array.from({ length: 600 }, (_, index) => ["k" + index, 0]));
Object.defineProperty(table, "k1", { writable: false });
Object.defineProperty(table, "k2", { set(value) { this.k3 = -value; }, get() { return "got"; } });

const cases = {
  order: () => texts.map((a) => texts.map((b) => order(fresh(a), fresh(b))).join("")).join("").replace(/-1/g, ""),
  deleted: () => [visit({ a: 1, b: 2, c: 3 }, (object) => delete object.c), visit({ a: 1, b: 2, c: 3 }, (object) => delete object.b)],
  added: () => visit({ a: 1, b: 2 }, (object) => (object.z = 1)),
  inherited: () => visit(heir(heir({ a: 1, 5: 1, z: 1 }, { m: 1, a: 2 }), { z: 1, 2: 1, 5: 1 })),
  hidden: () => visit(Object.create({ a: 1, b: 2 }, { a: { value: 1 } })),
  long: () => visit(Array.from({ length: 12 }).reduce((prototype, _, index) => heir(prototype, { ["k" + index % 5]: 1 }), null)),
  stores: () => {
    for (let index = 20; index >= 0; index--) table["k" + index] = index + 1;
    return [table.k0, table.k1, table.k2, table.k3, table.k20, table.hasOwnProperty("k2"), table.hasOwnProperty("valueOf"), "valueOf" in table];
  },
};
for (const [name, run] of Object.entries(cases)) {
  const results = new Set();
  for (let round = 0; round < 20; round++) results.add(JSON.stringify(run()));
  console.log(name, [...results].join(" OR "));
}
