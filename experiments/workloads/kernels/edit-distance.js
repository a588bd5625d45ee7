// The Levenshtein distance between two strings.

function distance(a, b) {
  let above = new Int32Array(b.length + 1), row = new Int32Array(b.length + 1);
  for (let j = 0; j <= b.length; j++) above[j] = j;
  for (let i = 1; i <= a.length; i++) {
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const cost = a[i - 1] === b[j - 1] ? 0 : 1;
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + cost);
    }
    [above, row] = [row, above];
  }
  return above[b.length];
}

class Benchmark {
  constructor() {
    const text = (seed) => Array.from({ length: 700 }, (_, i) => "acgt"[Math.imul(i * i + seed, 0x9e3779b1) >>> 30]).join("");
    this.texts = [text(1), text(2)];
  }

  runIteration() {
    const result = distance(...this.texts);
    if (result !== 359) throw new Error(`the result is ${result}`);
    return result;
  }
}
