//! The code of recent short strings given to `eval` and `Function`. A string that comes again is not compiled again,
//! and its code can get hot.

use std::rc::Rc;

use gearbox_bytecode::{FunctionKind, FunctionTemplate, SyntaxError};
use gearbox_vm::{Closure, Code, Gc, JsResult, Str, Trace, Tracer, Value, Vm};

const CAPACITY: usize = 64;
const MAX_LENGTH: usize = 4096;

/// Everything but the text that decides what the code is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Eval,
    /// With the caller and its site.
    DirectEval(Gc<Code>, i32),
    /// With the interned parameters.
    Function(FunctionKind, Str),
}

/// By the address of the interned text.
struct Recent([Option<(Str, Purpose, Gc<Code>)>; CAPACITY]);

impl Default for Recent {
    fn default() -> Recent {
        Recent([None; _])
    }
}

impl Trace for Recent {
    fn trace(&self, tracer: &mut Tracer) {
        for &(text, purpose, code) in self.0.iter().flatten() {
            (text, code).trace(tracer);
            match purpose {
                Purpose::Eval => {}
                Purpose::DirectEval(caller, _) => caller.trace(tracer),
                Purpose::Function(_, parameters) => parameters.trace(tracer),
            }
        }
    }
}

/// A closure over `context` for `text`, which `compile` turns into a template if need be.
pub(crate) fn closure(
    vm: &mut Vm,
    text: Str,
    purpose: Purpose,
    context: Value,
    compile: impl FnOnce(&mut Vm) -> Result<Rc<FunctionTemplate>, SyntaxError>,
) -> JsResult<Closure> {
    let key = (text.len() <= MAX_LENGTH).then(|| vm.intern(text));
    let place = key.map_or(0, |key| (key.id().wrapping_mul(0x9E37_79B1) >> 16) as usize % CAPACITY);
    if let Some((known, known_purpose, code)) = vm.state::<Recent>().0[place]
        && (Some(known), known_purpose) == (key, purpose)
    {
        return Ok(vm.new_closure(code, context));
    }
    let template = vm.as_chore(gearbox_vm::profile::Chore::Parser, compile).map_err(|error| vm.source_error(error))?;
    // Each evaluation of a text gives its tagged templates new arrays of strings, and those belong to the code.
    let may_be_shared = |_: &Str| !template.source.text.contains('`');
    let (key, closure) = (key.filter(may_be_shared), vm.instantiate(template.clone(), context));
    if let Some(key) = key {
        vm.state::<Recent>().0[place] = Some((key, purpose, closure.code));
    }
    Ok(closure)
}
