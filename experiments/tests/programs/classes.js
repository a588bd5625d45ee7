// Fields, private members, `super`, names, and disposal.
const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
const show = (...values) => console.log(values.map(String).join(" "));

class Base {
  constructor(...given) { this.given = given.join("+"); this.made = new.target.name; }
  get label() { return `base of ${this.made}`; }
  static create() { return new this(); }
}
class Counter extends Base {
  static #instances = 0;
  static { this.ready = Counter.#instances === 0; }
  #count = ++Counter.#instances;
  ["com" + "puted"] = () => {};
  get #doubled() { return this.#count * 2; }
  #bump() { return this.#count++; }
  read() { this.#bump(); return [this.#doubled, super.label]; }
  static owns(object) { return #bump in object; }
}
let last;
for (let i = 0; i < 60; i++) last = new Counter(...[1, 2, 3, 4, 5].slice(0, i % 6));
show(last.read(), last.given, last.computed.name, Counter.ready, Counter.owns(last), Counter.owns({}), Counter.create().made);

show(
  attempt(() => Base()),
  attempt(() => Counter.prototype.read.call({})),
  attempt(() => new (class extends Base { constructor() { this.x; } })()),
  attempt(() => new (class extends Base { constructor() { super(); super(); } })()),
  attempt(() => new (class extends Base { constructor() { try { return 1; } catch { return {}; } } })()),
  new (class Late extends Base { constructor() { (() => super(9))(); } })().given,
);

const symbol = Symbol("s");
const named = { [symbol]() {}, get 1.5() {}, klass: class {} };
show(named[symbol].name, Object.getOwnPropertyDescriptor(named, 1.5).get.name, named.klass.name);

const disposed = [];
const resource = (name, fails) => ({ [Symbol.dispose]() { disposed.push(name); if (fails) throw name; } });
try {
  using a = resource("a"), none = null, b = resource("b", true);
  throw "body";
} catch (error) {
  show(disposed, error.name, error.error, error.suppressed);
}
