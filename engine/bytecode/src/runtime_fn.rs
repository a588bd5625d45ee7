//! The operations that `Instruction::Runtime` can ask for.
//!
//! Every executor runs one by calling the Rust function that was registered for it with the VM, so a new one needs no
//! change to any tier.

macro_rules! runtime_fns {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// An operation of the language that is too rare or too large to be an instruction.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum RuntimeFn {
            $($(#[$doc])* $name,)*
        }

        impl RuntimeFn {
            /// Every operation, in the order of their numbers.
            pub const ALL: &[RuntimeFn] = &[$(RuntimeFn::$name),*];

            /// The operation that a builtin written in JavaScript calls as `$Name(...)`.
            pub fn from_name(name: &str) -> Option<RuntimeFn> {
                match name {
                    $(stringify!($name) => Some(RuntimeFn::$name),)*
                    _ => None,
                }
            }
        }
    };
}

runtime_fns! {
    /// `(message)`: throws a TypeError.
    ThrowTypeError,
    /// `(message)`: a TypeError, for a `Throw` to throw.
    NewTypeError,
    /// `(message)`: a ReferenceError, for a `Throw` to throw.
    NewReferenceError,

    /// `(value)`: the value as an object.
    ToObject,
    /// `(value, object?)`: the value as a property key. With `object`, first a TypeError if that is nullish.
    ToPropertyKey,
    /// `(key, object)`: `key in object`.
    HasProperty,
    /// `(object, key, strict)`: `delete object[key]`.
    DeleteProperty,
    /// `(pattern, flags, cache)`: a regular expression literal. `cache` is the site's own array of one `undefined`.
    NewRegExp,
    /// `(site)`: a tagged template's strings. `site` is a constant `[cache, cooked strings, raw strings]`.
    GetTemplateObject,
    /// `(constant)`: a new array with the elements of a constant one.
    CopyArray,
    /// `(array, ...values)`: adds values or holes to an array literal.
    AppendElements,
    /// `(array, iterable)`: adds everything that `iterable` gives to an array literal.
    AppendSpread,
    /// `(object, source, ...keys)`: copies the enumerable own properties of `source`, but for `keys`.
    CopyProperties,
    /// `(object, value)`: `__proto__: value` in an object literal.
    SetLiteralPrototype,

    /// `(callee, this, array)`: a call with the elements of an array that the program cannot reach.
    CallWithArray,
    /// `(callee, this, ...arguments, iterable)`: a call whose last argument is spread.
    CallWithSpread,
    /// `(callee, new_target, array)`: as `CallWithArray`, for `new`.
    ConstructWithArray,
    /// `(callee, new_target, ...arguments, iterable)`: as `CallWithSpread`, for `new`.
    ConstructWithSpread,
    /// `(arguments, context, slots)`: ties each argument to its parameter's slot, given in a constant array that has
    /// `undefined` for a parameter whose name is repeated later. Returns the object to use as `arguments`.
    MapArguments,
    /// `(arguments)`: makes `callee` throw, for a sloppy function whose parameters are not plain names.
    RestrictArguments,
    /// `(arguments, start)`: an array of the arguments from `start` on.
    RestOfArguments,

    /// `(function, key, prefix?)`: names an anonymous function after a computed key.
    SetFunctionName,
    /// `(constructor, parent?)`: makes a class of a constructor, and returns its `prototype`.
    DefineClass,
    /// `(object, key, function)`: a class's method.
    DefineMethod,
    /// `(object, key, function, enumerable)`
    DefineGetter,
    /// `(object, key, function, enumerable)`
    DefineSetter,
    /// `(description)`: a private name.
    NewPrivateName,
    /// `(name, object)`: `#name in object`.
    HasPrivate,
    /// `(object)`: the prototype of an ordinary object, where `super` looks.
    GetSuperBase,
    /// `(base, key, this)`: `super[key]`.
    GetSuper,
    /// `(base, key, this, value, strict)`: `super[key] = value`.
    SetSuper,

    /// `(value)`: the keys that `for`-`in` visits, in an array that must not be changed.
    ForInKeys,
    /// `(value, key, keys)`: whether a key among those that `ForInKeys` gave is still there.
    ForInHasKey,
    /// `(iterator)`: calls its `return` while an exception is under way, and ignores what comes of that.
    CloseIteratorQuietly,
    /// `(iterable)`: its async iterator, or one made from its ordinary iterator.
    GetAsyncIterator,
    /// `(resource, is_async)`: the method that `using` calls at the end, or `undefined` for a nullish resource.
    GetDisposeMethod,
    /// `(error, suppressed)`: a SuppressedError.
    NewSuppressedError,

    /// `(function, body)`: a generator object. `body(mode, value)` resumes it; see [`Resume`].
    NewGenerator,
    /// `(function, body)`: an async generator object.
    NewAsyncGenerator,
    /// `(generator, value)`: answers the oldest request, and says whether another is waiting.
    AsyncGeneratorYield,
    /// `(generator, wants_value)`: the oldest request's mode or value.
    AsyncGeneratorRequest,
    /// `(generator, value)`: ends the generator with a result.
    AsyncGeneratorReturn,
    /// `(generator, error)`: ends the generator with an exception.
    AsyncGeneratorThrow,
    /// `()`: a pending promise.
    NewPromise,
    /// `(promise, value)`: resolves the promise, and returns it.
    ResolvePromise,
    /// `(promise, reason)`: rejects the promise, and returns it.
    RejectPromise,
    /// `(body, value)`: has a job call `body(mode, outcome)` once `value` is settled.
    Await,

    /// `(lets, consts, functions, vars, block_functions, deletable)`: checks and creates the global bindings of a
    /// script or `eval`, from five constant arrays of names.
    DeclareGlobals,
    /// `(name, function, deletable)`: sets a global function that `DeclareGlobals` allowed.
    DefineGlobalFunction,
    /// `(name, function)`: copies a block's function to the global variable, unless a lexical binding has its name.
    HoistGlobalFunction,
    /// `(name, value)`: ends the dead zone of a global `let`, `const` or `class`.
    InitializeGlobal,
    /// `(name)`: `delete name` for a global.
    DeleteGlobal,
    /// `(object, name, is_with)`: whether a `with` object, or the variables that `eval` added, bind `name`.
    HasBinding,
    /// `(object, name, strict)`: reads a binding that `HasBinding` found.
    GetBinding,
    /// `(object, name, strict, value)`: writes a binding that `HasBinding` found.
    SetBinding,
    /// `(variables, ...names)`: adds to the variables that `eval` gave a function, which are `undefined` until it has
    /// some, and returns them.
    DeclareEvalVariables,
    /// `(callee)`: whether this is the real `eval`.
    IsEval,
    /// `(caller, context, site, source)`: runs `source` in the scope that the frontend numbered `site`.
    DirectEval,
    /// `(caller, specifier, options)`: `import()`.
    DynamicImport,
    /// `(caller)`: `import.meta`.
    ImportMeta,
}

/// How the body of a generator or async function is resumed: the first of its two arguments.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resume {
    Next = 0,
    Throw = 1,
    Return = 2,
}
