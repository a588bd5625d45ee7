// Relaxation in place, where each cell needs the one just computed.

function relax(grid, n) {
  for (let y = 1; y < n - 1; y++) {
    for (let x = 1; x < n - 1; x++) {
      grid[y * n + x] = (grid[y * n + x - 1] + grid[y * n + x + 1] + grid[(y - 1) * n + x] + grid[(y + 1) * n + x]) / 4;
    }
  }
}

class Benchmark {
  constructor() {
    this.start = Float64Array.from({ length: 200 * 200 }, (_, i) => i % 101);
    this.grid = this.start.slice();
  }

  runIteration() {
    this.grid.set(this.start);
    for (let pass = 0; pass < 10; pass++) relax(this.grid, 200);
    const result = this.grid[20100];
    if (result !== 44.22905444620319) throw new Error(`the result is ${result}`);
    return result;
  }
}
