const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return sum; });
class Base {
  constructor(x) { this.x = x; }
  size() { return this.x; }
  get double() { return this.x * 2; }
  set double(value) { this.x = value / 2; }
}
class Derived extends Base {
  constructor(x) { super(x); this.y = 1; }
  size() { return super.size() + this.y; }
}
class Implicit extends Derived {}
class Fields { a = 1; b = null; c = () => this.a; }
class Secret {
  static #made = 0;
  #value;
  constructor(value) { this.#value = value; Secret.#made++; }
  #twice() { return this.#value * 2; }
  get #next() { return this.#value + 1; }
  sum() { return this.#twice() + this.#next; }
  static is(object) { return #value in object; }
}
class Stack extends Array {}
const derived = new Derived(2), secret = new Secret(3);
const kinds = list(12, (k) => new (class extends Base { size() { return k; } })(k));

each("new", (i) => new Base(i).x);
each("new derived", (i) => new Derived(i).y);
each("implicit constructor", (i) => new Implicit(i).y);
each("super method", () => derived.size());
each("accessors", (i) => ((derived.double = i * 2), derived.double));
each("fields", () => new Fields().c());
each("new with private members", (i) => Secret.is(new Secret(i)));
each("private members", () => secret.sum());
each("instanceof", (i) => (kinds[i % 12] instanceof Base) + (derived instanceof Secret));
each("megamorphic method", (i) => kinds[i % 12].size());
each("extend Array", (i) => new Stack().push(i));
each("Reflect.construct", (i) => Reflect.construct(Base, [i], Derived).x);
each("declare", (i) => (i % 10 ? 0 : new (class extends Base { more() {} })(i).x));
