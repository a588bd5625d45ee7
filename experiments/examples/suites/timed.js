
// Appended to a workload, this makes a script that any shell can run. It prints the steady time of one iteration.
{
  const benchmark = new Benchmark();
  const timeFor = (windowMs) => {
    const start = Date.now();
    let runs = 0;
    while (Date.now() - start < windowMs) benchmark.runIteration(runs++);
    return (Date.now() - start) / runs;
  };
  timeFor(500);
  (typeof print === "function" ? print : console.log)(`ms ${timeFor(500)}`);
}
