// A hole reads through the prototype chain, also when the chain gains elements after warm-up.
// @hot
function read(list, i) { return list[i]; }
function has(list, i) { return i in list; }
function write(list, i, v) { list[i] = v; }
function total(list) {
  var sum = 0;
  for (var i = 0; i < list.length; i++) sum += list[i] === undefined ? 1000 : list[i];
  return sum;
}
function visits(list) { var n = 0; list.forEach(function () { n++; }); return n; }
var ints = [1, , 3], doubles = [0.5, , 2.5];
function report() {
  return [ints, doubles].map(function (list) {
    return [String(read(list, 1)), String(read(list, 4)), has(list, 1), total(list), visits(list),
      [...list].join("|"), list.includes(undefined), list.indexOf(70)].join(" ");
  }).join(" ; ");
}
var warm = 0;
for (var i = 0; i < 20000; i++) {
  var list = i & 1 ? ints : doubles;
  warm += total(list) + visits(list) + has(list, i % 3) + (read(list, i % 5) === undefined);
  write([1, , 3], 1, i);
}
var lines = ["warm " + warm, report()], text = "";
Array.prototype[1] = 70;
text += report() + "\n";
delete Array.prototype[1];
Object.prototype[4] = "far";
text += report() + "\n";
delete Object.prototype[4];
var caught = "none", target = [1, , 3];
Object.defineProperty(Array.prototype, 1, { set(v) { caught = v; }, configurable: true });
write(target, 1, "diverted");
delete Array.prototype[1];
Object.setPrototypeOf(doubles, [9, 8, 7, 6, 5]);
console.log(lines.join("\n") + "\n" + text + report());
console.log("setter saw " + caught + ", own " + target.hasOwnProperty(1));
