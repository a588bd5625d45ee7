// A generator suspended in one tier resumes in another with its locals, temporaries and handlers intact.
// @hot
var closed = 0;
function* tally(start) {
  var total = start, half = 0.5;
  try {
    for (let round = 0; ; round++) {
      try { total = total + (yield total); } catch (e) { yield "caught " + e + " in round " + round; }
      half += 1;
    }
  } finally { closed++; yield "closing " + half; }
}
function* afterCleanup(n) {
  try { yield n; } finally { closed++; }
  yield n + 1;
  return [n, yield n + 2, n * 2];
}
function* delegating(n) { var result = yield* afterCleanup(n); yield result.join("/"); }
function show(step) { return step.value + (step.done ? "!" : ""); }
var startedCold = tally(1), pausedCold = delegating(7);
startedCold.next(); startedCold.next(2); pausedCold.next();
var busy = tally(0), warm = 0;
busy.next();
for (var i = 0; i < 40000; i++) warm += busy.next(i & 3).value;
for (var j = 0; j < 10000; j++) for (var v of delegating(j)) warm += v.length || v;
console.log("warm " + warm + ", closed " + closed);
var startedHot = tally(10);
startedHot.next(); startedHot.next(5);
console.log([busy.next(2147483647), busy.next(0.25), busy.next("s")].map(show).join(" | "));
[startedCold, startedHot].forEach(function (g) {
  console.log([g.next(4), g.throw("x"), g.next(), g.return("end"), g.next(), g.next()].map(show).join(" | "));
});
console.log([pausedCold.next(), pausedCold.next(), pausedCold.next("sent"), pausedCold.next()].map(show).join(" | "));
for (var first of delegating(1)) break;
console.log("closed " + closed);
