// Every way to recurse without end is a RangeError, after which the program goes on.
// @hot
const ways = {
  call: function down(n) { return down(n + 1) + 1; },
  construct: function Down() { new Down(); },
  getter: () => ({ get down() { return this.down + 1; } }).down,
  apply: function down() { return down.apply(null, arguments) + 1; },
  bound: function down() { return down.bind(null)() + 1; },
  callback: function down() { [1].forEach(down); },
  sort: function down() { [1, 2].sort(down); },
  conversion: () => +{ valueOf() { return +this; } },
  generator: () => [...(function* down() { yield* down(); })()],
  proxy() { const proxy = new Proxy({}, { get: () => proxy.x + 1 }); return proxy.x; },
  json: function down() { return JSON.stringify({ toJSON: down }); },
  spread: function down(...rest) { return down(...rest) + 1; },
};
for (const [name, way] of Object.entries(ways)) {
  const caught = [];
  for (let round = 0; round < 2; round++) {
    try {
      way(0);
    } catch (error) {
      caught.push(error instanceof RangeError);
    }
  }
  console.log(name, ...caught);
}
// @deep
