// Loops over typed arrays: smooths a table of measurements, then fits a linear model by Cholesky's method.
"use strict";

class Matrix {
  constructor(rows, columns) {
    this.rows = rows;
    this.columns = columns;
    this.cells = new Float64Array(rows * columns);
  }
}

function smooth({ rows, columns, cells }) {
  const smoothed = new Matrix(rows - 2, columns);
  const out = smoothed.cells;
  for (let i = 0; i < out.length; i++) {
    out[i] = 0.25 * cells[i] + 0.5 * cells[i + columns] + 0.25 * cells[i + 2 * columns];
  }
  return smoothed;
}

// The lower half of the matrix's transpose times itself.
function gram({ rows, columns, cells }) {
  const product = new Matrix(columns, columns);
  const out = product.cells;
  for (let row = 0; row < rows; row++) {
    const base = row * columns;
    for (let i = 0; i < columns; i++) {
      const factor = cells[base + i];
      for (let j = 0; j <= i; j++) out[i * columns + j] += factor * cells[base + j];
    }
  }
  return product;
}

function factorInPlace({ columns, cells }) {
  for (let i = 0; i < columns; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = cells[i * columns + j];
      for (let k = 0; k < j; k++) rest -= cells[i * columns + k] * cells[j * columns + k];
      cells[i * columns + j] = i === j ? Math.sqrt(rest) : rest / cells[j * columns + j];
    }
  }
}

// The last column is the quantity to predict, so the factor's last row is already the forward substitution.
function fit(table) {
  const factor = gram(table);
  factorInPlace(factor);
  const { columns, cells } = factor;
  const weights = cells.slice((columns - 1) * columns, columns * columns - 1);
  for (let i = weights.length - 1; i >= 0; i--) {
    for (let k = i + 1; k < weights.length; k++) weights[i] -= cells[k * columns + i] * weights[k];
    weights[i] /= cells[i * columns + i];
  }
  return weights;
}

class Benchmark {
  constructor() {
    const { rows, columns, cells } = (this.table = new Matrix(260, 28));
    let state = 12345;
    const noise = () => (state = (state * 16807) % 2147483647) / 2147483647 - 0.5;
    for (let row = 0; row < rows; row++) {
      let outcome = 0.01 * noise();
      for (let i = 0; i < columns - 1; i++) outcome += (i + 1) * (cells[row * columns + i] = noise());
      cells[row * columns + columns - 1] = outcome;
    }
  }

  runIteration() {
    let error = 0;
    fit(smooth(this.table)).forEach((weight, i) => (error += Math.abs(weight - (i + 1))));
    if (error !== 0.01949299744465871) throw new Error(`the weights are off by ${error} in all`);
    return error;
  }
}
