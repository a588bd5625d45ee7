//! The limits in docs/limits.md: what lies within one works, and what lies beyond gets an error.

use crate::support::{Lab, assert_has};
use crate::{run_code, stats};

/// Evaluates each expression in one process, and checks that what it gives or throws ends as `wanted`.
#[track_caller]
fn check_all(expressions: &[&str], wanted: &str) {
    let attempt = |code: &&str| format!("try {{ print({code}); }} catch (error) {{ print(error); }}\n");
    let prelude = "const nest = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);
        function wrap(value, depth, around) { while (depth--) value = around(value); return value; }\n";
    let printed = run_code(&(prelude.to_owned() + &expressions.iter().map(attempt).collect::<String>()), 0).stdout;
    assert_eq!(printed.lines().count(), expressions.len());
    for (code, line) in expressions.iter().zip(printed.lines()) {
        assert!(line.ends_with(wanted), "{code} gave {line:.300}");
    }
}

#[test]
fn a_file_of_nested_brackets_is_a_syntax_error() {
    for (open, close) in [("[", "]"), ("(", ")"), ("{", "}")] {
        let report = run_code(&(open.repeat(100_000) + &close.repeat(100_000)), 1).stderr;
        assert_has(&report, "Uncaught SyntaxError: The code is nested too deeply");
    }
}

#[test]
fn every_kind_of_nesting_in_source_is_bounded() {
    check_all(
        &[
            "eval(nest('x={a:', 1, '}', 1e5))",
            "eval(nest('`${', 1, '}`', 1e5))",
            "eval(nest('a=>', 1, '', 1e6))",
            "eval(nest('a=>', 1, '', 2e4))",
            "eval(nest('!', 1, '', 1e6))",
            "eval(nest('new ', 'Object', '', 1e6))",
            "eval(nest('if(0);else ', 1, '', 2e5))",
            "eval('x=' + nest('class extends ', 'Object', '{}', 1e5))",
            "eval('/' + nest('(?:', '', ')', 1e6) + '/')",
            "eval('/' + nest('[', '', ']', 1e6) + '/v')",
            "eval('x={}/' + nest('[', '', ']', 1e6) + '/1')",
            "eval('<!-- `\\n' + nest('[', '', ']', 1e6))",
            "eval('//\\u2028' + nest('[', '', ']', 1e6))",
            "RegExp(nest('(?=', 'a', ')', 5e4))",
            "RegExp(nest('(', 'a', ')', 251))",
        ],
        "nested too deeply",
    );
}

#[test]
fn deep_and_long_code_within_the_limits_runs() {
    check_all(
        &[
            "eval(nest('(', 7, ')', 1000))",
            "eval(nest('[', 7, ']', 3000))",
            "eval(nest('if(0);else ', 7, '', 2e4))",
            "eval('var zero = 0; 7' + '+zero'.repeat(2e5))",
            "eval('null' + '?.[0]'.repeat(2e5) + '??7')",
            "eval(`switch (1) { ${'case \"a\":'.repeat(2e5)} default: 7 }`)",
            "RegExp(nest('(?=', '7', ')', 250) + '.').exec('7')",
            "RegExp('a|'.repeat(5e4) + '7').exec('7')",
            "JSON.stringify(JSON.parse(nest('[', 7, ']', 3000)))[3000]",
            "(function down(n) { return n ? down(n - 1) : 7; })(10000)",
        ],
        "7",
    );
}

#[test]
fn recursion_through_the_engine_is_a_range_error() {
    check_all(
        &[
            "JSON.parse(nest('[', '', ']', 1e6))",
            "JSON.stringify(globalThis.deep = wrap([], 2e5, (inner) => [inner]))",
            "String(deep)",
            "deep.flat(Infinity)",
            "structuredClone(deep)",
            "wrap({}, 2e5, (inner) => new Proxy(inner, {})).x",
            "wrap(print, 1e5, (inner) => new Proxy(inner, {}))()",
            "wrap(print, 1e5, (inner) => inner.bind())()",
            "wrap([1].values(), 1e5, (inner) => inner.map(Number)).next()",
            "({ get x() { return this.x; } }).x",
            "({ toString() { return `${this}`; } })",
            "(function f() { [2, 1].sort(f); })()",
            "(function f() { 'a'.replace(/a/, f); })()",
            "(function f() { eval('f()'); })()",
            "(function* g() { yield* g(); })().next()",
            "Math.max.apply(null, { length: 2 ** 31 })",
        ],
        "RangeError: Maximum call stack size exceeded",
    );
}

