const record = (i) => ({ id: i, name: word(i), price: scramble(i) / 100, tags: ["a", word(i + 1)], owner: { active: i % 2 === 0, note: null } });
function both(name, make) {
  measure(`parse ${name}`, (n) => { const text = JSON.stringify(make(n)); return () => typeof JSON.parse(text); });
  measure(`stringify ${name}`, (n) => { const value = make(n); return () => JSON.stringify(value).length; });
}

both("records", (n) => list(n / 5, record));
both("numbers", (n) => list(n, (i) => (i % 2 ? scramble(i) : scramble(i) / 7)));
both("text", prose);
both("a table", (n) => Object.fromEntries(list(n, (i) => [word(i), i])));
measure("indented", (n) => { const value = list(n / 5, record); return () => JSON.stringify(value, null, 2).length; });
measure("replacer", (n) => { const value = list(n / 5, record); return () => JSON.stringify(value, (key, item) => item).length; });
measure("reviver", (n) => { const text = JSON.stringify(list(n / 5, record)); return () => JSON.parse(text, (key, item) => item).length; });
measure("many small", (n) => { const values = list(n / 5, record); return () => values.map((value) => JSON.parse(JSON.stringify(value))).length; });
