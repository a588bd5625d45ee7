// Spends nearly all its time in `stir`, and leaves three points alive.
class Point { constructor(x) { this.x = x; this.label = "größe"; } }
var points = [new Point(1), new Point(2), new Point(3)];
function stir(x) { for (let i = 0; i < 300; i++) x = (x << 5) ^ (x >> 3) ^ i; return x; }
function outer(x) { return stir(x) ^ 1; }
for (var i = 0, x = 1; i < 200000; i++) x = outer(i < 199000 ? x : 0.5);
gc();
