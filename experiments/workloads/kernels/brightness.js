// Brightens the colours of an RGBA image, and leaves its alpha.

function brighten(pixels, amount) {
  for (let i = 0; i < pixels.length; i += 4) {
    pixels[i] += amount;
    pixels[i + 1] += amount;
    pixels[i + 2] += amount;
  }
}

class Benchmark {
  constructor() {
    this.image = Uint8ClampedArray.from({ length: 640 * 480 * 4 }, (_, i) => (i * 37 + (i >> 9)) & 255);
    this.pixels = this.image.slice();
  }

  runIteration() {
    this.pixels.set(this.image);
    for (let pass = 0; pass < 3; pass++) brighten(this.pixels, 15);
    const result = this.pixels[100000] * 65536 + this.pixels[200001] * 256 + this.pixels[300003];
    if (result !== 16776984) throw new Error(`the result is ${result}`);
    return result;
  }
}
