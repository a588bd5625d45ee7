// Reads the price of two items in turn, which are made as FORM says.
class Item {
  constructor({ id, price }) {
    this.id = id;
    this.price = price;
  }
}

const same = [{ id: 1, price: 10 }, { id: 2, price: 20 }];
const mixed = [{ id: 1, price: 10 }, { price: 20, id: 2 }];
const items = { "same order": same, "mixed order": mixed, constructor: mixed.map((item) => new Item(item)) }[FORM];

function priceOf(item) {
  return item.price;
}

class Benchmark {
  runIteration() {
    let total = 0;
    for (let i = 0; i < 40000; i++) total += priceOf(items[(i >> 2) & 1]);
    return total;
  }
}
