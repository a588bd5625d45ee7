// A string that is read between appends grows in place, which the strings that share its start must not notice.
let seed = 1, wrong = 0;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pool = [0, 1, 2].map((i) => ({ text: `${i}`.repeat(300), letters: Array(300).fill(`${i}`) }));
for (let step = 0; step < 1500; step++) {
  let { text, letters } = pool[random(3)];
  const added = step > 1000 && random(40) === 0 ? "€" : "abcdefg".slice(random(7)), cut = random(12);
  if (cut === 0) (text = text.slice(2)), (letters = letters.slice(2));
  if (cut === 1) (text = text.slice(0, -2)), (letters = letters.slice(0, -2));
  const longer = (pool[random(3)] = { text: text + added, letters: [...letters, ...added] });
  if (random(4) > 0) wrong += longer.text.at(-1) !== added.at(-1);
  if (step % 10 === 0) for (const each of pool) wrong += each.text !== each.letters.join("");
}
console.log(wrong, pool.map(({ text }) => text.length));

// Sorting looks at the first units of each text as one number.
const starts = ["", "\0", "a", "\xff", "\u0100", "\u0101", "abcdefgh"], texts = starts.flatMap((a) => starts.map((b) => a + b)).reverse();
console.log(texts.toSorted().every((text, i, all) => i === 0 || all[i - 1] <= text));
