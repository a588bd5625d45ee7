// Runs after an Octane program's files. The program throws if one of its own checks fails.
(function () {
  // box2d checks nothing itself, so where its bodies end up is printed, to be compared across tiers.
  var worlds = [];
  if (typeof MakeNewWorld === "function") {
    var makeWorld = MakeNewWorld;
    MakeNewWorld = function () {
      worlds.push(makeWorld());
      return worlds[worlds.length - 1];
    };
  }

  BenchmarkSuite.ResetRNG();
  BenchmarkSuite.suites[0].benchmarks.forEach(function (benchmark) {
    benchmark.Setup();
    // A tenth of Octane's own count reaches every check: the latest is at the 15th frame of navier-stokes.
    for (var i = 0; i < benchmark.deterministicIterations / 10; i++) benchmark.run();
    benchmark.TearDown();
    print(benchmark.name + " passed");
  });

  worlds.forEach(function (world) {
    for (var body = world.GetBodyList(); body; body = body.GetNext()) {
      print(body.GetPosition().x, body.GetPosition().y, body.GetAngle());
    }
  });
})();
