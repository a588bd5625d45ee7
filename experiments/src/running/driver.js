// Loaded before a workload. The function that it returns is called after the workload's files, finds out which
// convention they follow, times them, and prints lines that protocol.rs reads.
// It is ES5, so that any shell can run it, and takes what it needs before the workload can replace it.
function gearboxDriver(mostIterations, leastIterations, budgetMs) {
  var write = typeof print === "function" ? print : console.log.bind(console);
  var clock = typeof performance === "object" ? performance : Date;
  var now = clock.now.bind(clock);
  // JavaScriptCore blurs performance.now.
  if (typeof preciseTime === "function") {
    var origin = preciseTime();
    now = function () { return (preciseTime() - origin) * 1000; };
  }
  var round = Math.round;
  var began = now();

  // The line break ends a line that the workload may have left open.
  function say(line) { write("\n@gearbox " + line); }
  function ns(ms) { return round(ms * 1e6); }
  function oneLine(value) { return String(value).split("\n").join("\\n"); }

  function isPromise(value) { return typeof value === "object" && value !== null && typeof value.then === "function"; }
  function whenSettled(value, next) {
    if (!isPromise(value)) return next(value);
    value.then(next).then(null, function (error) { say("threw " + oneLine(error)); });
  }

  function report(name, start, end, times, results) {
    say("part " + ns(start) + " " + ns(end) + " " + oneLine(name));
    for (var i = 0; i < times.length; i += 1000) say("times " + times.slice(i, i + 1000).map(ns).join(" "));
    for (var j = 0; j < results.length; j += 2) say("result " + results[j] + " " + oneLine(results[j + 1]));
  }

  function measure(name, benchmark, run, ms, next) {
    var times = [], results = [], previous, start, first = now(), end = first;
    function record(value) {
      end = now();
      if (typeof value === "object" || typeof value === "function") value = undefined;
      if (value !== previous) results.push(times.length, (previous = value));
      times.push(end - start);
    }
    function resume(value) {
      record(value);
      iterate();
    }
    function iterate() {
      while (times.length < mostIterations && (times.length < leastIterations || end - first < ms)) {
        if (benchmark.prepareForNextIteration) benchmark.prepareForNextIteration();
        start = now();
        var value = run === "run" ? benchmark.run() : benchmark.runIteration(times.length);
        if (isPromise(value)) return whenSettled(value, resume);
        record(value);
      }
      report(name, first, end, times, results);
      next(times.length);
    }
    iterate();
  }

  function runClass(Benchmark) {
    var benchmark = new Benchmark(mostIterations);
    whenSettled(benchmark.init && benchmark.init(), function () {
      measure("", benchmark, "runIteration", budgetMs, function (iterations) {
        whenSettled(benchmark.validate && benchmark.validate(iterations), function () { finish("class"); });
      });
    });
  }

  function runSuites(BenchmarkSuite) {
    var benchmarks = [];
    BenchmarkSuite.suites.forEach(function (suite) { benchmarks = benchmarks.concat(suite.benchmarks); });
    if (BenchmarkSuite.ResetRNG) BenchmarkSuite.ResetRNG();
    (function runFrom(index) {
      var benchmark = benchmarks[index];
      if (!benchmark) return finish("suite");
      if (benchmark.Setup) benchmark.Setup();
      measure(benchmark.name, benchmark, "run", budgetMs / benchmarks.length, function () {
        if (benchmark.TearDown) benchmark.TearDown();
        runFrom(index + 1);
      });
    })(0);
  }

  function finish(convention) { say("done " + ns(began) + " " + convention); }

  return function (Benchmark, BenchmarkSuite) {
    var end = now();
    if (Benchmark && Benchmark.prototype && Benchmark.prototype.runIteration) return runClass(Benchmark);
    if (BenchmarkSuite && BenchmarkSuite.suites && BenchmarkSuite.suites.length) return runSuites(BenchmarkSuite);
    report("", began, end, [end - began], []);
    finish("script");
  };
}
