//! Exceptions, and the errors that the engine itself throws.

use gearbox_bytecode::SyntaxError;

use crate::{
    Attributes, HostData, Instance, Object, Property, Proto, StackEntry, Str, Unpacked, Value, Vm, trace_fields,
};

/// Says that an exception is pending in the VM. [`Vm::catch`] takes it.
#[derive(Debug)]
pub struct Throw;

/// A result, or a pending exception.
pub type JsResult<T = Value> = Result<T, Throw>;

/// The errors that the engine throws.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    Error,
    Range,
    Reference,
    Syntax,
    Type,
    Uri,
}

/// The data of every error object.
pub struct ErrorData {
    /// The calls that were in progress when it was made, innermost first.
    pub stack: Vec<StackEntry>,
    /// The value of `stack`, once it has been read.
    pub stack_text: Option<Str>,
    /// For an error in source text, where it is.
    pub syntax: Option<Box<SyntaxError>>,
}

trace_fields!(ErrorData { stack, stack_text });

impl HostData for ErrorData {
    const NAME: &'static str = "Error";
}

/// The most characters of a string that a message quotes.
const MAX_QUOTED: usize = 100;

impl Vm {
    /// Makes `value` the pending exception.
    pub fn throw(&mut self, value: impl Into<Value>) -> Throw {
        let value = value.into();
        // An error has a stack of its own.
        let limit = if value.downcast::<ErrorData>().is_some() { 1 } else { StackEntry::DEFAULT_LIMIT };
        self.last_throw = (value, self.stack_trace(limit));
        self.rethrow(value)
    }

    /// Makes `value` pending again, without changing where it was thrown.
    pub fn rethrow(&mut self, value: Value) -> Throw {
        self.exception = value;
        Throw
    }

    /// Takes the pending exception.
    pub fn catch(&mut self, _: Throw) -> Value {
        std::mem::take(&mut self.exception)
    }

    /// The last exception, and the calls in progress when it was thrown. For an error object, only the innermost.
    pub fn last_throw(&self) -> (Value, &[StackEntry]) {
        (self.last_throw.0, &self.last_throw.1)
    }

    /// An error object without a message, which records the current stack.
    pub fn new_error_object(&mut self, prototype: Object) -> Instance<ErrorData> {
        self.new_error_below(prototype, Value::UNDEFINED)
    }

    /// As `new_error_object`, but if `function` is a closure, the stack starts at the caller of its innermost call.
    pub fn new_error_below(&mut self, prototype: Object, function: Value) -> Instance<ErrorData> {
        let stack = self.error_stack_trace(function.as_closure().map(|closure| closure.code));
        self.new_instance(Some(prototype), ErrorData { stack, stack_text: None, syntax: None })
    }

    pub fn new_error(&mut self, kind: ErrorKind, message: &str) -> Instance<ErrorData> {
        let error = self.new_error_object(self.proto(match kind {
            ErrorKind::Error => Proto::Error,
            ErrorKind::Range => Proto::RangeError,
            ErrorKind::Reference => Proto::ReferenceError,
            ErrorKind::Syntax => Proto::SyntaxError,
            ErrorKind::Type => Proto::TypeError,
            ErrorKind::Uri => Proto::UriError,
        }));
        let message = self.string(message);
        error.object().put(self, self.names.message, Property::data(message, Attributes::HIDDEN));
        error
    }

    #[cold]
    pub fn throw_error(&mut self, kind: ErrorKind, message: impl AsRef<str>) -> Throw {
        let error = self.new_error(kind, message.as_ref());
        self.throw(error)
    }

    #[cold]
    pub fn type_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Type, message)
    }

    #[cold]
    pub fn range_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Range, message)
    }

    #[cold]
    pub fn reference_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Reference, message)
    }

    #[cold]
    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Syntax, message)
    }

    /// Throws a SyntaxError that knows where in the source it is.
    #[cold]
    pub fn source_error(&mut self, error: SyntaxError) -> Throw {
        let object = self.new_error(ErrorKind::Syntax, &error.message);
        object.write(self).syntax = Some(Box::new(error));
        self.throw(object)
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// A RangeError if the native stack is nearly used up. Rust code that recurses on a program's data calls this.
    #[inline(always)]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if self.is_native_stack_low() { Err(self.stack_overflow()) } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn is_native_stack_low(&self) -> bool {
        let marker = std::mem::MaybeUninit::<u8>::uninit();
        marker.as_ptr().addr() < self.native_stack_limit
    }

    /// `value` itself, or a TypeError if it is not a function.
    #[inline]
    pub fn require_callable(&mut self, value: Value) -> JsResult {
        if value.is_callable() {
            Ok(value)
        } else {
            Err(self.type_error(format!("{} is not a function", self.describe(value))))
        }
    }

    /// `value` as an object, or a TypeError.
    #[inline]
    pub fn require_object(&mut self, value: Value) -> JsResult<Object> {
        value.as_object().ok_or_else(|| self.type_error(format!("{} is not an object", self.describe(value))))
    }

    /// `value` as an object with a `T` inside, or a TypeError.
    #[inline]
    pub fn require<T: HostData>(&mut self, value: Value) -> JsResult<Instance<T>> {
        value.downcast().ok_or_else(|| self.type_error(format!("{} is not of type {}", self.describe(value), T::NAME)))
    }

    /// A value in a few words, for a message. Runs no JavaScript.
    pub fn describe(&self, value: Value) -> String {
        match value.unpack() {
            Unpacked::Number(number) => ryu_js::Buffer::new().format(number).to_owned(),
            Unpacked::String(string) => {
                format!("\"{}\"", string.to_rust_string().chars().take(MAX_QUOTED).collect::<String>())
            }
            Unpacked::Symbol(symbol) => crate::Key::from(symbol).to_string(),
            Unpacked::BigInt(bigint) => format!("{}n", bigint.value),
            Unpacked::Object(object) if object.is_callable() => format!("function {}", self.function_name(value)),
            Unpacked::Object(object) => {
                let name = object.peek(self.names.constructor).map(|constructor| self.function_name(constructor));
                format!("#<{}>", name.filter(|name| !name.is_empty()).unwrap_or_else(|| object.class().name.to_owned()))
            }
            _ => format!("{value:?}"),
        }
    }

    /// A function's name, or nothing. Runs no JavaScript.
    pub fn function_name(&self, function: Value) -> String {
        let own = function.as_object().and_then(|object| object.own_named(self.names.name)?.value()?.as_string());
        let native = || function.as_native().map(|native| native.name);
        let declared = || function.as_closure().map(|closure| closure.code.template.name.to_string());
        own.or_else(native).map(|name| name.to_rust_string()).or_else(declared).unwrap_or_default()
    }
}
