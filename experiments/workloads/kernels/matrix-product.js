// The textbook product of two matrices, each a flat array of doubles.

function multiply(a, b, c, n) {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

class Benchmark {
  constructor() {
    this.n = 150;
    this.a = Float64Array.from({ length: this.n ** 2 }, (_, i) => (i % 13) / 3);
    this.b = this.a.map((_, i) => (i % 7) - 2.5);
    this.c = new Float64Array(this.n ** 2);
  }

  runIteration() {
    multiply(this.a, this.b, this.c, this.n);
    const result = this.c[777] + this.c[22499];
    if (result !== 323.16666666666674) throw new Error(`the result is ${result}`);
    return result;
  }
}
