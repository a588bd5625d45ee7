//! `Boolean` and `Symbol`, and what the methods of all wrappers share.

use gearbox_vm::{Args, Attributes, JsResult, Proto, Str, Symbol, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

pub fn install(vm: &mut Vm) {
    vm.define_constructor("Boolean", 1, construct_boolean, Proto::Boolean);
    vm.define(vm.proto(Proto::Boolean))
        .method("toString", 0, |vm, args| this_boolean(vm, args).and_then(|this| vm.to_string(this)).map(Value::from))
        .method("valueOf", 0, this_boolean);

    let (symbols, prototype) = (vm.symbols, vm.proto(Proto::Symbol));
    let mut constructor = vm.define_constructor("Symbol", 0, construct_symbol, Proto::Symbol);
    constructor.method("for", 1, symbol_for).method("keyFor", 1, key_for);
    for (name, key) in symbols.all() {
        let symbol = key.to_value(constructor.vm);
        constructor.constant(name, symbol);
    }
    let mut methods = vm.define(prototype);
    methods
        .method("toString", 0, symbol_to_string)
        .method("valueOf", 0, symbol_value)
        .getter("description", |vm, args| Ok(this_symbol(vm, args)?.description.map(Value::from).unwrap_or_default()))
        .method(symbols.to_primitive, 1, symbol_value)
        .tag("Symbol");
    let to_primitive = prototype.peek(symbols.to_primitive).unwrap_or_default();
    methods.property(symbols.to_primitive, to_primitive, Attributes::CONFIGURABLE);
}

/// The primitive that `this` is or wraps, or a TypeError if `select` does not take it for a `type_name`.
#[inline]
pub fn this_primitive<T>(vm: &mut Vm, args: Args, type_name: &str, select: impl Fn(Value) -> Option<T>) -> JsResult<T> {
    let this = args.this();
    let found = select(this).or_else(|| select(this.as_object()?.wrapped_primitive()?));
    found.ok_or_else(|| vm.type_error(format!("{} is not a {type_name}", vm.describe(this))))
}

/// `primitive` in a call, or an object around it in a construction.
pub fn wrap_if_constructed(vm: &mut Vm, args: Args, primitive: Value, proto: Proto) -> JsResult {
    if args.new_target().is_none() {
        return Ok(primitive);
    }
    let prototype = vm.prototype_for(args.new_target(), proto)?;
    Ok(vm.new_wrapper(primitive, prototype).into())
}

/// A TypeError in a construction, for the types that have no `new`.
pub fn refuse_new(vm: &mut Vm, args: Args) -> JsResult<()> {
    let refusal = |_| Err(vm.type_error(format!("{} is not a constructor", vm.function_name(args.callee()))));
    args.new_target().map_or(Ok(()), refusal)
}

fn construct_boolean(vm: &mut Vm, args: Args) -> JsResult {
    wrap_if_constructed(vm, args, args.get(0).is_truthy().into(), Proto::Boolean)
}

fn this_boolean(vm: &mut Vm, args: Args) -> JsResult {
    this_primitive(vm, args, "boolean", Value::as_boolean).map(Value::from)
}

fn construct_symbol(vm: &mut Vm, args: Args) -> JsResult {
    refuse_new(vm, args)?;
    let description = args.get(0).defined().map(|description| vm.to_string(description)).transpose()?;
    Ok(vm.new_symbol(description).into())
}

/// The symbols of `Symbol.for`, by their interned keys.
#[derive(Default)]
struct Registry(FxHashMap<Str, Symbol>);

trace_fields!(Registry { 0 });

fn symbol_for(vm: &mut Vm, args: Args) -> JsResult {
    let key = vm.to_string(args.get(0))?;
    let key = vm.intern(key);
    if let Some(&symbol) = vm.state::<Registry>().0.get(&key) {
        return Ok(symbol.into());
    }
    let mut symbol = vm.new_symbol(Some(key));
    symbol.is_registered = true;
    vm.state::<Registry>().0.insert(key, symbol);
    Ok(symbol.into())
}

fn key_for(vm: &mut Vm, args: Args) -> JsResult {
    match args.get(0).as_symbol() {
        Some(symbol) => Ok(symbol.description.filter(|_| symbol.is_registered).map(Value::from).unwrap_or_default()),
        None => Err(vm.type_error(format!("{} is not a symbol", vm.describe(args.get(0))))),
    }
}

fn this_symbol(vm: &mut Vm, args: Args) -> JsResult<Symbol> {
    this_primitive(vm, args, "symbol", Value::as_symbol)
}

fn symbol_value(vm: &mut Vm, args: Args) -> JsResult {
    this_symbol(vm, args).map(Value::from)
}

fn symbol_to_string(vm: &mut Vm, args: Args) -> JsResult {
    let symbol = this_symbol(vm, args)?;
    describe_symbol(vm, symbol).map(Value::from)
}

/// "Symbol(description)"
pub fn describe_symbol(vm: &mut Vm, symbol: Symbol) -> JsResult<Str> {
    let (opening, closing) = (vm.string("Symbol("), vm.string(")"));
    let start = vm.concat(opening, symbol.description.unwrap_or(vm.empty_string()))?;
    vm.concat(start, closing)
}
