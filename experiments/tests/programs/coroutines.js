// Suspending inside nested loops, `try` and destructuring, and the order of promise jobs.
function* grid(size) {
  let total = 0.5;
  for (let row = 0; row < size; row++) {
    const label = `r${row}`;
    for (const column of [1, 2]) {
      try { total += (yield label + column) ?? 1; } catch (bonus) { total += bonus; }
    }
  }
  return total;
}
const walk = grid(40);
let step = walk.next(), count = 0;
while (!step.done) step = ++count % 7 ? walk.next(count) : walk.throw(1000);
console.log(count, step.value, walk.next().done);

const log = [];
function* closing(name) { try { yield 1; yield 2; } finally { log.push(name); } }
function* delegating() { try { const [a = 0, b = yield* closing("inner")] = [1]; } finally { yield "cleanup"; } }
const outer = delegating();
log.push(outer.next().value, outer.return("early").value, outer.next().value);
const [first] = closing("destructured");
const reentrant = (function* () { reentrant.next(); })();
try { reentrant.next(); } catch (error) { log.push(error.name, reentrant.next().done); }
console.log(log.splice(0).join(" "));

async function* ticks() { try { for (let i = 0; ; i++) yield Promise.resolve(i); } finally { log.push(await "stopped"); } }
async function consume() {
  let sum = 0;
  for await (const tick of ticks()) if ((sum += tick) > 300) break;
  return sum;
}
(async () => { log.push("a"); await 0; log.push("c"); await Promise.resolve(); log.push("e"); })();
Promise.resolve().then(() => log.push("d")).then(() => log.push("f"));
log.push("b");
(async (a = missing) => {})().catch((error) => log.push(error.name));
consume().then(async (sum) => {
  const queued = ticks();
  const answers = await Promise.all([queued.next(), queued.return("end"), queued.next()]);
  console.log(sum, log.join(" "), JSON.stringify(answers));
});
