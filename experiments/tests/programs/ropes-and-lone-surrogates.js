// Concatenated strings act like flat ones across widths, and surrogate halves pair up only by position.
// @hot
function units(s) {
  var out = [];
  for (var i = 0; i < s.length; i++) out.push(s.charCodeAt(i).toString(16));
  return out.join(".");
}
function glue(a, b) { return a + b; }
var PAD = "0123456789abcdefghijklmnopqrstuv";
function inspect(a, b) {
  var s = glue(PAD + a, b + PAD), at = PAD.length;
  return [s.length, s.codePointAt(at).toString(16), units(s.slice(at, at + 2)), s.indexOf(b, at),
    s === [PAD, a, b, PAD].join(""), s < PAD + "\uff00"].join(" ");
}
var warm = 0;
for (var i = 0; i < 12000; i++) warm += inspect("x", i & 1 ? "y" : "z").length;
console.log("warm " + warm);
[["\xe9", "\xff"], ["x", "\u0100"], ["\ud83c", "\udf0d"], ["\udf0d", "\ud83c"],
  ["\ud83c", "x"], ["\uffff", "\0"]].forEach(function ([a, b]) {
  var s = glue(a, b);
  console.log(inspect(a, b) + " points " + [...s].length + " json " + JSON.stringify(s).length +
    " match " + /^.$/su.test(s));
});
var appended = "", prepended = "", earlier;
for (var j = 0; j < 30000; j++) {
  var piece = j === 29000 ? "\udc00" : String.fromCharCode(97 + j % 26);
  if (j === 20000) earlier = appended;
  appended += piece;
  prepended = piece + prepended;
}
var branch = earlier + "!";
console.log([appended.length, units(appended.slice(28999, 29002)), units(branch.slice(-2)), units(appended[20000]),
  prepended.split("").reverse().join("") === appended].join(" "));
var narrowed = ("\u4e00" + PAD + "key").slice(1), table = { [PAD + "key"]: "object" };
console.log(table[narrowed] + " " + new Map([[glue(PAD, "key"), "map"]]).get(narrowed));
