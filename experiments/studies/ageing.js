// Each iteration makes functions, runs them until they have machine code, and keeps them without calling them again.
const body = Array.from({ length: 40 }, (_, step) => `x = (x * 3 + o.k) % ${1000 + step};`).join("\n");

class Benchmark {
  kept = [];

  runIteration(index) {
    let total = 0;
    for (let number = 0; number < 50; number++) {
      const made = Function("x", "o", `${body} return x; // ${index} ${number}`);
      for (let call = 0; call < 30; call++) total += made(call, { k: 1 });
      this.kept.push(made);
    }
    globalThis.gc?.();
    return total;
  }
}
