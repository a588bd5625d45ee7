// Fresh objects held only by long-lived ones survive collections, whichever kind of store put them there.
// @hot
var SLOTS = 64;
function young(n) { return { id: n, tag: "t" + n, parts: [n + 0.5] }; }
function intact(o, n) { return o.id === n && o.tag === "t" + n && o.parts[0] === n + 0.5; }
function cell() { var held = 0; return { put(v) { held = v; }, take() { return held; } }; }
function* keeper() { var held; for (;;) { var given = yield held; if (given) held = given; } }
class Vault { #held = 0; put(v) { this.#held = v; } take() { return this.#held; } }
var owners = [], elements = new Array(SLOTS).fill(0), map = new Map(), weak = new WeakMap();
for (var s = 0; s < SLOTS; s++) {
  owners.push({ field: 0, cell: cell(), vault: new Vault(), keeper: keeper(), copied: [0] });
  owners[s].keeper.next();
}
var garbage;
function churn(count) { for (var i = 0; i < count; i++) garbage = [i, { i: i }, i, i, i, i, i, i]; }
function store(slot, n) {
  var o = owners[slot];
  o.field = young(n);
  elements[slot] = young(n + 1);
  o.cell.put(young(n + 2));
  o.vault.put(young(n + 3));
  map.set(slot, young(n + 4));
  weak.set(o, young(n + 5));
  o.keeper.next(young(n + 6));
  o.copied.splice(0, 1, young(n + 7));
}
function check(slot, n) {
  var o = owners[slot];
  return [o.field, elements[slot], o.cell.take(), o.vault.take(), map.get(slot), weak.get(o),
    o.keeper.next().value, o.copied[0]].filter(function (held, k) { return intact(held, n + k); }).length;
}
churn(60000);
var good = 0;
for (var round = 0; round < 40; round++) {
  for (var a = 0; a < SLOTS; a++) store(a, round * 1000 + a * 8);
  churn(round % 10 === 9 ? 40000 : 500);
  for (var b = 0; b < SLOTS; b++) good += check(b, round * 1000 + b * 8);
}
console.log("intact " + good + " of " + 40 * SLOTS * 8);
function agedWhileBuilding(n, wait) {
  var parent = { child: null };
  churn(wait);
  parent.child = young(n);
  churn(wait);
  return parent;
}
var built = 0;
for (var r = 0; r < 10000; r++) built += intact(agedWhileBuilding(r, r === 9990 ? 40000 : 1).child, r);
console.log("built " + built);
