// A matrix updated column by column, against the order of its storage.

function update(matrix, weights, rows, columns) {
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      matrix[row * columns + column] = matrix[row * columns + column] * 0.5 + weights[column];
    }
  }
}

class Benchmark {
  constructor() {
    this.matrix = new Float64Array(600 * 700);
    this.weights = Float64Array.from({ length: 700 }, (_, i) => i / 9);
  }

  runIteration() {
    this.matrix.fill(3);
    for (let pass = 0; pass < 4; pass++) update(this.matrix, this.weights, 600, 700);
    const result = this.matrix[123456];
    if (result !== 53.52083333333333) throw new Error(`the result is ${result}`);
    return result;
  }
}
