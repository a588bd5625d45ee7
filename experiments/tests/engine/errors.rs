//! What a failing program prints, and its exit status.

use crate::run_code;
use crate::support::{Lab, assert_has};

#[test]
fn a_syntax_error_shows_its_place_and_nothing_runs() {
    let printed = run_code("print(1);\nlet x = 1 +* 2;\n", 1);
    assert_eq!(printed.stdout, "");
    assert_eq!(printed.stderr, "a.js:2:12\nlet x = 1 +* 2;\n           ^\nUncaught SyntaxError: Unexpected token\n");
}

#[test]
fn an_uncaught_error_shows_its_place_and_stack_however_the_file_was_saved() {
    let code = "function fail(x) {\n  return x.size;\n}\nprint('before');\nfail(null);\n";
    for text in [code.to_owned(), format!("\u{feff}{}", code.replace('\n', "\r\n"))] {
        let printed = run_code(&text, 1);
        assert_eq!(printed.stdout, "before\n");
        let message = "Uncaught TypeError: Cannot read properties of null (reading 'size')";
        let stack = "    at fail (a.js:2:12)\n    at a.js:5:1";
        assert_eq!(printed.stderr, format!("a.js:2:12\n  return x.size;\n           ^\n{message}\n{stack}\n"));
    }
}

#[test]
fn any_thrown_value_has_a_stack() {
    for (value, shown) in [
        ("42", "42"),
        ("'text'", "'text'"),
        ("null", "null"),
        ("{ code: 7 }", "{ code: 7 }"),
        ("Symbol('s')", "Symbol(s)"),
    ] {
        let report = format!("a.js:2:1\nthrow {value};\n^\nUncaught {shown}\n    at f (a.js:2:1)\n    at a.js:4:1\n");
        assert_eq!(run_code(&format!("function f() {{\nthrow {value};\n}}\nf();"), 1).stderr, report);
    }
}

#[test]
fn an_error_that_cannot_be_printed_is_still_reported() {
    let code =
        "const error = new Error('x');\nObject.defineProperty(error, 'stack', { get() { throw 1; } });\nthrow error;";
    assert_has(&run_code(code, 1).stderr, "a.js:3:1\nthrow error;\n^\nUncaught #<Error>");
}

#[test]
fn an_unhandled_rejection_ends_the_program() {
    let printed = run_code("setTimeout(() => print('late'));\n(async () => { await 0; throw new Error('no'); })();", 1);
    assert_eq!(printed.stdout, "");
    assert!(printed.stderr.starts_with("a.js:2:25\n"), "{}", printed.stderr);
    assert_has(&printed.stderr, "Unhandled promise rejection: Error: no\n    at a.js:2:");
    assert_eq!(run_code("Promise.reject(3)", 1).stderr, "Unhandled promise rejection: 3\n");
    assert_eq!(run_code("const p = Promise.reject(3); queueMicrotask(() => p.catch(print));", 0).stdout, "3\n");
}

#[test]
fn timers_and_microtasks_that_throw_end_the_program() {
    for schedule in ["setTimeout", "setInterval", "queueMicrotask"] {
        assert_has(
            &run_code(&format!("{schedule}(() => {{ throw new RangeError('r'); }})"), 1).stderr,
            "Uncaught RangeError: r",
        );
    }
}

#[test]
fn a_module_that_fails_or_never_finishes_is_reported() {
    let lab = Lab::new();
    lab.write("throws.mjs", "await new Promise((resolve) => setTimeout(resolve));\nthrow new Error('late');");
    lab.write("stuck.mjs", "await new Promise(() => {});");
    assert_has(
        &lab.gearbox("run throws.mjs", 1).stderr,
        "throws.mjs:2:1\nthrow new Error('late');\n^\nUncaught Error: late",
    );
    assert_eq!(lab.gearbox("run stuck.mjs", 1).stderr, "stuck.mjs: a top-level await can never finish\n");
}

#[test]
fn uncaught_recursion_is_an_error_in_every_subset() {
    let lab = Lab::new();
    lab.write("a.js", "function down() { return down() + 1; }\ndown();");
    for tiers in gearbox::engine::tier_subsets() {
        let report = lab.gearbox(&format!("run --tiers {tiers} a.js"), 1).stderr;
        assert_has(&report, "Uncaught RangeError: Maximum call stack size exceeded\n    at down (a.js:1:");
    }
}

#[test]
fn files_that_cannot_be_read_are_a_wrong_call_and_nothing_runs() {
    let lab = Lab::new();
    lab.write("a.js", "print(1)");
    std::fs::write(lab.path("latin1.js"), b"print(1);\n// gr\xf6\xdfe\n").unwrap();
    let missing = lab.gearbox("run a.js missing.js", 2);
    assert_eq!(missing.stdout, "");
    assert_has(&missing.stderr, "cannot read missing.js: ");
    assert_eq!(lab.gearbox("run latin1.js", 2).stderr, "cannot read latin1.js: line 2 is not UTF-8 text\n");
    assert_has(&run_code("load('missing.js')", 1).stderr, "Uncaught Error: cannot read missing.js: ");
}

#[test]
fn wrong_options_are_named() {
    let lab = Lab::new();
    assert_has(&lab.gearbox("run -e 1 --tiers turbo", 2).stderr, "tier `turbo`");
    assert_has(&lab.gearbox("run -e 1 --set concurent=true", 2).stderr, "did you mean `concurrent`?");
    assert_has(&lab.gearbox("run -e 1 --set concurrent", 2).stderr, "expected KEY=VALUE");
    assert_has(&lab.gearbox("run -e 1 --stats no/such.json", 2).stderr, "cannot write stats to no/such.json");
}

#[test]
fn stats_never_overwrite_a_script() {
    let lab = Lab::new();
    lab.write("a.js", "print(1)");
    assert_has(&lab.gearbox("run --stats a.js -e 1", 2).stderr, "that is a script's name");
    assert_eq!(lab.read("a.js"), "print(1)");
}
