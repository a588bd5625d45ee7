//! The error types, and their `stack`.

use gearbox_runtime::iteration;
use gearbox_vm::{
    Args, Attributes, Descriptor, ErrorData, Instance, IntoKey, JsResult, Key, NativeFn, Object, Property, Proto,
    StackEntry, Str, StringBuilder, Units, Value, Vm, trace_fields,
};

const SUBTYPES: [(&str, u32, Proto, NativeFn); 8] = [
    ("EvalError", 1, Proto::EvalError, |vm, args| construct(vm, args, Proto::EvalError)),
    ("RangeError", 1, Proto::RangeError, |vm, args| construct(vm, args, Proto::RangeError)),
    ("ReferenceError", 1, Proto::ReferenceError, |vm, args| construct(vm, args, Proto::ReferenceError)),
    ("SyntaxError", 1, Proto::SyntaxError, |vm, args| construct(vm, args, Proto::SyntaxError)),
    ("TypeError", 1, Proto::TypeError, |vm, args| construct(vm, args, Proto::TypeError)),
    ("URIError", 1, Proto::UriError, |vm, args| construct(vm, args, Proto::UriError)),
    ("AggregateError", 2, Proto::AggregateError, construct_aggregate),
    ("SuppressedError", 3, Proto::SuppressedError, construct_suppressed),
];

/// What `Error.captureStackTrace` needs to give any object a `stack`.
#[derive(Clone, Copy)]
struct Capturing {
    /// The private name under which the object holds an error with its stack.
    key: Key,
    accessor: Property,
}

trace_fields!(Capturing { key, accessor });

pub fn install(vm: &mut Vm) {
    let base = vm
        .define_constructor("Error", 1, |vm, args| construct(vm, args, Proto::Error), Proto::Error)
        .method("captureStackTrace", 2, capture_stack_trace)
        .method("isError", 1, |_, args| Ok(args.get(0).downcast::<ErrorData>().is_some().into()))
        .property("stackTraceLimit", StackEntry::DEFAULT_LIMIT, Attributes::ALL)
        .object;
    name_prototype(vm, Proto::Error, "Error");
    let prototype = vm.proto(Proto::Error);
    vm.define(prototype).method("toString", 0, to_string).accessor("stack", get_stack, Some(set_stack), None);
    for (name, length, proto, function) in SUBTYPES {
        vm.define_constructor(name, length, function, proto).object.ordinary_set_prototype_of(vm, Some(base));
        name_prototype(vm, proto, name);
    }
    let accessor = prototype.ordinary_get_own_property(vm, vm.names.stack).expect("it was defined above");
    let description = vm.atom("#stack");
    *vm.state() = Some(Capturing { key: vm.new_private_name(description).into(), accessor });
}

fn capturing(vm: &mut Vm) -> Capturing {
    vm.state::<Option<Capturing>>().expect("errors are installed")
}

fn name_prototype(vm: &mut Vm, proto: Proto, name: &str) {
    let (name, empty) = (vm.atom(name), vm.empty_string());
    vm.define(vm.proto(proto)).value("name", name).value("message", empty);
}

/// Gives a new error one of its properties.
pub fn put_hidden(vm: &mut Vm, error: Object, key: impl IntoKey, value: impl Into<Value>) {
    error.put(vm, key, Property::data(value, Attributes::HIDDEN));
}

fn new_error(vm: &mut Vm, args: Args, proto: Proto, message: Value, options: Value) -> JsResult<Object> {
    let prototype = vm.prototype_for(args.new_target(), proto)?;
    // The constructors of subclasses stay out of the stack.
    let error = vm.new_error_below(prototype, args.new_target().map(Value::from).unwrap_or_default()).object();
    if let Some(message) = message.defined() {
        let message = vm.to_string(message)?;
        put_hidden(vm, error, vm.names.message, message);
    }
    if let Some(options) = options.as_object()
        && options.has(vm, vm.names.cause)?
    {
        let cause = options.get(vm, vm.names.cause)?;
        put_hidden(vm, error, vm.names.cause, cause);
    }
    Ok(error)
}

fn construct(vm: &mut Vm, args: Args, proto: Proto) -> JsResult {
    new_error(vm, args, proto, args.get(0), args.get(1)).map(Value::from)
}

fn construct_aggregate(vm: &mut Vm, args: Args) -> JsResult {
    let error = new_error(vm, args, Proto::AggregateError, args.get(1), args.get(2))?;
    let errors = iteration::to_list(vm, args.get(0))?;
    let errors = vm.new_array(&errors);
    put_hidden(vm, error, "errors", errors);
    Ok(error.into())
}

fn construct_suppressed(vm: &mut Vm, args: Args) -> JsResult {
    let error = new_error(vm, args, Proto::SuppressedError, args.get(2), Value::UNDEFINED)?;
    put_hidden(vm, error, "error", args.get(0));
    put_hidden(vm, error, "suppressed", args.get(1));
    Ok(error.into())
}

/// "name: message"
fn headline(vm: &mut Vm, error: Object) -> JsResult<StringBuilder> {
    let part = |vm: &mut Vm, key: Key, default: &'static [u8]| match error.get(vm, key)?.defined() {
        Some(value) => vm.to_string(value).map(|text| text.units(vm)),
        None => Ok(Units::Latin1(default)),
    };
    let (name, message) = (part(vm, vm.names.name, b"Error")?, part(vm, vm.names.message, b"")?);
    let mut text = StringBuilder::new();
    text.push(name);
    text.push_str(if name.is_empty() || message.is_empty() { "" } else { ": " });
    text.push(message);
    Ok(text)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let error = vm.require_object(args.this())?;
    headline(vm, error)?.finish(vm).map(Value::from)
}

fn get_stack(vm: &mut Vm, args: Args) -> JsResult {
    let key = capturing(vm).key;
    // Old-style subclasses have an error for their prototype.
    let mut chain = std::iter::successors(Some(vm.require_object(args.this())?), |object| object.shape().prototype);
    let found = chain.find_map(|owner| {
        let captured = owner.ordinary_get_own_property(vm, key).and_then(|property| property.value()?.downcast());
        Some((owner, captured.or(owner.downcast())?))
    });
    found.map_or(Ok(Value::UNDEFINED), |(owner, record)| stack_text(vm, owner, record).map(Value::from))
}

/// Most errors are caught without a look at their stack, so its text is made at the first read.
fn stack_text(vm: &mut Vm, owner: Object, record: Instance<ErrorData>) -> JsResult<Str> {
    if let Some(text) = record.stack_text {
        return Ok(text);
    }
    let mut text = headline(vm, owner)?;
    record.stack.iter().for_each(|entry| text.push_str(&format!("\n    at {entry}")));
    let text = text.finish(vm)?;
    record.write(vm).stack_text = Some(text);
    Ok(text)
}

fn set_stack(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.require_object(args.this())?;
    object.define(vm, vm.names.stack, Descriptor::data(args.get(0), Attributes::HIDDEN))?;
    Ok(Value::UNDEFINED)
}

fn capture_stack_trace(vm: &mut Vm, args: Args) -> JsResult {
    let (object, Capturing { key, accessor }) = (vm.require_object(args.get(0))?, capturing(vm));
    object.define(vm, vm.names.stack, accessor.into())?;
    let record = vm.new_error_below(vm.proto(Proto::Error), args.get(1));
    put_hidden(vm, object, key, record);
    Ok(Value::UNDEFINED)
}
