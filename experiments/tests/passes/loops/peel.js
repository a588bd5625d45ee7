function example(a, n) {
  for (let x = 0; x < n; x++) { // yes
    if (x === 0) a[x] = 1;
    else a[x] = a[x - 1] + 2;
  }
}
check(example, () => [Array(10), 10], () => [Array(10), 0], () => [Array(10), 1], () => [floats(10), 12]);

function flagged(words) {
  let text = "", first = true;
  for (let i = 0; i < words.length; i++) { // yes
    if (first) first = false;
    else text += ", ";
    text += words[i];
  }
  return text;
}
check(flagged, () => [["a", "b", "c"]], () => [[]]);

function third(a) {
  for (let x = 0; x < a.length; x++) { // no
    if (x === 2) a[x] = 1;
    else a[x] = 2;
  }
}
check(third, () => [ints(10)]);

function returning(a, n) {
  for (let x = 0, left = n; left > 0; left--, x = (x + 1) & 3) { // no
    if (x === 0) a[x] += 1;
    else a[x] += 2;
  }
}
check(returning, () => [ints(10), 10]);
