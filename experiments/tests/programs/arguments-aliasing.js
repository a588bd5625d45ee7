// Sloppy parameters alias the arguments that were passed, and nothing else does, inlined or not.
// @hot
function viaObject(a, b) { arguments[1] = 50; return a + ":" + b; }
function viaName(a, b) { b = 60; return arguments[1] + ":" + arguments.length; }
function strict(a, b) { "use strict"; a = 70; arguments[1] = 71; return arguments[0] + ":" + b; }
function withDefault(a, b = 2) { a = 80; return arguments[0] + ":" + b; }
function unlinked(a) { delete arguments[0]; arguments[0] = 90; return a + ":" + arguments[0]; }
function poke(args) { args[0] = "poked"; }
function leaked(a) { var before = a; poke(arguments); return before + ":" + a; }
function captured(a) { var get = () => a; arguments[0] = 95; return String(get()); }
function indexed(i) { return String(arguments[i]); }
function join(a, b, c) { return a + ":" + b + ":" + c; }
function forwarded(a) { a += 1; return join.apply(null, arguments); }
function shortened() { arguments.length = 1; return join.apply(null, arguments); }
var callers = [
  x => viaObject(x, 2), x => viaName(x, 2), x => strict(x, 2), x => withDefault(x), x => unlinked(x),
  x => leaked(x), x => captured(x), x => indexed(x, "p", "q"), x => forwarded(x, 2), x => shortened(x, 2)
];
callers.forEach(function (call, n) {
  var warm = 0;
  for (var i = 0; i < 12000; i++) warm += call(i % 3).length;
  console.log(n + " warm " + warm + ": " + [call(1), call(3), call(-1), call(0.5), call("length")].join(" "));
});
console.log("too few: " + [viaObject(1), viaName(1), leaked(), captured(), forwarded()].join(" "));
console.log("too many: " + [viaObject(1, 2, 3), viaName(1, 2, 3), forwarded(1, 2, 3, 4)].join(" "));
