// Mixes two images.

function blend(front, back, target, alpha) {
  for (let i = 0; i < target.length; i++) target[i] = front[i] * alpha + back[i] * (1 - alpha);
}

class Benchmark {
  constructor() {
    this.front = Uint8ClampedArray.from({ length: 400 * 300 * 4 }, (_, i) => (i * 37 + (i >> 9)) & 255);
    this.back = this.front.toReversed();
    this.mixed = this.front.slice();
  }

  runIteration() {
    blend(this.front, this.back, this.mixed, 0.3);
    const result = this.mixed[100000] * 256 + this.mixed[200001];
    if (result !== 46513) throw new Error(`the result is ${result}`);
    return result;
  }
}
