// Times the cases of one file in features/, which is appended to this one.
//
// `measure(name, prepare)` declares a case: `prepare(n)` builds an input of size n and returns the work to time, which
// may be async. Each case prints its name, then for each size what the work returned and its best time.
const SIZES = [500, 50000];
const cases = [];

function measure(name, prepare) {
  cases.push({ name, prepare });
}

/** An array of `make(0)` to `make(n - 1)`. */
function list(n, make = (i) => i) {
  const items = [];
  for (let i = 0; i < n; i++) items.push(make(i));
  return items;
}

/** A number below 2^20 that looks random. */
const scramble = (i) => Math.imul(i + 1, 0x9e3779b1) >>> 12;
const word = (i) => "w" + scramble(i).toString(36);
const prose = (n) => list(n, (i) => word(i) + (i % 12 === 11 ? ".\n" : " ")).join("");

Promise.resolve().then(async () => {
  const BATCH_MS = 2, BATCHES = 7;
  for (const { name, prepare } of cases) {
    console.log(`case ${name}`);
    for (const n of SIZES) {
      const work = prepare(n);
      console.log(`result ${await work()}`);
      let best = Infinity;
      for (let batch = 0; batch < BATCHES; batch++) {
        let runs = 0, elapsed;
        const start = performance.now();
        do {
          const result = work();
          if (result instanceof Promise) await result;
          runs++;
        } while ((elapsed = performance.now() - start) < BATCH_MS);
        best = Math.min(best, elapsed / runs);
      }
      console.log(`ms ${best}`);
    }
  }
});
