// Turns a grey image into black and white.

function threshold(source, target, level) {
  for (let i = 0; i < source.length; i++) {
    if (source[i] > level) target[i] = 255;
    else target[i] = 0;
  }
}

class Benchmark {
  constructor() {
    this.image = Uint8Array.from({ length: 640 * 480 }, (_, i) => (i * 37 + (i >> 9)) & 255);
    this.mask = new Uint8Array(640 * 480);
  }

  runIteration() {
    for (let level = 60; level <= 180; level += 40) threshold(this.image, this.mask, level);
    const result = this.mask.indexOf(255, 100000);
    if (result !== 100000) throw new Error(`the result is ${result}`);
    return result;
  }
}
