const each = (name, work) => measure(name, (n) => () => { let sum = 0; for (let i = 0; i < n; i++) sum += work(i); return sum; });
const add = (a, b, c = 0) => a + b + c, bound = add.bind(null, 1), pair = [1, 2];
function total() { let sum = 0; for (let i = 0; i < arguments.length; i++) sum += arguments[i]; return sum; }
function mapped(first) { first++; return arguments[0] + arguments.length; }
function forward() { return add.apply(this, arguments); }
function sliced() { return Array.prototype.slice.call(arguments, 1).length; }
const rest = (...all) => add(...all), tag = (strings, value) => strings.length + value;
const depth = (n) => (n ? depth(n - 1) + 1 : 0);

each("recursion", (i) => depth(i & 7));
each("closures", (i) => ((x) => () => x + i)(1)());
each("closures per iteration", () => { let last; for (let j = 0; j < 3; j++) last = () => j; return last(); });
each("call, apply", (i) => add.call(null, i, 1) + add.apply(null, pair));
each("call bound", (i) => bound(i));
each("bind", (i) => add.bind(null, i)(1));
each("arguments", (i) => total(i, 1, 2));
each("mapped arguments", (i) => mapped(i, 1));
each("forward arguments", (i) => forward(i, 1));
each("slice arguments", (i) => sliced(i, 1, 2));
each("rest, spread", (i) => rest(i, 1));
each("Reflect.apply", () => Reflect.apply(add, null, pair));
each("tagged template", (i) => tag`a${i}b`);
each("function properties", (i) => { function f() {} f.id = i; return f.id + f.length + f.name.length; });
each("with", (i) => { with ({ value: i }) return value; });
each("same eval", (i) => (i % 10 ? 0 : eval("i + 1")));
each("same Function", (i) => (i % 10 ? 0 : new Function("x", "return x + 1")(i)));
measure("new code", (n) => {
  const source = list(n / 10, (i) => `function f${i}(a) { return a.length > ${i} ? [a, "${word(i)}"] : { a }; } f${i}("");`).join("\n");
  let serial = 0;
  return () => new Function(`${source} return 1; // ${serial++}`)();
});
