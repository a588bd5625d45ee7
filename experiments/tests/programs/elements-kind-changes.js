// Arrays keep their contents while moving between integer, double, generic and sparse storage.
// @hot
function show(list) {
  return Array.from(list, function (v) { return Object.is(v, -0) ? "-0" : typeof v + ":" + v; }).join(" ");
}
function storeThenRead(reader, writer, v) {
  var before = reader[0];
  writer[1] = v;
  return before + reader[2];
}
function literal() { return [10, 20, 30]; }
function slide(list, v) {
  var head = list.shift();
  list[list.length] = v;
  return head;
}
var warm = 0;
for (var i = 0; i < 30000; i++) warm += storeThenRead(literal(), literal(), i) + slide(literal(), i);
console.log("warm " + warm);
[0.5, -0, NaN, 3000000000, "text", undefined].forEach(function (v) {
  var same = literal();
  var sum = storeThenRead(same, same, v);
  slide(same, 7);
  console.log(sum + " [" + show(same) + "] fresh [" + show(literal()) + "]");
});
var limbs = [0, 5000000000, 6000000000], drained = 0;
for (var j = 0; j < 20000; j++) drained += slide(limbs, j & 1 ? j : j + 4000000000);
limbs.unshift(1);
console.log("drained " + drained + " [" + show(limbs) + "]");
var sparse = [1.5, 2.5, 3.5];
sparse[500000] = 4;
console.log(storeThenRead(sparse, sparse, 9) + " " + sparse.length + " " + Object.keys(sparse));
sparse.length = 3;
console.log(show(sparse));
