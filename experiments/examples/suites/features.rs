//! Times each family of builtins and each language feature beside Node, at a small and a 100 times larger size.

use std::path::PathBuf;

use crate::{Args, NODE, in_crate, time};

/// How many times slower than Node a case may be.
const MAX_RATIO: f64 = 3.0;
/// How many times slower one item may be at the large size. Sorting and the processor's caches explain this much;
/// a case that is quadratic gets 100.
const MAX_GROWTH: f64 = 10.0;

/// What `features.js` prints for a case. Each list has the small size first.
struct Case {
    name: String,
    results: Vec<String>,
    ms: Vec<f64>,
}

impl Case {
    fn growth(&self) -> f64 {
        self.ms[1] / self.ms[0] / 100.0
    }
}

fn parse(output: &str) -> Vec<Case> {
    let parse_case = |text: &str| {
        let after = |prefix| text.lines().filter_map(move |line| line.strip_prefix(prefix));
        Case {
            name: text.lines().next().unwrap_or_default().to_owned(),
            results: after("result ").map(str::to_owned).collect(),
            ms: after("ms ").filter_map(|ms| ms.parse().ok()).collect(),
        }
    };
    format!("\n{output}").split("\ncase ").skip(1).map(parse_case).collect()
}

/// Each family's name and script, which the Makefile has joined to the driver.
pub fn programs() -> Result<Vec<crate::Program>, String> {
    let pattern = in_crate("../.suites/features/*.js");
    let paths = glob::glob(&pattern.to_string_lossy()).map_err(|error| error.to_string())?.flatten();
    Ok(paths.map(|path| (path.file_stem().unwrap_or_default().display().to_string(), vec![path])).collect())
}

fn cases(args: &Args, column: &str, files: &[PathBuf]) -> Result<Vec<Case>, String> {
    let mut command = args.command(column);
    if column == NODE {
        command.args(["--no-maglev", "--no-turbofan"]);
    }
    Ok(parse(&time(command.args(files))?.0))
}

/// Prints the table, and lists the cases that are wrong, too slow, or grow too fast.
pub fn run(args: &Args, programs: &[crate::Program]) -> Result<Vec<String>, String> {
    let tiers = args.tiers.last().map_or("baseline", String::as_str);
    let (mut faults, mut logs) = (Vec::new(), Vec::new());
    println!("{:44}{:>27}{:>18}", "", "time over Node's", "growth per item");
    println!("{:44}{:>9}{:>9}{:>9}{:>9}{:>9}", "", "large ms", "small", "large", "gearbox", "Node");
    for (family, files) in programs {
        let both = cases(args, tiers, files).and_then(|ours| Ok((ours, cases(args, NODE, files)?)));
        let (ours, theirs) = both.map_err(|why| format!("{family}: {why}"))?;
        for (ours, theirs) in ours.iter().zip(&theirs) {
            let name = format!("{family}: {}", ours.name);
            let [small, large] = [0, 1].map(|size| ours.ms[size] / theirs.ms[size]);
            let (ms, growth) = (ours.ms[1], ours.growth());
            println!("{name:44}{ms:9.2}{small:9.2}{large:9.2}{growth:9.1}{:9.1}", theirs.growth());
            logs.extend([small.ln(), large.ln()]);
            if ours.results != theirs.results {
                faults.push(format!("{name} gives {:?}, not {:?}", ours.results, theirs.results));
            } else if small.max(large) > MAX_RATIO {
                faults.push(format!("{name} takes {:.1} times as long as in Node", small.max(large)));
            } else if growth > MAX_GROWTH {
                faults.push(format!("{name} takes {growth:.0} times as long per item at the large size"));
            }
        }
    }
    let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
    println!("{} cases take {mean:.2} times as long as in Node (geometric mean)", logs.len() / 2);
    Ok(faults)
}
