// Heat spreading along a rod, in plain arrays.

function relax(from, to) {
  for (let i = 1; i < from.length - 1; i++) to[i] = (from[i - 1] + from[i] + from[i + 1]) * 0.33333;
}

class Benchmark {
  constructor() {
    this.start = Array.from({ length: 2000 }, (_, i) => (i % 50) + 0.5);
  }

  runIteration() {
    let rod = this.start.slice(), next = this.start.slice();
    for (let step = 0; step < 400; step++) {
      relax(rod, next);
      [rod, next] = [next, rod];
    }
    const result = rod[1000] + rod[3];
    if (result !== 28.18977245578111) throw new Error(`the result is ${result}`);
    return result;
  }
}
