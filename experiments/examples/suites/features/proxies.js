const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return sum; });
const target = { a: 1, b: 2, c: 3 }, bare = new Proxy(target, {}), array = new Proxy([1, 2, 3], {});
const traps = {
  get: (object, key, receiver) => Reflect.get(object, key, receiver),
  set: (object, key, value) => Reflect.set(object, key, value),
  has: (object, key) => Reflect.has(object, key),
  ownKeys: (object) => Reflect.ownKeys(object),
  apply: (callee, self, args) => callee(...args),
};
const trapped = new Proxy(target, traps), callable = new Proxy((x) => x, traps);

each("no traps", (i) => (bare.b = i) + bare.a);
each("get", () => trapped.a);
each("set", (i) => (trapped.b = i));
each("has", () => "c" in trapped);
each("keys", () => Object.keys(trapped).length);
each("apply", (i) => callable(i));
each("array methods", () => array.map((x) => x).length);
each("create", (i) => new Proxy({ i }, traps).i);
