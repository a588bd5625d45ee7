function escapeTime(re, im) {
  let x = 0, y = 0, steps = 0;
  for (; steps < 200 && x * x + y * y < 4; steps++) [x, y] = [x * x - y * y + re, 2 * x * y + im];
  return steps;
}

class Benchmark {
  runIteration() {
    let total = 0;
    for (let re = -2; re < 1; re += 0.02) for (let im = -1; im < 1; im += 0.02) total += escapeTime(re, im);
    return total;
  }
}
