// Deleting a property invalidates cached slots, uncovers inherited values and changes enumeration order.
// @hot
function make() { return { __proto__: defaults, a: 1, b: 2, c: 3 }; }
var defaults = { b: "inherited" };
function read(o) { return o.a + "," + o.b + "," + o.c + "," + ("c" in o); }
function around(o, key) {
  var before = o.c;
  delete o[key];
  return before + ">" + o.c;
}
function walk(o, doomed) {
  var seen = "";
  for (var key in o) {
    seen += key + "=" + o[key] + " ";
    if (doomed) delete o[doomed];
  }
  return seen;
}
var warm = 0;
for (var i = 0; i < 20000; i++) warm += read(make()).length + around(make(), "absent").length + walk(make()).length;
console.log("warm " + warm);
["a", "b", "c"].forEach(function (key) {
  var o = make();
  var text = around(o, key) + " " + read(o);
  o[key] = "again";
  console.log(key + ": " + text + " then " + read(o) + " order " + Object.keys(o));
});
console.log(walk(make(), "c") + "|");
var churn = make(), present = 0;
for (var j = 0; j < 20000; j++) {
  if (j % 3) churn.c = j; else delete churn.c;
  if (churn.c !== undefined) present++;
}
Object.defineProperty(churn, "c", { configurable: false });
console.log(present + " " + around(churn, "c") + " " + read(churn));
