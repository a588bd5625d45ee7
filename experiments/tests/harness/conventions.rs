//! The three conventions for workloads, which must hold on every engine.

use crate::support::Lab;
use serde_json::json;

const CLASS: &str = "\u{feff}class Benchmark {\r
  constructor() { this.log = []; }\r
  init() { this.log.push('init'); }\r
  prepareForNextIteration() { this.log.push('prepare'); }\r
  runIteration(index) { this.log.push(index); return twice(index >> 1); }\r
  validate(iterations) { print(this.log.join(' '), iterations); }\r
}\r\n";

const SUITE: &str = "var log = [];
function logger(text) { return function () { log.push(text); }; }
new BenchmarkSuite('Suite', [1], [
  new Benchmark('A', true, false, 9, logger('a'), logger('<'), logger('>')),
  new Benchmark('B', true, false, 9, logger('b'), null, function () { print(log.join('')); })
]);";

/// Runs one workload of each convention under the config's `variants`, into the folder `out`.
pub fn check(lab: &Lab, variants: &str) {
    lab.write("w/library.js", "function twice(n) { return 2 * n; }");
    lab.write("w/class.js", CLASS);
    lab.write("w/suite.js", SUITE);
    lab.write("w/script.js", "load('library.js'); print(twice(21), read('library.js').length);");
    let workloads = "workloads = [{ files = ['w/library.js', 'w/class.js'] }, 'w/suite.js', 'w/script.js']";
    lab.write("e.toml", &format!("{workloads}\nprocesses = 1\niterations = 3\n{variants}"));
    lab.gearbox("experiment e.toml --out out", 0);
    for run in lab.runs("out") {
        let parts = run["parts"].as_array().unwrap().iter();
        let parts: Vec<_> =
            parts.map(|p| json!([p["name"], p["iterations_ns"].as_array().unwrap().len(), p["results"]])).collect();
        let expected = match run["workload"].as_str().unwrap() {
            "class" => json!(["init prepare 0 prepare 1 prepare 2 3\n", [["", 3, [[0, "0"], [2, "2"]]]]]),
            "suite" => json!(["<aaa>bbb\n", [["A", 3, []], ["B", 3, []]]]),
            _ => json!(["42 35\n", [["", 1, []]]]),
        };
        assert_eq!(
            (&run["convention"], json!([run["output"], parts])),
            (&run["workload"], expected),
            "{}",
            run["variant"]
        );
    }
}
