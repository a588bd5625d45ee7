// Reads two properties of sixteen people, whose third property gives them SHAPES shapes.
// With JOINS the names are joined and kept, and otherwise only their lengths are added up.
const people = Array.from({ length: 16 }, (_, index) => ({ first: "Ada", last: `L${index}`, [`extra${index % SHAPES}`]: 0 }));
const kept = [""];

function fullName(person) {
  return JOINS ? (kept[0] = `${person.first} ${person.last}`).length : person.first.length + person.last.length;
}

class Benchmark {
  runIteration() {
    let letters = 0;
    for (let i = 0; i < 20000; i++) letters += fullName(people[i & 15]);
    return letters;
  }
}
