// Entering compiled code in the middle of an inner loop keeps all outer state, whatever types it has by then.
// @hot
function grid(start) {
  var total = start, label = "", fraction = 0.25, onlyAtEnd = start * 3, late;
  planes: for (var a = 0; a < 5; a++) {
    for (var b = 0; b < 6; b++) {
      for (var c = 0; c < 3000; c++) {
        total += c & 3;
        if (a === 2 && b === 1 && c === 2500) { total += 0.5; continue planes; }
        if (a === 4 && b === 3 && c === 17) break planes;
      }
      fraction += b;
    }
    label += a;
    if (a === 1) { total += 2147483647; late = "set"; }
  }
  return [total, label, fraction, onlyAtEnd, late, a, b, c].join(" ");
}
function insideIterators(table) {
  var text = "";
  for (var key in table) {
    for (var step of table[key]) {
      try {
        var acc = 0, i = 0;
        do { acc += step; } while (++i < 15000);
      } finally { text += key + (acc.length || acc) + " "; }
    }
  }
  return text + "done";
}
function reentered(depth) {
  var sum = depth;
  for (var i = 0; i < 15000; i++) { if (i === 12000 && depth > 0) sum += reentered(depth - 1) / 4; sum += i & 1; }
  return sum;
}
console.log(grid(1));
console.log(grid(-0.5));
console.log(insideIterators({ p: [1, 2], q: [0.5, 200000], r: ["z", 3] }));
console.log(String(reentered(3)));
