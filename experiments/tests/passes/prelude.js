// Runs before each script in loops/ and scalar/.

const ints = (n) => Int32Array.from({ length: n }, (_, i) => i * 7 - 20);
const floats = (n) => Float64Array.from({ length: n }, (_, i) => i * 0.37 - 3);
const bytes = (n) => Uint8ClampedArray.from({ length: n }, (_, i) => (i * 37) & 255);
const doubles = (n) => Array.from({ length: n }, (_, i) => i * 0.37 + 0.01);
const rows = (n, row) => Array.from({ length: n }, () => row(n));

/** Calls `f` until it is optimized, then with each list of odd arguments, and prints all that it returned and changed. */
function check(f, usual, ...odd) {
  const show = (args) => {
    let result;
    try {
      result = Reflect.apply(f, undefined, args);
    } catch (error) {
      result = error.name;
    }
    return JSON.stringify([result, args], (_, value) => (typeof value === "number" ? (Object.is(value, -0) ? "-0" : String(value)) : value));
  };
  for (let call = 0; call < 120; call++) Reflect.apply(f, undefined, usual(call));
  for (const make of [usual, ...odd]) console.log(show(make(1)));
}
