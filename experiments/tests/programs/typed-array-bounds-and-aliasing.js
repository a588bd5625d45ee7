// Typed arrays ignore stores outside their bounds, and a store through one view shows in all the others.
// @hot
function get(view, i) { return view[i]; }
function put(view, i, v) { view[i] = v; }
function windowSum(view, from, to) {
  var sum = 0;
  for (var i = from; i <= to; i++) sum += view[i];
  return sum;
}
function reload(words, bytes, v) {
  words[0] = 0x01020304;
  var before = words[0];
  bytes[1] = v;
  return before + ":" + words[0];
}
function signOf(floats, words, x) { floats[0] = x; var high = words[1]; floats[0] = 0; return high >>> 31; }
function wide(data, at) { try { return data.getUint16(at); } catch (e) { return e.name; } }
var whole = new Int32Array([1, 2, 3, 4, 5, 6, 7, 8]), middle = whole.subarray(2, 6);
var words = new Int32Array(2), apartBytes = new Uint8Array(8), apartFloats = new Float64Array(1);
var data = new DataView(whole.buffer, 3, 6), warm = 0;
for (var i = 0; i < 30000; i++) {
  put(middle, i & 3, (i & 3) + 30);
  warm += get(middle, i & 3) + windowSum(middle, 0, 3) + wide(data, i % 5);
  warm += reload(words, apartBytes, i).length + signOf(apartFloats, words, -1.5);
}
console.log("warm " + warm);
[4, -1, 1.5, 4294967296, -0, "-0", "2", NaN].forEach(function (index) {
  put(middle, index, 77);
  console.log(typeof index + " " + (Object.is(index, -0) ? "-0" : index) + ": " + get(middle, index) + " in " + whole);
});
console.log([windowSum(middle, 0, 4), windowSum(middle, -1, 2), windowSum(new Int32Array(0), 0, 0)].join(" "));
console.log(wide(data, 4) + " " + wide(data, 5) + " " + wide(data, -1));
console.log(reload(words, new Uint8Array(words.buffer), 255));
console.log(reload(words, new Uint8Array(words.buffer, 2), 255));
var floats = new Float64Array(words.buffer);
console.log(signOf(floats, words, -1.5) + " " + signOf(floats, words, 1.5) + " " + signOf(floats, words, -0));
