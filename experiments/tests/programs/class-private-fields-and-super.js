// Private names check their brand, and super follows the current home prototype, after both were cached.
// @hot
function makeClass() {
  return class {
    #balance = 10;
    #fee() { return 1; }
    constructor() { this.kind = new.target.name; }
    net() { return this.#balance - this.#fee(); }
    deposit(v) { return this.#balance += v; }
    get rate() { return this.kind.length; }
    static owns(o) { return #balance in o; }
  };
}
var Account = makeClass(), Lookalike = makeClass();
class Savings extends Account {
  #balance = 500;
  net() { return super.net() + this.#balance + super.rate; }
}
function use(Type, v) { var o = new Type(); o.deposit(v); return o.net(); }
function netOf(o) { return Account.prototype.net.call(o); }
function attempt(f) { try { return String(f()); } catch (e) { return e.name; } }
var warm = 0, sample = new Savings();
for (var i = 0; i < 20000; i++) warm += use(Savings, i & 7) + netOf(sample) + Account.owns(sample);
console.log("warm " + warm + " " + use(Savings, 0.5) + " " + use(Savings, "0") + " " + use(Lookalike, 1));
var others = [new Lookalike(), Object.create(sample), new Proxy(sample, {}), { ...sample }];
others.concat(Object.freeze(new Savings())).forEach(function (o) {
  console.log(Account.owns(o) + " " + attempt(() => netOf(o)) + " " + attempt(() => sample.deposit.call(o, 1)));
});
Object.setPrototypeOf(Savings.prototype, { net() { return -500; }, get rate() { return this === sample ? 0.25 : 0; } });
console.log("new home prototype " + sample.net());
var reused = { origin: "shared" };
Object.setPrototypeOf(Savings, function () { return reused; });
console.log("new parent " + attempt(() => new Savings().origin));
console.log("stamped twice " + attempt(() => new Savings().origin));
