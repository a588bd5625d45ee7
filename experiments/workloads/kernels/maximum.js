// The largest of an array of integers.

function maximum(numbers) {
  let largest = numbers[0];
  for (let i = 1; i < numbers.length; i++) {
    if (numbers[i] > largest) largest = numbers[i];
  }
  return largest;
}

class Benchmark {
  constructor() {
    this.numbers = Int32Array.from({ length: 100000 }, (_, i) => Math.imul(i, 0x9e3779b1) >> 4);
  }

  runIteration() {
    let all = 0;
    for (let pass = 0; pass < 20; pass++) all += maximum(this.numbers);
    const result = all;
    if (result !== 2684288580) throw new Error(`the result is ${result}`);
    return result;
  }
}
