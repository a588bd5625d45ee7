// Plain objects with integer keys have no length, and literals with thousands of fields keep every one.
// @hot
function sizeOf(o) { return typeof o.length === "number" ? o.length : -1; }
var warm = 0;
for (var i = 0; i < 30000; i++) warm += sizeOf([i, i, i]);
var numbered = { 0: "x", 2: "y", 5: "z" }, lengths = 0;
for (var j = 0; j < 30000; j++) lengths += sizeOf(j & 1 ? numbered : [j]);
console.log(warm + " " + lengths + " " + sizeOf(numbered) + " " + sizeOf(Object.create([1, 2])));
function store(o, key, v) { o[key] = v; }
var table = {};
for (var k = 0; k < 20000; k++) store(table, k & 3, k);
["b", -1, 1.5, "01", 1000000, -0, 7].forEach(function (key) { store(table, key, "new"); });
console.log(JSON.stringify(table) + " " + sizeOf(table));
var fields = [];
for (var f = 0; f < 9000; f++) fields.push("f" + f + ":" + (f % 1000 === 999 ? "seed" : f));
var build = Function("seed", "return {" + fields.join(",") + "};");
function ends(o) { return o.f0 + o.f255 + o.f256 + o.f4999 + o.f8998 + o.f8999; }
var sum = 0;
for (var round = 0; round < 20; round++) {
  var wide = build(round);
  for (var n = 0; n < 1500; n++) sum += ends(wide);
}
wide.f8998 = 0.5;
console.log(sum + " " + ends(wide) + " " + ends(build("s")) + " " + Object.keys(wide).length);
