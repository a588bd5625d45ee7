//! `require`, and how scripts tell Node from a shell.

use crate::support::{Lab, assert_has};
use crate::{pipe_into, run_code};

#[test]
fn require_finds_files_from_the_file_that_asks() {
    let lab = Lab::new();
    lab.write(
        "app/lib/a.js",
        "\u{feff}#!/usr/bin/env node\r\nexports.name = 'a' + require('../data').n; var secret; // end",
    );
    lab.write("app/data.json", "\u{feff}{\"n\": 1}");
    lab.write("app/folder/index.js", "module.exports = [this === exports, require.main === module]; return;");
    lab.write("node_modules/pkg/package.json", "{\"main\": \"dist/pkg.min\"}");
    lab.write("node_modules/pkg/dist/pkg.min.js", "module.exports = require('path').basename(__filename);");
    lab.write("app/main.js", "const a = require('./lib/a');\n\
        console.log(a, a === require('./lib/../lib/a.js'), require('./folder'), require('pkg'), typeof secret, require.main === module);");
    for arguments in ["run app/main.js", "run --commonjs app/main.js"] {
        assert_eq!(lab.gearbox(arguments, 0).stdout, "{ name: 'a1' } true [ true, false ] pkg.min.js undefined true\n");
    }
}

#[test]
fn a_cycle_sees_the_exports_so_far_and_a_failed_module_runs_again() {
    let lab = Lab::new();
    lab.write(
        "a.js",
        "exports.early = 1; console.log(require('./b')); exports.late = 2;\n\
        for (let i = 0; i < 2; i++) try { require('./fails'); } catch (error) { console.log(error); }",
    );
    lab.write("b.js", "module.exports = { ...require('./a') };");
    lab.write("fails.js", "throw (globalThis.runs = (globalThis.runs ?? 0) + 1);");
    assert_eq!(lab.gearbox("run a.js", 0).stdout, "{ early: 1 }\n1\n2\n");
}

#[test]
fn a_script_that_only_asks_is_told_that_this_is_not_node() {
    let lab = Lab::new();
    let library = "(function (root) { if (typeof module === 'object') module.exports = 'exported'; else root.library = 'global'; })(this);";
    lab.write("library.js", library);
    lab.write("a.js", "print(typeof require, typeof exports, require('./library'), typeof require); load('library.js'); print(library);");
    assert_eq!(lab.gearbox("run a.js", 0).stdout, "undefined undefined exported function\nglobal\n");
    lab.write("a.cjs", "print(typeof require, typeof module)");
    assert_eq!(lab.gearbox("run a.cjs", 0).stdout, "function object\n");
}

#[test]
fn faults_name_the_module() {
    assert_has(&run_code("require('./nowhere')", 1).stderr, "Error: Cannot find module './nowhere' from ");
    let lab = Lab::new();
    lab.write("bad.js", "let x = missing;");
    lab.write("bad.json", "{,}");
    assert_has(&lab.gearbox("run -e require('./bad')", 1).stderr, "bad.js:1:9\nlet x = missing;\n        ^\n");
    assert_has(&lab.gearbox("run -e require('./bad.json')", 1).stderr, "bad.json: ");
}

#[test]
fn fs_reads_text_and_bytes() {
    let code = "const fs = require('node:fs'), bytes = fs.readFileSync(__filename);\n\
        print(bytes[0], `${bytes}` === fs.readFileSync(__filename, 'utf8'), fs.existsSync(__dirname), fs.existsSync('none'))";
    assert_eq!(run_code(code, 0).stdout, "99 true true false\n");
}

#[test]
fn a_package_s_exports_choose_the_file() {
    let lab = Lab::new();
    let manifest = r##"{ "main": "wrong.js", "imports": { "#inner": "./lib/inner.js" }, "exports": {
        ".": { "types": "./wrong.js", "import": "./index.mjs", "default": ["./index.js"] },
        "./*": "./wrong.js", "./parts/*.js": "./lib/*.js" } }"##;
    lab.write("node_modules/@scope/pkg/package.json", manifest);
    lab.write("node_modules/@scope/pkg/index.js", "module.exports = 'required ' + require('#inner');");
    lab.write("node_modules/@scope/pkg/index.mjs", "export default 'imported';");
    lab.write("node_modules/@scope/pkg/lib/inner.js", "module.exports = 'inner';");
    lab.write(
        "a.cjs",
        "print(require('@scope/pkg'), require('@scope/pkg/parts/inner.js')); import('@scope/pkg').then((m) => print(m.default));",
    );
    assert_eq!(lab.gearbox("run a.cjs", 0).stdout, "required inner inner\nimported\n");
}

