// Heat spreading over a plate.

function relax(from, to, width, height) {
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const i = y * width + x;
      to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]);
    }
  }
}

class Benchmark {
  constructor() {
    this.start = Float64Array.from({ length: 250 * 160 }, (_, i) => i % 101);
    this.plate = this.start.slice();
    this.next = this.start.slice();
  }

  runIteration() {
    this.plate.set(this.start);
    for (let step = 0; step < 15; step++) {
      relax(this.plate, this.next, 250, 160);
      relax(this.next, this.plate, 250, 160);
    }
    const result = this.plate[20100];
    if (result !== 48.72594511777891) throw new Error(`the result is ${result}`);
    return result;
  }
}
