// Calls a small function in a loop. The greetings are kept, so that they have to be made.
const user = { name: "Ada" };
const scale = { factor: 3, offset: 7 };
const kept = ["", ""];

const step = {
  arithmetic: (i) => (i * scale.factor + scale.offset * scale.factor) & 255,
  greeting: (i) => (kept[i & 1] = `Hello, ${user.name}!`).length,
  constant: (i) => (kept[i & 1] = "Hello, Ada!").length,
}[FORM];

function repeat(times) {
  let total = 0;
  for (let i = 0; i < times; i++) total += step(i);
  return total;
}

class Benchmark {
  runIteration() {
    let total = 0;
    for (let round = 0; round < 100; round++) total += repeat(300);
    return total;
  }
}
