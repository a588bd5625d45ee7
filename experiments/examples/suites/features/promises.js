const identity = async (x) => x;
async function* range(n) { for (let i = 0; i < n; i++) yield i; }
async function total(iterable) { let sum = 0; for await (const x of iterable) sum += x; return sum; }
const each = (name, work) => measure(name, (n) => async () => { let sum = 0; for (let i = 0; i < n / 5; i++) sum += await work(i); return sum; });

each("await a value", (i) => i);
each("await a call", identity);
each("return a promise", async (i) => identity(i));
each("executor", (i) => new Promise((resolve) => resolve(i)));
each("thenable", (i) => ({ then: (resolve) => resolve(i) }));
each("catch, finally", (i) => Promise.reject(i).catch((x) => x).finally(() => {}));
each("race, any", (i) => Promise.race([identity(i), Promise.any([identity(1)])]));
measure("chain", (n) => () => { let last = Promise.resolve(0); for (let i = 0; i < n; i++) last = last.then((x) => x + 1); return last; });
measure("all", (n) => async () => (await Promise.all(list(n, identity))).length);
measure("allSettled", (n) => async () => (await Promise.allSettled(list(n, identity))).length);
measure("async generator", (n) => () => total(range(n / 5)));
measure("for-await over an array", (n) => { const a = list(n / 5); return () => total(a); });
