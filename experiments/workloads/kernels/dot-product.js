// A dot product of doubles, whose order is fixed.

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

class Benchmark {
  constructor() {
    this.a = Float64Array.from({ length: 20000 }, (_, i) => (i % 31) / 7);
    this.b = this.a.toReversed();
  }

  runIteration() {
    let all = 0;
    for (let pass = 0; pass < 50; pass++) all += dot(this.a, this.b);
    const result = all;
    if (result !== 4284653.061224562) throw new Error(`the result is ${result}`);
    return result;
  }
}