#[test]
fn lengths_are_bounded() {
    let strings = ["'a'.repeat(2 ** 29)", "''.padEnd(2 ** 31)", "wrap('a', 30, (s) => s + s)", "Array(2 ** 31).join()"];
    check_all(&strings, "RangeError: Invalid string length");
    check_all(&["Array(2 ** 32)", "[].length = -1", "Array(2 ** 32 - 1).push(1)"], "RangeError: Invalid array length");
    check_all(
        &["Array(2 ** 28).toSorted()", "Array(2 ** 28).with(0, 1)", "'a'.repeat(2 ** 27 + 1).split('')"],
        "RangeError: Invalid array length",
    );
    check_all(&["new ArrayBuffer(2 ** 31)", "new Float64Array(2 ** 28)"], "RangeError: Array buffer allocation failed");
    check_all(&["2n ** 2n ** 40n", "1n << 2n ** 31n"], "RangeError: Maximum BigInt size exceeded");
    check_all(&["RegExp('a|'.repeat(3e5))"], "Regular expression too large");
}

#[test]
fn whatever_grows_without_end_meets_the_heap_limit() {
    let lab = Lab::new();
    let prelude = "const list = [], table = {}, map = new Map(), stack = new DisposableStack(), f = () => {};
        const registry = new FinalizationRegistry(f), pending = new Promise(f);";
    for step in [
        "list.push({})",
        "list.push(1n << 9999n)",
        "list.push(new ArrayBuffer(9999))",
        "list.push(Function(`${i} // ${'x'.repeat(9999)}`))",
        "list.fill(0, 0, (list.length = 2 ** 31))",
        "table['k' + i] = i",
        "map.set(i, i)",
        "pending.then(f)",
        "queueMicrotask(f)",
        "setTimeout(f)",
        "stack.defer(f)",
        "registry.register(f, i)",
    ] {
        // The loop ends, so that a limit that is missed fails the test and not the machine.
        lab.write("a.js", &format!("{prelude} for (let i = 0; i < 4e6; i++) {step};"));
        let report = lab.gearbox("run --set heap.max_mb=8 a.js", 1).stderr;
        assert_eq!(report, "out of memory: the heap needs more than heap.max_mb = 8\n", "{step}");
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn with_code_memory_full_the_program_goes_on_in_the_interpreter() {
    let lab = Lab::new();
    lab.write(
        "a.js",
        "const all = Array.from({ length: 600 }, (_, i) => Function('o', `let s = ${i}; ${'s += o.x;'.repeat(100)} return s`));
        let sum = 0;
        for (let round = 0; round < 3; round++) for (const f of all) sum += f({ x: 1 });
        print(sum);",
    );
    let installed = |megabytes: u32| {
        let options = format!("--tiers baseline --set baseline.threshold=0 --set code.max_mb={megabytes}");
        assert_eq!(lab.gearbox(&format!("run {options} --stats stats.json a.js"), 0).stdout, "719100\n");
        stats(&lab)["compilations"].as_array().unwrap().iter().filter(|entry| entry["installed"] == true).count()
    };
    assert!(installed(1) < 600 && installed(256) > 600);
}

/// TypeScript's enums of flags are such objects.
#[test]
fn elements_at_powers_of_two_take_little_memory() {
    let lab = Lab::new();
    lab.write("a.js", "for (const names of [{}, []]) { for (let bit = 0; bit < 31; bit++) names[1 << bit] = bit; print(names[1 << 20]); }");
    assert_eq!(lab.gearbox("run --set heap.max_mb=8 a.js", 0).stdout, "20\n20\n");
}
