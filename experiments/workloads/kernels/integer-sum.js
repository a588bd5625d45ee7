// The sum of an array of integers.

function sum(numbers) {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}

class Benchmark {
  constructor() {
    this.numbers = Int32Array.from({ length: 100000 }, (_, i) => (i * 7919) % 1000);
  }

  runIteration() {
    let all = 0;
    for (let pass = 0; pass < 20; pass++) all += sum(this.numbers);
    const result = all;
    if (result !== 999000000) throw new Error(`the result is ${result}`);
    return result;
  }
}
