// Counts the values in an image.

function count(image, counts) {
  for (let i = 0; i < image.length; i++) counts[image[i]]++;
}

class Benchmark {
  constructor() {
    this.image = Uint8Array.from({ length: 640 * 480 }, (_, i) => Math.imul(i, 0x9e3779b1) >>> 24);
  }

  runIteration() {
    const counts = new Uint32Array(256);
    for (let pass = 0; pass < 4; pass++) count(this.image, counts);
    const result = counts[7] * 10000 + counts[200];
    if (result !== 48004800) throw new Error(`the result is ${result}`);
    return result;
  }
}
