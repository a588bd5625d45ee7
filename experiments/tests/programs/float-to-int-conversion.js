// Doubles convert to integers modulo a power of two, never by saturation, except in clamped arrays.
// @hot
var hard = [2147483648, -2147483649, 4294967301.75, 9007199254740991, 2 ** 63, 2 ** 63 + 2048,
  -(2 ** 64) - 4096, 2 ** 83 + 2 ** 31, 1e300, Infinity, NaN, -0.75, 0.5, 1.5, 2.5, 254.5, 255.5];
function probe(label, f) {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += f((i & 127) + 0.25);
  var results = hard.map(function (x) { return f(x); });
  var changed = 0;
  for (var j = 0; j < 10000; j++) {
    var k = j % hard.length;
    if (!Object.is(f(hard[k]), results[k])) changed++;
  }
  console.log(label + ": warm " + sum + ", " + results.join(" ") + ", changed " + changed);
}
var i8 = new Int8Array(1), u16 = new Uint16Array(1), i32 = new Int32Array(1);
var clamped = new Uint8ClampedArray(1), f32 = new Float32Array(1);
probe("or zero", function (x) { return x | 0; });
probe("double not", function (x) { return ~~x; });
probe("unsigned", function (x) { return x >>> 0; });
probe("add before truncating", function (x) { return (x + 0.75) | 0; });
probe("int8", function (x) { i8[0] = x; return i8[0]; });
probe("uint16", function (x) { u16[0] = x; return u16[0]; });
probe("int32", function (x) { i32[0] = x; return i32[0]; });
probe("clamped", function (x) { clamped[0] = x; return clamped[0]; });
probe("float32", function (x) { f32[0] = x; return f32[0]; });
probe("char code", function (x) { return String.fromCharCode(x).charCodeAt(0); });
