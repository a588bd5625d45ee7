const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return sum; });
const table = (name, key, work) => measure(name, (n) => {
  const keys = list(n, key), object = Object.fromEntries(keys.map((key, i) => [key, i]));
  return () => work(object, keys);
});
function count(_, keys) { const counts = {}; for (const key of keys) counts[key] = (counts[key] ?? 0) + 1; return counts[keys[0]]; }
function total(object) { let sum = 0; for (const key in object) if (object.hasOwnProperty(key)) sum += object[key]; return sum; }
const point = { x: 1, y: 2, z: 3, w: 4, v: 5 }, fields = Object.keys(point), money = { valueOf: () => 3 };

each("literal", (i) => ({ a: i, b: [i], method() {} }).a);
each("literal with accessors", (i) => ({ i, get a() { return this.i; } }).a);
each("keys", () => Object.keys(point).length);
each("values, entries", () => Object.values(point).length + Object.entries(point).length);
each("fromEntries", (i) => Object.fromEntries([["a", i], ["b", 2]]).a);
each("for-in", () => total(point));
each("in, hasOwn", (i) => ("x" in point) + ("absent" in point) + Object.hasOwn(point, fields[i % 5]));
each("assign", () => Object.assign({}, point).x);
each("create", (i) => { const child = Object.create(point); child.own = i; return child.x; });
each("create without a prototype", (i) => { const bare = Object.create(null); bare[fields[i % 5]] = i; return bare.x ?? 0; });
each("setPrototypeOf", (i) => Object.getPrototypeOf(Object.setPrototypeOf({ i }, point)).x);
each("defineProperty", (i) => Object.defineProperty({}, "a", { value: i, enumerable: true }).a);
each("descriptors", () => Object.getOwnPropertyDescriptor(point, "y").value + Object.getOwnPropertyNames(point).length);
each("freeze", (i) => Object.isFrozen(Object.freeze({ a: i, b: 2 })));
each("delete", (i) => { const object = { a: i, b: 2, c: 3 }; delete object.a; return object.c; });
each("toString tag", () => Object.prototype.toString.call(fields).length);
each("valueOf", (i) => money * i);
each("symbols", (i) => { const key = Symbol("key"); return { [key]: i }[key] + (Symbol.for("a") === key); });
table("table of words", word, count);
table("table of numbers", scramble, count);
table("table for-in", word, total);
table("table keys, entries", word, (object) => Object.keys(object).length + Object.entries(object).length);
table("table delete", word, (object, keys) => { for (const key of keys) delete object[key], (object[key] = 1); return object[keys[0]]; });
table("groupBy", scramble, (_, keys) => Object.groupBy(keys, (key) => fields[key % 5]).x.length);
const scratch = { v: 0, w: 0 };
each("delete and add again", (i) => (delete scratch.v, delete scratch.w, (scratch.w = i), (scratch.v = 5)));
each("bit flags as keys", (i) => { if (i % 50) return 0; const names = {}; for (let bit = 0; bit < 30; bit++) names[1 << bit] = bit; return names[4]; });
