//! `Function.prototype` and bound functions.

use gearbox_bytecode::FunctionKind;
use gearbox_vm::{Args, Attributes, Integrity, Intrinsic, JsResult, Object, Property, Proto, Str, Value, Vm};
use smallvec::SmallVec;

pub fn install(vm: &mut Vm) {
    let thrower = vm.new_native(vm.empty_string(), 0, restricted_property, &[]).object();
    thrower.set_integrity(vm, Integrity::Frozen).expect("a native function can be frozen");
    let restricted = Property::accessor(vm, thrower.into(), thrower.into(), Attributes::CONFIGURABLE);
    let (prototype, has_instance_key) = (vm.proto(Proto::Function), vm.symbols.has_instance);
    prototype.put(vm, "arguments", restricted);
    prototype.put(vm, "caller", restricted);
    vm.define(prototype)
        .intrinsic("apply", 2, apply, Intrinsic::FunctionApply)
        .method("bind", 1, bind)
        .intrinsic("call", 1, |vm, args| vm.call(args.this(), args.get(0), args.rest(1)), Intrinsic::FunctionCall)
        .method("toString", 0, to_string)
        .intrinsic(has_instance_key, 1, has_instance, Intrinsic::FunctionHasInstance);
    let method = prototype.peek(has_instance_key).unwrap_or_default();
    vm.define(prototype).constant(has_instance_key, method);
    vm.state::<Option<ThrowTypeError>>().replace(ThrowTypeError(thrower));
}

struct ThrowTypeError(Object);

gearbox_vm::trace_fields!(ThrowTypeError { 0 });

/// `%ThrowTypeError%`
pub fn throw_type_error(vm: &mut Vm) -> Value {
    vm.state::<Option<ThrowTypeError>>().as_ref().expect("functions are installed first").0.into()
}

/// Old code reads `caller` and `arguments` of sloppy functions. It gets `undefined`, as where they do not exist.
fn restricted_property(vm: &mut Vm, args: Args) -> JsResult {
    let code = args.this().as_closure().map(|closure| closure.code);
    if args.count() == 0 && code.is_some_and(|code| code.kind == FunctionKind::Normal && !code.template.strict) {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.type_error("'caller', 'callee' and 'arguments' cannot be accessed on strict functions or their arguments"))
}

fn has_instance(vm: &mut Vm, args: Args) -> JsResult {
    vm.ordinary_has_instance(args.this(), args.get(0)).map(Value::from)
}

fn apply(vm: &mut Vm, args: Args) -> JsResult {
    match args.get(1) {
        list if list.is_nullish() => vm.call(args.this(), args.get(0), &[]),
        list => vm.call_with_list(args.this(), args.get(0), list),
    }
}

fn bind(vm: &mut Vm, args: Args) -> JsResult {
    let function = vm.require_callable(args.this())?;
    let (target, bound_arguments) = (vm.to_object(function)?, vm.new_array(args.rest(1)));
    let prototype = target.get_prototype_of(vm)?;
    let (length, name) = length_and_name(vm, target)?;
    let length = (length - args.rest(1).len() as f64).max(0.0);
    let prefix = vm.names.bound.as_string().expect("it is a name");
    let name = vm.concat(prefix, name)?;
    let bound = vm.new_native(name, length as u32, call_bound, &[function, args.get(0), bound_arguments.into()]);
    bound.recognize_as(Intrinsic::BoundFunction);
    if target.is_constructor() {
        bound.make_constructor();
    }
    if length > f64::from(u32::MAX) {
        bound.object().put(vm, vm.names.length, Property::data(length, Attributes::CONFIGURABLE));
    }
    bound.object().ordinary_set_prototype_of(vm, prototype);
    Ok(bound.into())
}

fn length_and_name(vm: &mut Vm, function: Object) -> JsResult<(f64, Str)> {
    if let Some((length, name)) = function.lazy_length_and_name(vm) {
        return Ok((length.into(), name));
    }
    let length = function.has_own(vm, vm.names.length)?.then(|| function.get(vm, vm.names.length)).transpose()?;
    let length = length.filter(|length| length.is_number()).map_or(Ok(0.0), |length| vm.to_integer(length))?;
    Ok((length, function.get(vm, vm.names.name)?.as_string().unwrap_or(vm.empty_string())))
}

fn call_bound(vm: &mut Vm, args: Args) -> JsResult {
    let (target, this) = (args.capture(0), args.capture(1));
    // The frame keeps all of these alive.
    let mut joined = SmallVec::<Value, 8>::new();
    let arguments = match args.capture(2).as_object().and_then(Object::dense).filter(|bound| !bound.is_empty()) {
        Some(bound) => {
            joined.extend(bound.iter());
            joined.extend(args.values());
            &joined
        }
        None => args.values(),
    };
    match args.new_target() {
        Some(new_target) => {
            let inherited = (args.callee() != new_target.into()).then_some(new_target);
            vm.construct(target, arguments, inherited).map(Value::from)
        }
        None => vm.call(target, this, arguments),
    }
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let function = vm.require_callable(args.this())?;
    let name = match function.as_closure().map(|closure| closure.code.template.clone()) {
        Some(template) if template.source.is_builtin => template.name.to_string(),
        Some(template) => return Ok(vm.string(template.source.slice(template.span)).into()),
        None => function.as_native().map(|native| native.name.to_rust_string()).unwrap_or_default(),
    };
    // The text must parse as a function, which names such as "bound f" and "get $&" would prevent.
    let bare = name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(&name);
    let parses = bare.starts_with("[Symbol.") || bare.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    Ok(vm.string(&format!("function {}() {{ [native code] }}", if parses { &name } else { "" })).into())
}
