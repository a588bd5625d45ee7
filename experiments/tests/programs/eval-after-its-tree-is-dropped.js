// The trees of older `eval` code are dropped, and parsed again when one of their functions is first called.
const make = (n) => (0, eval)(`
  let count = ${n};
  class Box { #held = count++; static of() { return new Box(); } get held() { return this.#held; } }
  ({
    nested: (a) => (b) => a + b + count,
    *walk() { for (const item of [1, 2]) yield item * count; },
    box: () => Box.of().held,
    direct(text) { const local = 7; return eval(text); },
    tagged: () => ((strings) => strings)\`x\`,
  }) // ${"-".repeat(20000)}`);
const all = Array.from({ length: 20 }, (_, n) => make(n));
const early = all[19].nested(1), strings = all[19].tagged();
for (let n = 0; n < 20; n++) make(n);
console.log(early(2), strings === all[19].tagged());
for (const one of [all[0], all[7], all[19]]) {
  console.log(one.nested(1)(2), [...one.walk()].join(), one.box(), one.direct("local + count"), String(one.box));
}
