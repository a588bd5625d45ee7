//! What must hold however long a program runs, under every subset of the tiers.

use gearbox::engine::{INTERPRETER, tier_names, tier_subsets};
use rayon::prelude::*;

use crate::support::Lab;

/// Runs `code` with low thresholds, and gives the folder and the output.
fn run(tiers: &str, options: &str, code: &str) -> (Lab, String) {
    let thresholds =
        tier_names().into_iter().zip([2, 4, 8]).map(|(tier, calls)| format!(" --set {tier}.threshold={calls}"));
    let (lab, thresholds) = (Lab::new(), thresholds.collect::<String>());
    lab.write("a.js", code);
    let printed = lab.gearbox(&format!("run --tiers {tiers} --set concurrent=false{thresholds} {options} a.js"), 0);
    (lab, printed.stdout)
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn no_mapping_is_writable_and_executable() {
    let code = "var factor = 2;
        function hot(i) { return /a+b/.test('aab') ? i * factor : 0; }
        for (let i = 0; i < 3000; i++) {
          hot(i);
          if (i % 1000 === 999) { factor += 0.5; print(read('/proc/self/maps')); }
        }";
    for tiers in tier_subsets() {
        let (_, maps) = run(&tiers, "--set regexp.threshold=1", code);
        let executable =
            || maps.lines().filter(|line| line.split(' ').nth(1).is_some_and(|rights| rights.contains('x')));
        assert!(tiers == INTERPRETER || executable().any(|line| line.contains("gearbox-code")), "{tiers}:\n{maps}");
        assert_eq!(executable().find(|line| line.contains("wx")), None, "{tiers}");
    }
}

#[test]
fn a_function_whose_types_keep_changing_stops_deoptimizing() {
    // Each phase is long enough to be optimized for, and brings shapes, callees and constants never seen before.
    let program = |phases: u32| {
        format!(
            "var constant = 0;
            function Holder() {{}}
            const holder = new Holder(), values = [1, 2 ** 31 - 1, 0.5, -0, 's', null, undefined, true, {{}}, [1]];
            const arrays = [[1], [0.5], [{{}}], [, 1], [], 'text', new Uint8Array(2), new Float32Array(0), {{ 0: 1 }}];
            function changing(v, o, a, f) {{ return [v + v, v * 2, v < 1, o.x, a[0], f(v), constant, holder.k]; }}
            function phase(n) {{
              const o = {{ ['p' + n]: n, x: values[n % 7] }}, f = new Function('v', 'return ' + n);
              constant = Holder.prototype.k = n;
              for (let i = 0; i < 300; i++) changing(values[n % 10], o, arrays[n % 9], f);
            }}
            for (let n = 0; n < {phases}; n++) phase(n);"
        )
    };
    tier_subsets()[1..].par_iter().for_each(|tiers| {
        let [(short, _), (long, installed)] = [100, 300].map(|phases| {
            let stats = crate::stats(&run(tiers, "--stats stats.json", &program(phases)).0);
            let entries =
                |list: &str| stats[list].as_array().unwrap().iter().filter(|entry| entry["function"] == "changing");
            let top = tiers.rsplit(',').next().unwrap();
            assert_eq!(stats["failures"].get(0), None, "{tiers}");
            let installed = entries("compilations").any(|entry| entry["tier"] == top && entry["installed"] == true);
            (entries("deopts").count() + entries("invalidations").count(), installed)
        });
        assert!(installed, "{tiers}: the function never reached the highest tier");
        assert_eq!(short, long, "{tiers}: deoptimizations in 100 phases, and in 300");
    });
}

#[test]
fn what_an_earlier_call_left_in_a_frame_is_collected() {
    let code = "const names = Array.from({ length: 40 }, (_, i) => 'v' + i);
        let objects = names.map(() => ({}));
        const references = objects.map((object) => new WeakRef(object));
        const locals = (value) => `let ${names.map((name, i) => `${name} = ${value(i)}`)};`;
        const litter = new Function('list', `${locals((i) => `list[${i}]`)} return ${names.join(' && ')} && 0;`);
        const hot = new Function('f', 'n', `${locals((i) => `n + ${i}`)} f(); return ${names.join(' + ')};`);
        const idle = [() => {}, () => {}, () => {}, () => {}, () => {}, Math.random, Date.now];
        setTimeout(() => {
          for (let n = 0; n < 21; n++) hot(idle[n % 7], n);
          setTimeout(() => {
            litter(objects);
            objects = null;
            hot(gc, 0);
            print(references.filter((reference) => reference.deref()).length);
          });
        });";
    tier_subsets().par_iter().for_each(|tiers| {
        // The native stack is scanned conservatively, and may keep a few.
        let survivors: u32 = run(tiers, "--set heap.verify=true", code).1.trim().parse().unwrap();
        assert!(survivors < 10, "{tiers}: {survivors} objects survived");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_flat_while_objects_shapes_and_code_are_dropped() {
    // Were a round's objects, shapes or source kept, each would come to more than 10 MB.
    let code = "const padding = ' '.repeat(8000), recent = [];
        function round(n) {
          const o = { list: new Array(1000).fill(n) };
          for (let i = 0; i < 40; i++) o['p' + n + '_' + i] = i;
          const f = new Function('o', `return o.p${n}_1 + o.p${n}_2 * o.p${n}_3 + o.list[${n % 1000}];${padding}`);
          for (let i = 0; i < 12; i++) if (f(o) !== 7 + n) throw new Error('wrong sum');
          recent[n % 50] = [o, f];
        }
        for (let n = 1; n <= 3000; n++) {
          round(n);
          if (n % 1000 === 0) print(/VmHWM:\\s*(\\d+)/.exec(read('/proc/self/status'))[1]);
        }";
    tier_subsets().par_iter().for_each(|tiers| {
        // Frequent collections bring the heap to its steady size early in the run.
        let (_, printed) = run(tiers, "--set stress.gc_every=1000", code);
        let peaks_kb: Vec<u32> = printed.lines().map(|line| line.parse().unwrap()).collect();
        assert!(peaks_kb[2] < peaks_kb[0] + 8000, "{tiers}: peak memory in kB went {peaks_kb:?}");
    });
}

#[test]
fn unused_code_is_freed_and_comes_back_unchanged() {
    let code = "const tag = (strings) => strings;
        function old(i) {
          if (i < 0) return new Error('late');
          return [tag`site`, () => i];
        }
        function* counting() { for (let i = 0; ; i++) yield i; }
        const functions = [old, counting], call = (which, i) => Reflect.apply(functions[which], undefined, [i]);
        const numbers = call(1), error = call(0, -1), [site, closure] = call(0, 7);
        for (let i = 0; i < 50; i++) { call(0, i); Reflect.apply(numbers.next, numbers, []); }
        for (let i = 0; i < 12; i++) gc();
        print(/old .*:3:/.test(error.stack), call(0, 1)[0] === site, closure(), numbers.next().value);";
    for tiers in tier_subsets() {
        let freed = |max_age: u32| {
            let (lab, output) = run(&tiers, &format!("--set code.max_age={max_age} --stats stats.json"), code);
            assert_eq!(output, "true true 7 50\n", "{tiers}");
            let stats: serde_json::Value = serde_json::from_str(&lab.read("stats.json")).unwrap();
            let ageings = stats["ageings"].as_array().unwrap();
            ["bytecode_bytes", "machine_code_bytes"].map(|key| ageings.iter().any(|ageing| ageing[key] != 0))
        };
        assert_eq!(freed(8), [true, tiers != INTERPRETER], "{tiers}");
        assert_eq!(freed(0), [false; 2], "{tiers}");
    }
}
