const people = [
  { first: "a", last: "b", age: 1 },
  { first: "a", last: "b", job: 1 },
  { first: "a", last: "b", town: 1 },
  { first: "a", last: "b", pet: 1 },
  { first: "a", last: "b", car: 1 },
];
function nameOf(person) {
  return person.first.length;
}
function add(a, b) {
  return a + b;
}
function priceOf(item) {
  return item.price; // </script><b>x</b>
}
function sum(list) {
  let total = 0;
  for (let i = 0; i <= list.length; i++) total += list[i] | 0;
  return total;
}
let total = 0, list = [1, 2, 3];
for (let i = 0; i < 200000; i++) {
  total = add(nameOf(people[i % 5]), i < 150000 ? 1 : "late");
  priceOf(i < 100000 ? { id: i, price: 2 } : { price: 2, id: i });
  sum(list);
}
print(total);
