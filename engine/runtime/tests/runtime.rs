//! Modules, global declarations and libraries, on an engine without the standard library.

use gearbox_bytecode::Source;
use gearbox_runtime::promise::Outcome;
use gearbox_runtime::{Library, run_jobs, run_module, run_script, take_unhandled_rejection};
use gearbox_vm::tiering::Counters;
use gearbox_vm::{Engine, JsResult, Options, Value, Vm};

fn with_vm<T>(work: impl FnOnce(&mut Vm) -> T) -> T {
    Engine::new(Options::default(), Vec::new(), Box::new(Counters)).unwrap().enter(|vm| {
        gearbox_runtime::install(vm);
        work(vm)
    })
}

/// A result as text, or the message of what was thrown.
fn text(vm: &mut Vm, result: JsResult) -> String {
    let value = match Outcome::of(vm, result) {
        Outcome::Fulfilled(value) => value,
        Outcome::Rejected(error) => vm.get(error, vm.names.message).unwrap(),
    };
    vm.to_string(value).unwrap().to_rust_string()
}

fn evaluate(vm: &mut Vm, script: &str) -> String {
    let result = run_script(vm, Source::new("test.js", script));
    text(vm, result)
}

/// Runs the first of some modules, and gives what they added to the global `log`, or why they cannot run.
fn modules(files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, code)| std::fs::write(folder.path().join(name), code).unwrap());
    with_vm(|vm| {
        evaluate(vm, "var log = ''");
        let main = Source::new(folder.path().join(files[0].0).to_string_lossy(), files[0].1);
        let log = run_module(vm, main).and_then(|_| run_jobs(vm)).and_then(|()| vm.global().get(vm, "log"));
        assert_eq!(take_unhandled_rejection(vm), None);
        text(vm, log)
    })
}

#[test]
fn imports_are_live_and_cycles_see_hoisted_functions() {
    let main = "import { count, bump, limit } from './counter.mjs'; import * as all from './counter.mjs';
        export function early() { return 'early' } export const late = 1;
        bump(); log += ` ${count} ${all.count} ${limit}`";
    let counter = "import { early, late } from './main.mjs';
        export let count = 0; export const limit = 9; export function bump() { count++ }
        log += early(); try { late } catch { log += ' dead' }";
    assert_eq!(modules(&[("main.mjs", main), ("counter.mjs", counter)]), "early dead 1 1 9");
}

#[test]
fn a_waiting_module_holds_up_only_its_importers() {
    let log = modules(&[
        (
            "main.mjs",
            "import './slow.mjs'; import './quick.mjs'; log += 'main '; log += (await import('./late.mjs')).default",
        ),
        ("slow.mjs", "for (let i = 0; i < 2; i++) { await 0; log += `slow${i} ` }"),
        ("quick.mjs", "log += 'quick '"),
        ("late.mjs", "export default 'late'"),
    ]);
    assert_eq!(log, "quick slow0 slow1 main late");
}

#[test]
fn a_missing_export_stops_every_module() {
    let log = modules(&[("main.mjs", "import { absent } from './other.mjs'"), ("other.mjs", "log += 'ran'")]);
    assert_eq!(log, "The requested module './other.mjs' does not provide an export named 'absent'");
}

#[test]
fn a_refused_script_declares_nothing() {
    with_vm(|vm| {
        evaluate(vm, "let taken = 1");
        assert_eq!(evaluate(vm, "let fresh; var taken"), "Identifier 'taken' has already been declared");
        assert_eq!(evaluate(vm, "let fresh = 2; taken + fresh"), "3");
    });
}

#[test]
fn only_a_rejection_that_stays_unhandled_is_reported() {
    with_vm(|vm| {
        evaluate(
            vm,
            "async function fail(x) { throw x } const p = fail(1); fail(2); (async () => { try { await p } catch {} })(); 0",
        );
        run_jobs(vm).unwrap();
        assert_eq!([take_unhandled_rejection(vm), take_unhandled_rejection(vm)], [Some(Value::int(2)), None]);
    });
}

#[test]
fn a_library_uses_its_constants_helpers_and_special_forms() {
    const TEXT: &str = "function scaled(x) { return x * FACTOR; }\n\
        function global$apply(f, x = 1) { return $Callable(f) ? $call(f, 'this', scaled(x)) : $ThrowTypeError('no'); }";
    with_vm(|vm| {
        Library::new(vm, "test.js", TEXT, &[("FACTOR", Value::int(7))]).define(vm, "global", vm.global());
        assert_eq!(
            evaluate(vm, "apply.name + apply.length + apply(function (x) { 'use strict'; return this + x }, 2)"),
            "apply1this14"
        );
        assert_eq!(evaluate(vm, "apply(0)"), "no");
    });
}
