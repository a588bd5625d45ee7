const user = { name: "Ada", visits: 0 };
const greet = (someone) => `Hello, ${someone.name}!`;
function yesThroughObjectAndTemplate() { return greet(user); }
check(yesThroughObjectAndTemplate, () => [], () => ((user.name = "Grace"), []));

let changing = 0;
function noVariable(counter) { return counter.visits + changing; }
check(noVariable, (call) => ((changing = call), [{ visits: call }]));

// Every way to change a field must be noticed.
const changes = [
  (o) => (o.x = 2),
  (o, key = "x") => (o[key] = 3),
  (o) => Object.assign(o, { x: 4 }),
  (o) => Object.defineProperty(o, "x", { value: 5 }),
  (o) => Reflect.set({}, "x", 6, o),
  (o) => ((o.y = 0), (o.x = 7), delete o.y),
  (o) => delete o.x,
];
changes.forEach((change, i) => {
  const object = { [`own${i}`]: 0, x: 1 };
  check(new Function("object", "return () => object.x")(object), () => [], () => (change(object), []));
});
