var hash = 0;
const real = new Float64Array(1), halves = new Int32Array(real.buffer), { imul } = Math, { isArray } = Array;
function see(value) {
  if (typeof value !== "number") return seeOther(value, 1);
  real[0] = value;
  hash = imul(hash ^ (value === value ? halves[0] + imul(halves[1], 40503) : 7), 16777619) + (hash >>> 15) + 1 | 0;
}
function seeOther(value, depth) {
  if (typeof value === "number") return see(value);
  if (typeof value === "function") return see(0.1);
  if (typeof value !== "object" || value === null || value instanceof Error) {
    const text = String(value);
    see(text.length + (typeof value).length / 16 + (typeof value === "string") / 64);
    for (let i = 0; i < text.length && i < 24; i++) hash = imul(hash, 31) + text.charCodeAt(i) | 0;
  } else if (depth < 0) {
    see(0.2);
  } else if (isArray(value) || ArrayBuffer.isView(value)) {
    see(value.length);
    for (let i = 0; i < value.length && i < 100; i++) i in value ? seeOther(value[i], depth - 1) : see(0.3);
  } else {
    for (const key of Object.keys(value)) see(key.charCodeAt(0)), seeOther(value[key], depth - 1);
  }
}
function report() { print(round, hash); }
