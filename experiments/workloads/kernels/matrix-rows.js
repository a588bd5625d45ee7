// The textbook product of two matrices, each an array of rows.

const matrix = (n, cell) => Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => cell(i, j)));

function multiply(a, b, c) {
  const n = a.length;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}

class Benchmark {
  constructor() {
    this.a = matrix(150, (i, j) => (i + 2 * j) / 7 + 0.01);
    this.b = matrix(150, (i, j) => (i - j) / 3 + 0.01);
    this.c = matrix(150, () => 0.5);
  }

  runIteration() {
    multiply(this.a, this.b, this.c);
    const result = this.c[5][77] + this.c[149][149];
    if (result !== -107701.13666666667) throw new Error(`the result is ${result}`);
    return result;
  }
}
