//! The iterator protocol, for Rust code.

use gearbox_vm::{
    Array, Definer, Dense, Gc, HostData, JsResult, List, NativeFn, Object, Proto, Shape, Throw, Value, Vm, trace_fields,
};

/// An iterator and its `next` method.
#[derive(Clone, Copy)]
pub struct Iter {
    pub object: Object,
    pub next: Value,
    /// What `next` does short of making a result, if it is a standard one.
    shortcut: Option<&'static Methods>,
}

trace_fields!(Iter { object, next });

impl Iter {
    /// GetIterator.
    pub fn of(vm: &mut Vm, iterable: Value) -> JsResult<Iter> {
        let method = if iterable.is_nullish() { iterable } else { vm.get(iterable, vm.symbols.iterator)? };
        if !method.is_callable() {
            return Err(vm.type_error(format!("{} is not iterable", vm.describe(iterable))));
        }
        Iter::from_method(vm, iterable, method)
    }

    /// GetIteratorFromMethod.
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> JsResult<Iter> {
        let iterator = vm.call(method, iterable, &[])?;
        let object = iterator
            .as_object()
            .ok_or_else(|| vm.type_error("Result of the Symbol.iterator method is not an object"))?;
        Iter::direct(vm, object)
    }

    /// GetIteratorDirect.
    pub fn direct(vm: &mut Vm, object: Object) -> JsResult<Iter> {
        let next = object.get(vm, vm.names.next)?;
        let shortcut = vm.state::<Shortcuts>().0.iter().find(|known| known.next == next).map(|known| known.methods);
        Ok(Iter { object, next, shortcut })
    }

    /// The next result object, unless it is done.
    pub fn step(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        let result = vm.call(self.next, self.object.into(), &[])?;
        let result = require_result(vm, result)?;
        Ok((!result.get(vm, vm.names.done)?.is_truthy()).then_some(result))
    }

    /// The next value, if there is one.
    #[inline]
    pub fn step_value(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        if let Some(methods) = self.shortcut {
            vm.check_stack()?;
            return (methods.step)(vm, self.object.into());
        }
        self.step(vm)?.map(|result| result.get(vm, vm.names.value)).transpose()
    }

    /// Appends all the remaining values to an array that no program has seen.
    pub fn append_to(self, vm: &mut Vm, array: Array) -> JsResult<()> {
        if self.shortcut.is_some_and(|methods| (methods.drain)(vm, self.object, array)) {
            return Ok(());
        }
        while let Some(value) = self.step_value(vm)? {
            if array.len() == u32::MAX {
                return Err(vm.invalid_array_length());
            }
            array.push(vm, value);
        }
        Ok(())
    }
}

/// A kind of iterator that is written in Rust.
pub trait NativeIterator: HostData {
    /// The next value, or `None` at the end. The iterator may be any value.
    fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>>;

    /// Appends all the remaining values to `array`, if there is a quicker way than by steps. Says whether it did.
    fn drain(_vm: &mut Vm, _iterator: Object, _array: Array) -> bool {
        false
    }
}

/// The functions of a [`NativeIterator`].
struct Methods {
    step: fn(&mut Vm, Value) -> JsResult<Option<Value>>,
    drain: fn(&mut Vm, Object, Array) -> bool,
}

struct Shortcut {
    next: Value,
    methods: &'static Methods,
}

trace_fields!(Shortcut { next });

#[derive(Default)]
struct Shortcuts(Vec<Shortcut>);

trace_fields!(Shortcuts { 0 });

/// Gives a prototype of iterators its `next` and its tag, and lets Rust code step through them without results.
pub fn define_iterator<I: NativeIterator>(vm: &mut Vm, proto: Proto) -> Definer<'_> {
    let next: NativeFn =
        |vm, args| I::step(vm, args.this()).map(|value| new_result(vm, value.unwrap_or_default(), value.is_none()));
    let (prototype, key) = (vm.proto(proto), vm.names.next);
    vm.define(prototype).method(key, 0, next).tag(I::NAME);
    let next = prototype.peek(key).expect("it was just defined");
    vm.state::<Shortcuts>().0.push(Shortcut { next, methods: &const { Methods { step: I::step, drain: I::drain } } });
    vm.define(prototype)
}

/// What an iterator's method returned, or a TypeError if that is no object.
pub fn require_result(vm: &mut Vm, result: Value) -> JsResult<Object> {
    result.as_object().ok_or_else(|| vm.type_error(format!("Iterator result {} is not an object", vm.describe(result))))
}

/// Tells an iterator that no more values are wanted.
pub fn close(vm: &mut Vm, iterator: Object) -> JsResult<()> {
    if let Some(method) = vm.get_method(iterator.into(), vm.names.return_)? {
        let result = vm.call(method, iterator.into(), &[])?;
        require_result(vm, result)?;
    }
    Ok(())
}

pub(crate) fn close_quietly(vm: &mut Vm, iterator: Object) {
    if let Err(ignored) = close(vm, iterator) {
        vm.catch(ignored);
    }
}

/// Closes an iterator because of the pending exception, which stays pending whatever the iterator does.
pub fn close_after(vm: &mut Vm, iterator: Object, thrown: Throw) -> Throw {
    let exception = vm.catch(thrown);
    close_quietly(vm, iterator);
    vm.rethrow(exception)
}

/// The elements of an array whose iteration would only read them, a hole as `undefined`.
pub fn plain_elements<'a>(vm: &Vm, iterable: Value) -> Option<Dense<'a>> {
    iterable.as_object().filter(|_| vm.is_plain_array(iterable) && vm.holes_are_undefined())?.dense()
}

/// Gives `visit` each value of an iterable, and closes the iterator if `visit` fails.
pub fn iterate(vm: &mut Vm, iterable: Value, mut visit: impl FnMut(&mut Vm, Value) -> JsResult<()>) -> JsResult<()> {
    if let Some(array) = iterable.as_object().and_then(Object::as_array).filter(|_| vm.is_plain_array(iterable)) {
        for index in (0..).take_while(|&index| index < array.len()) {
            let stored = array.object().dense().and_then(|elements| elements.get(index as usize));
            let value = stored.map_or_else(|| array.object().get(vm, index), Ok)?;
            visit(vm, value)?;
        }
        return Ok(());
    }
    let iterator = Iter::of(vm, iterable)?;
    while let Some(value) = iterator.step_value(vm)? {
        visit(vm, value).map_err(|thrown| close_after(vm, iterator.object, thrown))?;
    }
    Ok(())
}

/// All the values of an iterable.
pub fn to_list(vm: &mut Vm, iterable: Value) -> JsResult<List<Value>> {
    let mut values = List::new();
    iterate(vm, iterable, |vm, value| {
        values.push(vm, value);
        Ok(())
    })?;
    Ok(values)
}

#[derive(Default)]
struct ResultShape(Option<Gc<Shape>>);

trace_fields!(ResultShape { 0 });

/// `{ value, done }`
#[inline]
pub fn new_result(vm: &mut Vm, value: Value, done: bool) -> Value {
    let shape = vm.state::<ResultShape>().0.unwrap_or_else(|| {
        let shape = vm.literal_shape(&[vm.names.value, vm.names.done]);
        *vm.state::<ResultShape>().0.insert(shape)
    });
    vm.new_literal(shape, &[value, done.into()]).into()
}
