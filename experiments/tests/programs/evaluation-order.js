// Registers are used in place, so an operand must keep its value when a later one assigns the variable.
function operands(a, o, i) {
  const seen = [a + (a = 10), a, (a += a++ + a), [a, (a = 1), a].join(), `${a}${++a}`];
  const old = o;
  o.p = o = { q: 1 };
  seen.push(Object.keys(old).join(), Object.keys(o).join(), JSON.stringify({ [++i]: ++i, [i]: i-- }));
  ({ a, o: i } = a = { a: 5, o: 6 });
  return seen.concat(a, i).join(" ");
}

// A variable keeps its old value if the expression assigned to it throws part way.
function unfinished(x, fail) {
  const seen = [];
  try { x = 0 || fail(); } catch { seen.push(x); }
  try { x = { a: 1, ...fail() }; } catch { seen.push(x); }
  try { x = `a${fail()}`; } catch { seen.push(x); }
  try { x = null.p = 2; } catch { seen.push(x); }
  try { x = late; } catch { seen.push(x); }
  let late;
  return seen.join(" ");
}

function keyIsConvertedOnce(o) {
  let conversions = 0;
  const key = { toString: () => (conversions++, "n") };
  o[key] += 2;
  o[key]++;
  o[key] ||= 1;
  return `${o.n} ${conversions}`;
}

function exits() {
  const seen = [];
  outer: for (const i of [0, 1, 2, 3]) {
    try {
      try {
        if (i === 0) continue;
        if (i === 1) throw "thrown";
        if (i === 2) break outer;
      } finally {
        seen.push(`inner${i}`);
      }
    } catch (error) {
      seen.push(error);
    } finally {
      seen.push(`outer${i}`);
    }
  }
  try { return seen.join(" "); } finally { seen.push("too late"); }
}

const rounds = new Set();
for (let round = 0; round < 50; round++) {
  rounds.add([operands(1, {}, 0), unfinished("old", () => null.p), keyIsConvertedOnce({ n: 1 }), exits()].join("\n"));
}
console.log([...rounds].join("\nDIFFERENT\n"));

// A swap needs no array, until iterating over one means something else.
function swap(a, b) { [a, b] = [b, a]; return `${a} ${b}`; }
for (let round = 0; round < 50; round++) swap(1, 2);
const plain = swap(1, 2), values = Array.prototype[Symbol.iterator];
Array.prototype[Symbol.iterator] = function* () { yield "own"; };
const customized = swap(1, 2);
Array.prototype[Symbol.iterator] = values;
console.log(plain, customized);
