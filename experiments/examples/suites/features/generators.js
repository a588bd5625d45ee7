function* range(n) { for (let i = 0; i < n; i++) yield i; }
function* nested(n, depth) { yield* depth ? nested(n, depth - 1) : range(n); }
function total(iterable) { let sum = 0; for (const x of iterable) sum += x; return sum; }
const counter = (n, i = 0) => ({ [Symbol.iterator]() { return this; }, next: () => ({ done: i >= n, value: i++ }) });

measure("for-of", (n) => () => total(range(n)));
measure("next by hand", (n) => () => { const numbers = range(n); let sum = 0; for (let step; !(step = numbers.next(sum)).done;) sum += step.value; return sum; });
measure("many short", (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += total(range(2)); return sum; });
measure("early exit", (n) => () => { let sum = 0; for (let i = 0; i < n; i++) for (const x of range(9)) if ((sum += x)) break; return sum; });
measure("delegation", (n) => () => total(nested(n, 3)));
measure("spread", (n) => () => [...range(n)].length);
measure("own iterator", (n) => () => total(counter(n)));
measure("array", (n) => { const a = list(n); return () => total(a); });
measure("helpers", (n) => () => range(n).map((x) => x * 2).filter((x) => x % 3).drop(1).take(n).reduce((sum, x) => sum + x));
measure("flatMap, toArray", (n) => () => range(n).flatMap((x) => [x, x]).toArray().length);