#[test]
fn es_modules_and_commonjs_load_each_other_once() {
    let lab = Lab::new();
    lab.write("old.js", "exports['a \"b'] = 1; exports.modern = require('./modern.js').count;");
    lab.write("modern.js", "print('runs'); export const count = 2;");
    lab.write("waits.mjs", "await 0;");
    lab.write(
        "a b.mjs",
        "import old, { modern, 'a \"b' as odd } from './old.js'; import { count } from './modern.js';
        import { basename } from 'node:path'; import { createRequire } from 'module'; import { fileURLToPath } from 'url';
        print(modern, odd, count, createRequire(import.meta.url)('./old.js') === old, basename(fileURLToPath(import.meta.url)));",
    );
    lab.write("main.mjs", "import './a b.mjs';");
    assert_eq!(lab.gearbox("run main.mjs", 0).stdout, "runs\n2 1 2 true a b.mjs\n");
    assert_has(&lab.gearbox("run -e require('./waits.mjs')", 1).stderr, "waits.mjs has a top-level await");
}

#[test]
fn fs_writes_and_lists_files_and_gives_failures_a_code() {
    let code = "const fs = require('fs');
        fs.mkdirSync('x/y', { recursive: true }); fs.writeFileSync('x/b', 'long text'); fs.writeFileSync('x/b', 'é'); fs.appendFileSync('x/b', '21', 'hex');
        print(fs.readFileSync('x/b', 'utf8'), fs.statSync('x/b').size, fs.statSync('none', { throwIfNoEntry: false }));
        print(fs.readdirSync('x', { withFileTypes: true }).map((entry) => entry.name + entry.isDirectory()));
        try { fs.mkdirSync('x') } catch (error) { fs.writeSync(1, error.code + '\\n') }
        fs.readFile('none', (error) => { print(error.code); require('fs/promises').readdir('x').then(print); });";
    assert_eq!(run_code(code, 0).stdout, "é! 3 undefined\nbfalse,ytrue\nEEXIST\nENOENT\nb,y\n");
}

#[test]
fn standard_input_comes_whole_or_by_lines() {
    let lab = Lab::new();
    for (code, wanted) in [
        ("print(require('fs').readFileSync(0).length)", "8\n"),
        ("process.stdin.setEncoding('utf8').on('data', (text) => print(text.length)).on('end', print)", "7\n\n"),
        ("require('readline').createInterface({ input: process.stdin }).on('line', print)", "é\n\nend\n"),
        ("Array.fromAsync(require('readline').createInterface(process.stdin)).then(print)", "é,,end\n"),
    ] {
        lab.write("a.js", code);
        assert_eq!(pipe_into(&lab, "run a.js", "é\r\n\nend").stdout, wanted);
    }
}

#[test]
fn ticks_run_before_jobs_and_exit_listeners_last() {
    let code = "process.on('exit', (status) => { print('exit', status); process.exitCode = status + 1; });
        Promise.resolve().then(() => process.nextTick(print, 3)).then(() => print(2)); process.nextTick(print, 1);";
    assert_eq!(run_code(code, 1).stdout, "1\n2\n3\nexit 0\n");
    assert_eq!(run_code(&format!("{code} process.exit(4)"), 5).stdout, "exit 4\n");
}

/// Libraries that find `process.nextTick` and `require` take the rest for granted.
#[test]
fn a_required_file_finds_what_it_expects_of_node() {
    let lab = Lab::new();
    lab.write(
        "library.js",
        "const os = require('os'); print(typeof global, os.platform() === process.platform, typeof process.version,
            require('fs').realpathSync('library.js') === __filename, process.execArgv.length, os.availableParallelism() > 0);",
    );
    assert_eq!(lab.gearbox("run -e require('./library')", 0).stdout, "object true string true 0 true\n");
}

#[test]
fn event_targets_drop_listeners_that_ran_once_or_were_aborted() {
    let code = "const target = new EventTarget(), controller = new AbortController(), { signal } = controller;
        target.addEventListener('a', () => print('once'), { once: true });
        target.addEventListener('a', { handleEvent: (event) => event.preventDefault() }, { signal });
        const send = () => print(target.dispatchEvent(new Event('a', { cancelable: true })));
        send(); send(); controller.abort('why'); send(); print(signal.reason);";
    assert_eq!(run_code(code, 0).stdout, "once\nfalse\nfalse\ntrue\nwhy\n");
}
