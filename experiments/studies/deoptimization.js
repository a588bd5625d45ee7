// Each iteration warms up a function of its own. Of its calls, one has a fraction where the others have an integer:
// never, first, or late, which is half-way.
const CALLS = 40000;
const odd = { never: -1, first: 0, late: CALLS / 2 }[FORM];

class Benchmark {
  runIteration(index) {
    // The number keeps an engine from finding the function in a cache.
    const weigh = Function(`return function weigh(x) {
      let sum = 0; // ${index}
      for (let i = 0; i < 8; i++) sum = (sum + x * i) | 0;
      return sum;
    }`)();
    let total = 0;
    for (let i = 0; i < CALLS; i++) total = (total + weigh(i === odd ? 0.5 : i)) | 0;
    return total;
  }
}
