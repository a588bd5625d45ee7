// y = a * x + y on single-precision vectors.

function saxpy(a, x, y) {
  for (let i = 0; i < x.length; i++) y[i] = a * x[i] + y[i];
}

class Benchmark {
  constructor() {
    this.x = Float32Array.from({ length: 20000 }, (_, i) => (i % 97) / 8);
    this.y = new Float32Array(20000);
  }

  runIteration() {
    this.y.fill(1);
    for (let pass = 0; pass < 50; pass++) saxpy(0.25, this.x, this.y);
    const result = this.y[12345] + this.y[19999];
    if (result !== 69.1875) throw new Error(`the result is ${result}`);
    return result;
  }
}
