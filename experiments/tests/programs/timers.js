// Microtasks run before timers, and timers in the order of their delays, then of their making.
const log = console.log;
setTimeout(() => log("last"), 40);
for (const name of "abcdef") {
  setTimeout((...values) => { log(...values); queueMicrotask(() => log("after", name)); }, 0, "timer", name);
}
clearTimeout(setTimeout(() => log("cleared"), 0));
Promise.resolve().then(() => log("promise"));
queueMicrotask(() => log("microtask"));
setTimeout(() => {
  let ticks = 0;
  const start = performance.now(), from = process.hrtime(), precise = process.hrtime.bigint();
  const interval = setInterval(() => {
    log("tick", ++ticks);
    if (ticks < 3) return;
    clearInterval(interval);
    const [seconds, nanoseconds] = process.hrtime(from);
    log("never early", performance.now() - start >= 10, seconds * 1e9 + nanoseconds >= 1e7, process.hrtime.bigint() - precise >= 10000000n);
  }, 5);
}, 41);
log("script");
