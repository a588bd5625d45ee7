// Objects that change while their properties are walked, and assignments that a cache must not skip.
const show = (value) => console.log(JSON.stringify(value));

const keys = Object.keys({ a: 1, b: 2 });
keys.push("c");
keys[0] = "z";
show([Object.keys({ a: 1, b: 2 }), Object.keys({ b: 1, 2: 1, 1: 1 }), Object.keys("ab")]);

const source = { a: 1, b: 2, c: 3, d: 4 };
show(Object.assign({ set a(_) { delete source.b; source.c = 30; source.e = 5; } }, source));

const hidden = Object.defineProperty({ a: 1 }, "b", { value: 2, configurable: true });
show(Object.assign({ set a(_) { Object.defineProperty(hidden, "b", { enumerable: true }); } }, hidden));

const order = [];
const logger = new Proxy({}, { set: (_, key) => order.push(String(key)) });
Object.assign(logger, { [Symbol("s")]: 1, b: 1, 0: 1 }, null, { [Symbol("t")]: 1, c: 1 });
show(order);

class Point {}
for (let i = 0; i < 3; i++) Object.assign(new Point(), { x: i });
Object.defineProperty(Point.prototype, "x", { set(value) { this.seen = value; }, configurable: true });
show(Object.assign(new Point(), { x: 7 }));
Object.defineProperty(Point.prototype, "x", { value: 0 });
for (const target of [new Point(), Object.freeze({ x: 1 }), Object.preventExtensions({})]) {
  try { Object.assign(target, { x: 7 }); } catch (error) { console.log(error.name); }
}

class Secret { #inner = 1; outer = 2; }
show([Object.entries(new Secret()), Object.values((function () { return arguments; })(1, 2))]);
show([{ a: 1 }, { 0: 1 }, [1], [], function () {}].map((object) => Object.isFrozen(Object.freeze(object))));

function sum(a, b, c) { return [this?.base, a, b, c]; }
const bound = sum.bind({ base: 1 }, 2.5).bind(null, "x");
show([bound(4), bound.name, bound.length, new (Array.bind(null, 1, 2))(3), sum.apply(null, [1, , 3]).slice(1)]);

const { proxy, revoke } = Proxy.revocable(function () {}, {});
const orphan = proxy.bind();
revoke();
try { Reflect.construct(function () {}, [], orphan); } catch (error) { console.log(error.name); }
