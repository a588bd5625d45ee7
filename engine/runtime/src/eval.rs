//! Running source text: scripts, `eval`, and `Function` and its kin.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{FunctionKind, FunctionTemplate, RuntimeFn, Source, SyntaxError};
use gearbox_frontend::{
    RecentTrees, compile_direct_eval, compile_dynamic_function, compile_indirect_eval, compile_script,
};
use gearbox_vm::{Args, Attributes, JsResult, NativeFn, Proto, Str, Units, Value, Vm, trace_fields};

use crate::recent::{self, Purpose};
use crate::register;

/// The real `eval`, and what it has parsed lately.
#[derive(Default)]
struct Eval(Value, RecentTrees);

trace_fields!(Eval { 0 });

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::IsEval, |vm, args| Ok((args.get(0) == vm.state::<Eval>().0).into())),
            (RuntimeFn::DirectEval, direct_eval),
        ],
    );
    let (name, global) = (vm.atom("eval"), vm.global());
    let eval = vm.new_native(name, 1, |vm, args| indirect_eval(vm, args.get(0)), &[]);
    vm.state::<Eval>().0 = eval.into();
    vm.define(global).value(name, eval);

    let plain: NativeFn = |vm, args| dynamic_function(vm, args, FunctionKind::Normal);
    let function = vm.define_constructor("Function", 1, plain, Proto::Function).object;
    let kin: [(&str, NativeFn, Proto); 3] = [
        ("GeneratorFunction", |vm, args| dynamic_function(vm, args, FunctionKind::Generator), Proto::GeneratorFunction),
        ("AsyncFunction", |vm, args| dynamic_function(vm, args, FunctionKind::Async), Proto::AsyncFunction),
        (
            "AsyncGeneratorFunction",
            |vm, args| dynamic_function(vm, args, FunctionKind::AsyncGenerator),
            Proto::AsyncGeneratorFunction,
        ),
    ];
    for (name, behaviour, proto) in kin {
        let (constructor, prototype) = (vm.new_constructor(name, 1, behaviour, proto), vm.proto(proto));
        constructor.object().ordinary_set_prototype_of(vm, Some(function));
        vm.define(prototype).property("constructor", constructor, Attributes::CONFIGURABLE).tag(name);
    }
}

/// Calls the frontend, and throws what it finds wrong.
pub(crate) fn parse<T>(vm: &mut Vm, compile: impl FnOnce() -> Result<T, SyntaxError>) -> JsResult<T> {
    vm.as_chore(gearbox_vm::profile::Chore::Parser, |_| compile()).map_err(|error| vm.source_error(error))
}

/// Runs code that has no parameters, once it has compiled.
pub(crate) fn run(
    vm: &mut Vm,
    compile: impl FnOnce() -> Result<Rc<FunctionTemplate>, SyntaxError>,
    context: Value,
    this: Value,
) -> JsResult {
    let template = parse(vm, compile)?;
    let closure = vm.instantiate(template, context);
    vm.call(closure.into(), this, &[])
}

/// Runs a script in the global scope, and returns its completion value. It does not run the jobs that the script queues.
pub fn run_script(vm: &mut Vm, source: Arc<Source>) -> JsResult {
    run(vm, || compile_script(source), Value::UNDEFINED, vm.global().into())
}

/// `(0, eval)(code)`
pub fn indirect_eval(vm: &mut Vm, code: Value) -> JsResult {
    let Some(code) = code.as_string() else { return Ok(code) };
    let compile =
        |vm: &mut Vm| compile_indirect_eval(Source::new("<eval>", source_text(vm, code)), &mut vm.state::<Eval>().1);
    let closure = recent::closure(vm, code, Purpose::Eval, Value::UNDEFINED, compile)?;
    vm.call(closure.into(), vm.global().into(), &[])
}

fn direct_eval(vm: &mut Vm, args: Args) -> JsResult {
    let Some(code) = args.get(3).as_string() else { return Ok(args.get(3)) };
    let (caller, site) = args.get(0).as_closure().zip(args.get(2).as_int()).expect("the frontend passes both");
    let compile = |vm: &mut Vm| {
        compile_direct_eval(Source::new("<eval>", source_text(vm, code)), &caller.code.template, site as u32)
    };
    let closure = recent::closure(vm, code, Purpose::DirectEval(caller.code, site), args.get(1), compile)?;
    vm.call(closure.into(), Value::UNDEFINED, &[])
}

/// A string as source text. UTF-8 cannot hold a lone surrogate, so it becomes the escape that means the same in a literal.
fn source_text(vm: &mut Vm, code: Str) -> String {
    let units = code.units(vm);
    let Units::Wide(wide) = units else { return units.to_rust_string() };
    let (mut text, mut is_escaped) = (String::with_capacity(wide.len()), false);
    for decoded in char::decode_utf16(wide.iter().copied()) {
        match &decoded {
            Ok(character) => text.push(*character),
            Err(lone) => _ = write!(text, "{}u{:04X}", if is_escaped { "" } else { "\\" }, lone.unpaired_surrogate()),
        }
        is_escaped = !is_escaped && decoded == Ok('\\');
    }
    text
}

/// What `Function`, or the constructor of another kind of function, does with its arguments.
pub fn dynamic_function(vm: &mut Vm, args: Args, kind: FunctionKind) -> JsResult {
    let (mut parameters, mut body) = (vm.empty_string(), vm.empty_string());
    for (index, &argument) in args.values().iter().enumerate() {
        let comma = if index > 1 { vm.unit_string(b','.into()) } else { vm.empty_string() };
        parameters = [comma, body].into_iter().try_fold(parameters, |text, more| vm.concat(text, more))?;
        body = vm.to_string(argument)?;
    }
    let compile = |vm: &mut Vm| compile_dynamic_function(kind, &source_text(vm, parameters), &source_text(vm, body));
    let purpose = Purpose::Function(kind, vm.intern(parameters));
    let function = recent::closure(vm, body, purpose, Value::UNDEFINED, compile)?.object();
    if let Some(target) = args.new_target()
        && let Some(prototype) = target.get(vm, vm.names.prototype)?.as_object()
    {
        function.ordinary_set_prototype_of(vm, Some(prototype));
    }
    Ok(function.into())
}
