// Running totals, in place.

function accumulate(numbers) {
  for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
}

class Benchmark {
  constructor() {
    this.start = Int32Array.from({ length: 50000 }, (_, i) => i % 17);
    this.numbers = this.start.slice();
  }

  runIteration() {
    this.numbers.set(this.start);
    for (let pass = 0; pass < 20; pass++) accumulate(this.numbers);
    const result = this.numbers[49999];
    if (result !== -1627709813) throw new Error(`the result is ${result}`);
    return result;
  }
}
