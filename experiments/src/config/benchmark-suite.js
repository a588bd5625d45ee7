// The two constructors that a program in Octane's style calls, for when no base.js lies beside it.

function Benchmark(name, warmsUp, isDeterministic, iterations, run, setUp, tearDown) {
  this.name = name;
  this.run = run;
  this.Setup = setUp;
  this.TearDown = tearDown;
}

function BenchmarkSuite(name, referenceTimes, benchmarks) {
  this.benchmarks = benchmarks;
  BenchmarkSuite.suites.push(this);
}

BenchmarkSuite.suites = [];

BenchmarkSuite.ResetRNG = function () {
  var state = 1;
  Math.random = function () {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
};
