// A three-by-three blur of a grey image.

function blur(source, target, width, height) {
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      let sum = 0;
      for (let dy = -1; dy <= 1; dy++) {
        for (let dx = -1; dx <= 1; dx++) sum += source[(y + dy) * width + x + dx];
      }
      target[y * width + x] = sum / 9;
    }
  }
}

class Benchmark {
  constructor() {
    this.image = Uint8ClampedArray.from({ length: 640 * 480 }, (_, i) => (i * 37 + (i >> 9)) & 255);
    this.blurred = new Uint8ClampedArray(640 * 480);
  }

  runIteration() {
    blur(this.image, this.blurred, 640, 480);
    const result = this.blurred[100000] * 256 + this.blurred[200001];
    if (result !== 29049) throw new Error(`the result is ${result}`);
    return result;
  }
}
