// Shift counts wrap at 32, and an unsigned shift result above int32 stays a large positive number.
// @hot
function probe(label, f, inputs) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += f(i & 4095, i & 7);
  var results = inputs.map(function (pair) { return f(pair[0], pair[1]); });
  var changed = 0;
  for (var j = 0; j < 10000; j++) {
    var k = j % inputs.length;
    if (f(inputs[k][0], inputs[k][1]) !== results[k]) changed++;
  }
  console.log(label + ": warm " + sum + ", " + results.join(" ") + ", changed " + changed);
}
var counts = [[-7, 0], [-7, 32], [-7, 33], [-7, -1], [3, 31], [3, 64.9], [3, NaN]];
var words = [[-1, 1], [-2147483648, 3], [4294967295, 2], [4294967296, 5]];
var store = new Uint32Array(1);
probe("left", function (a, n) { return a << n; }, counts);
probe("right", function (a, n) { return a >> n; }, counts);
probe("unsigned right", function (a, n) { return a >>> n; }, counts);
probe("rotate", function (a, n) { return (a << n) | (a >>> (32 - n)); }, counts);
probe("two shifts by 20", function (a) { return (a << 20) << 20; }, words);
probe("sign extend", function (a) { return (a << 24) >> 24; }, words);
probe("unsigned compare", function (a, b) { return (a >>> 0) > b ? 1 : 0; }, words);
probe("unsigned equals signed", function (a) { return (a >>> 0) === (a | 0) ? 1 : 0; }, words);
probe("unsigned remainder", function (a, b) { return (a >>> 0) % (b + 9); }, words);
probe("unsigned merged with -1", function (a, b) { return b & 1 ? a >>> 0 : -1; }, words);
probe("typed load", function (a, b) { store[0] = a; return store[0] + b; }, words);
probe("leading zeros", function (a) { return Math.clz32(a); }, words);
