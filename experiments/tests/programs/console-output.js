// Values and formats are printed as Node prints them.
const log = console.log, range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
log(undefined, null, true, -0, 1e21, NaN, 10n, Symbol("s"), "plain", ["it's", 'a "b"', `'"`, "'\"`", "\n\t\\\x01\ud800"]);
log({}, [], { a: 1, "b-c": 2, 3: 4, [Symbol("k")]: 5, $: 6, "": 7 }, Object.create(null), { __proto__: null, a: 1 });
log({ a: { b: { c: { d: 1 } } } }, [[[[1]]]], { a: { b: { c: {} } } }, { a: { b: { c: new (class P { x })() } } });
log([1, , , 4], new Array(5), Object.assign([1], { extra: true }), Object.assign([], { 4000000000: 1 }));
log(range(7), range(30), range(120, (i) => i * 37), range(28, (i) => "s" + i * i), range(8, (i) => ({ i })));
log(range(10, (i) => "a rather long entry number " + i), range(9, (i) => i / 7), range(12, (i) => "日本".repeat(i % 3)));
log({ first: "a".repeat(30), second: "b".repeat(30), third: { text: "line\n".repeat(20) } });
class Point { x = 1; #hidden; get y() { return 2; } }
class Sub extends Point {}
log(new Point(), Point, Sub, class {}, function f() {}, () => {}, async function g() {}, function* h() {}, Math.max);
log(Object.assign(function f() {}, { a: 1 }), { get a() { throw 1; }, set b(x) {}, get c() {}, set c(x) {} });
log(new Map([["a", { b: 1 }], [{}, []]]), new Set([1, "x"]), new Map(), new WeakMap(), new (class Bag extends Set {})([1]));
log(new Uint8Array([1, 2]), new Float64Array(0), new BigInt64Array(1), new ArrayBuffer(3), new (class L extends Array {})(2));
log(new Date(0), new Date(NaN), /a\/b/gi, Object(1), Object("ab"), Object(false), Object(2n), "abc".match(/b/));
log(Promise.resolve({ a: 1 }), new Promise(() => {}), Math, (function* () {})(), (function () { return arguments; })(1, "a"));
log(new Proxy({ a: 1 }, { ownKeys() { throw 1; } }), new DataView(new ArrayBuffer(2)), new (class T { get [Symbol.toStringTag]() { return "tag"; } })(), Object.create({ inherited: 1 }));
const cycle = { name: "c", list: [] };
cycle.list.push(cycle, { back: cycle.list });
log(cycle);
const stackless = (error) => Object.assign(error, { stack: `${error.name}: ${error.message}` });
log(stackless(new TypeError("t")), [stackless(Object.assign(new Error("e", { cause: 1 }), { code: "X" }))]);
const traced = (error) => Object.assign(error, { stack: `Error: ${error.message}\n    at f (a.js:1:1)` });
log({ plain: traced(new (class Fault extends Error {})("f")), named: traced(new (class MyError extends Error {})("m")) });
log("%s|%d|%i|%f|%j|%O|%c|%%|%x", "s", "42.5", 42.9, "1.5e3x", { a: [1] }, { b: "c" }, "color: red", "rest", 1);
log("%s %s %s %s", { a: { b: 1 } }, { toString: () => "own" }, 5n, -0);
log("%s and %s", "one");
log("100%%");
log(1, "%s", 2);
log();
console.group("group");
log({ a: "x".repeat(40), b: "y".repeat(40) });
console.groupEnd();
console.count(), console.count(), console.countReset(), console.count(), console.count("other");
console.dir({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null });
console.table([{ name: "a", ms: 1.5 }, { name: "日本", extra: [1] }, 7]);
console.table({ row: { a: 1, b: 2 } }, ["b"]);
