const over = (name, make, work) => measure(name, (n) => { const keys = list(n, make); return () => work(keys); });
const filled = (name, work) => measure(name, (n) => {
  const map = new Map(list(n, (i) => [scramble(i), i])), set = new Set(map.values());
  return () => work(map, set);
});
function count(Type, keys) {
  const map = new Type();
  for (const key of keys) map.set(key, (map.get(key) ?? 0) + 1);
  let found = 0;
  for (const key of keys) found += map.has(key);
  return found;
}

over("Map of integers", scramble, (keys) => count(Map, keys));
over("Map of doubles", (i) => i / 7, (keys) => count(Map, keys));
over("Map of strings", word, (keys) => count(Map, keys));
over("Map of fresh strings", scramble, (keys) => count(Map, keys.map((key) => `${key >> 10},${key & 1023}`)));
over("Map of objects", (i) => ({ i }), (keys) => count(Map, keys));
over("WeakMap", (i) => ({ i }), (keys) => count(WeakMap, keys));
over("WeakRef", (i) => ({ i }), (keys) => keys.filter((key) => new WeakRef(key).deref()).length);
over("add, delete", scramble, (keys) => { const set = new Set(); for (const key of keys) set.add(key); for (const key of keys) set.delete(key); return set.size; });
over("evict the oldest", scramble, (keys) => { const map = new Map(); for (const key of keys) if (map.set(key, 1).size > 100) map.delete(map.keys().next().value); return map.size; });
over("many small", scramble, (keys) => keys.reduce((sum, key) => sum + new Map().set(key, 1).size + new Set([key, 1]).size, 0));
over("unique", (i) => i >> 1, (keys) => [...new Set(keys)].length);
over("groupBy", scramble, (keys) => Map.groupBy(keys, (key) => key & 63).size);
filled("for-of", (map, set) => { let sum = 0; for (const [key, value] of map) sum += key - value; for (const value of set) sum += value; return sum; });
filled("forEach", (map) => { let sum = 0; map.forEach((value) => (sum += value)); return sum; });
filled("copy", (map, set) => new Map(map).size + new Set(set).size);
filled("to arrays", (map, set) => [...map.keys()].length + Array.from(set).length + [...map.values()].length);
filled("set algebra", (map, set) => set.union(map).size + set.intersection(set).size + set.isSubsetOf(set));
