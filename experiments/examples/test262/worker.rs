//! Runs tests, each in a fresh engine.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::mpsc::channel;

use gearbox::engine::Setup;
use gearbox_bytecode::{FunctionTemplate, Source};
use gearbox_frontend::{Module, compile_script};
use gearbox_runtime::promise::Outcome;
use gearbox_vm::{ArrayBuffer, Collection, Event, JsResult, Throw, Value, Vm, trace_fields};

use crate::pool::Verdict;
use crate::suite::{Suite, Test};

/// The harness's files, parsed once. Templates belong to no engine.
type Harness = HashMap<String, Rc<FunctionTemplate>>;

/// How a test ended, if not normally.
struct Thrown {
    phase: &'static str,
    class: String,
    message: String,
}

/// What the test has printed.
#[derive(Default)]
struct Printed(Vec<String>);

trace_fields!(Printed {});

pub fn serve(suite: &Suite, setup: &Setup) -> Result<(), String> {
    let mut harness = Harness::new();
    for name in std::io::stdin().lines().map_while(Result::ok) {
        let verdict = match suite.test(&name)? {
            Some(test) => judge(&test, &includes(&test, suite, &mut harness)?, setup)?,
            None => Verdict::LeftOut,
        };
        println!("{}", serde_json::to_string(&verdict).expect("it is plain data"));
    }
    Ok(())
}

fn includes(test: &Test, suite: &Suite, harness: &mut Harness) -> Result<Vec<Rc<FunctionTemplate>>, String> {
    let standard = ["assert.js", "sta.js"].into_iter().chain(test.has_flag("async").then_some("doneprintHandle.js"));
    let template = |name: &str| {
        if !harness.contains_key(name) {
            let compiled = compile_script(Source::new(name, suite.harness_file(name)?));
            harness.insert(name.to_owned(), compiled.map_err(|error| error.to_string())?);
        }
        Ok(harness[name].clone())
    };
    standard.chain(test.words("includes")).filter(|_| !test.has_flag("raw")).map(template).collect()
}

/// A test passes if it does so in every mode that it allows.
fn judge(test: &Test, includes: &[Rc<FunctionTemplate>], setup: &Setup) -> Result<Verdict, String> {
    let sloppy = (!test.has_flag("onlyStrict")).then_some("");
    let strict = ["noStrict", "raw", "module"].iter().all(|flag| !test.has_flag(flag)).then_some("\"use strict\";");
    for directive in sloppy.into_iter().chain(strict) {
        let (sender, compiler_failures) = channel();
        let result = setup.start()?.enter(|vm| {
            vm.listen(move |_, event| {
                if let Event::Failure { tier, function, message } = event {
                    let _ = sender.send(format!("{tier} failed on `{function}`: {message}"));
                }
            });
            let ending = execute(vm, test, includes, directive);
            check(test, ending, &vm.state::<Printed>().0)
        });
        if let Ok(failure) = compiler_failures.try_recv() {
            return Ok(Verdict::Broke(failure));
        }
        if let Err(why) = result {
            return Ok(Verdict::Failed(if directive.is_empty() { why } else { why + " (in strict mode)" }));
        }
    }
    Ok(Verdict::Passed)
}

fn check(test: &Test, ending: Result<(), Thrown>, printed: &[String]) -> Result<(), String> {
    match (test.negative("type:").zip(test.negative("phase:")), ending) {
        (Some(wanted), Err(thrown)) if wanted == (&thrown.class, thrown.phase) => Ok(()),
        (_, Err(Thrown { phase, class, message })) => Err(format!("{class} ({phase}): {message}")),
        (Some((class, phase)), Ok(())) => Err(format!("there was no {class} ({phase})")),
        (None, Ok(())) if !test.has_flag("async") || printed == ["Test262:AsyncTestComplete"] => Ok(()),
        (None, Ok(())) => Err(printed.last().cloned().unwrap_or_else(|| "$DONE was never called".to_owned())),
    }
}

fn execute(vm: &mut Vm, test: &Test, includes: &[Rc<FunctionTemplate>], directive: &str) -> Result<(), Thrown> {
    let source = Source::new(test.path.to_string_lossy(), format!("{directive}{}", test.text));
    let is_module = test.has_flag("module");
    let script =
        if is_module { Module::parse(source.clone()).map(|_| None) } else { compile_script(source.clone()).map(Some) };
    let script =
        script.map_err(|error| Thrown { phase: "parse", class: "SyntaxError".into(), message: error.message })?;
    install_host(vm);
    for template in includes.iter().chain(&script) {
        let closure = vm.instantiate(template.clone(), Value::UNDEFINED);
        vm.call(closure.into(), vm.global().into(), &[]).map_err(|throw| caught(vm, "runtime", throw))?;
    }
    let evaluated = is_module.then(|| gearbox_runtime::run_module(vm, source)).transpose();
    let evaluated = evaluated.map_err(|throw| caught(vm, "resolution", throw))?;
    let ending = gearbox_runtime::run_jobs(vm).and_then(|()| match evaluated.map(|promise| promise.outcome()) {
        Some(Some(Outcome::Rejected(reason))) => Err(vm.rethrow(reason)),
        Some(None) => Err(vm.throw_error(gearbox_vm::ErrorKind::Error, "The module never finished")),
        _ => Ok(()),
    });
    ending.map_err(|throw| caught(vm, "runtime", throw))
}

fn caught(vm: &mut Vm, phase: &'static str, throw: Throw) -> Thrown {
    let line = vm
        .last_throw()
        .1
        .iter()
        .find(|entry| entry.code.template.source.name.contains('/'))
        .map(|entry| entry.position().line);
    let exception = vm.catch(throw);
    let field = |key| exception.as_object()?.peek(key);
    let class = field(vm.names.constructor).map(|class| vm.function_name(class)).unwrap_or_default();
    let message = field(vm.names.message).and_then(Value::as_string).map(|message| message.to_rust_string());
    let message = message.unwrap_or_else(|| vm.describe(exception));
    Thrown { phase, class, message: line.iter().fold(message, |message, line| format!("{message} (line {line})")) }
}

fn install_host(vm: &mut Vm) {
    let global = vm.global();
    vm.define(global).method("print", 1, |vm, args| {
        let text = vm.to_string(args.get(0))?.to_rust_string();
        vm.state::<Printed>().0.push(text);
        Ok(Value::UNDEFINED)
    });
    vm.define_namespace("$262")
        .value("global", global)
        .method("createRealm", 0, |vm, _| unsupported(vm, "a second realm"))
        .getter("agent", |vm, _| unsupported(vm, "a second agent"))
        .getter("IsHTMLDDA", |vm, _| unsupported(vm, "document.all"))
        .method("detachArrayBuffer", 1, |vm, args| {
            vm.require::<ArrayBuffer>(args.get(0))?.detach(vm);
            Ok(Value::NULL)
        })
        .method("evalScript", 1, |vm, args| {
            let text = vm.to_string(args.get(0))?.to_rust_string();
            gearbox_runtime::run_script(vm, Source::new("<script>", text))
        })
        .method("gc", 0, |vm, _| {
            vm.collect(Collection::Major);
            Ok(Value::UNDEFINED)
        });
}

fn unsupported(vm: &mut Vm, what: &str) -> JsResult {
    Err(vm.throw_error(gearbox_vm::ErrorKind::Error, format!("The engine does not support {what}")))
}
