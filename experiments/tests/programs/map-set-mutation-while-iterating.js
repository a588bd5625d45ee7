// Live iterators see additions, skip deletions and survive clearing and rehashing; keys compare by value.
// @hot
function walkMap(change) {
  var map = new Map([[1, "a"], [2, "b"], [3, "c"], [4, "d"]]), seen = "";
  for (var [key, value] of map) { seen += key + value; if (key === 2 && value === "b") change(map); }
  return seen + "/" + map.size;
}
function walkSet(change) {
  var set = new Set([1, 2, 3, 4]), seen = "", changed = false;
  set.forEach(function (key) { seen += key; if (key === 2 && !changed) { changed = true; change(set); } });
  return seen + "/" + set.size;
}
function put(c, key) { if (c instanceof Map) c.set(key, "n"); else c.add(key); }
function nothing() {}
var changes = {
  deleteCurrent(c) { c.delete(2); },
  deleteEarlierAndNext(c) { c.delete(1); c.delete(3); },
  reinsert(c) { c.delete(2); put(c, 2); put(c, 4); },
  clearAndRefill(c) { c.clear(); put(c, 9); },
  growThenShrink(c) { for (var k = 10; k < 500; k++) put(c, k); c.delete(1); for (k = 10; k < 499; k++) c.delete(k); }
};
var warm = 0;
for (var i = 0; i < 10000; i++) warm += walkMap(nothing).length + walkSet(nothing).length;
console.log("warm " + warm);
for (var label in changes) console.log(label + " " + walkMap(changes[label]) + " " + walkSet(changes[label]));
var queue = new Set([0]), visited = 0;
for (var item of queue) { queue.delete(item); visited++; if (item < 30000) queue.add(item + 1); }
var finished = queue.values();
finished.next();
queue.add(1);
console.log("queue " + visited + ", finished stays finished " + finished.next().done);
function around(map, other, key) { var before = map.get(key); other.delete(key); return before + ">" + map.has(key); }
var keys = new Map([[0, "zero"], [1, "one"], [NaN, "nan"], ["ab", "text"], [2 ** 70, "large"], [5n, "big"]]);
var spare = new Map();
for (var j = 0; j < 20000; j++) around(keys, spare, j & 1);
var computed = [0.5 + 0.5, -0, Infinity - Infinity, ["a", "b"].join(""), 2 ** 35 * 2 ** 35, 2n + 3n, "1"];
console.log(computed.map(k => around(keys, keys, k)).join(" "));
