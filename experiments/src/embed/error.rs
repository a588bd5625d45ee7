//! Exceptions as Rust sees them, and Rust's errors as JavaScript does.

use gearbox_builtins::shell::report;
use gearbox_vm::{ErrorKind, Throw, Vm};

use super::Value;

/// An exception, an unhandled rejection, or a failure on Rust's side. It prints as `gearbox run` would report it.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    thrown: Option<Value>,
}

impl Error {
    /// What JavaScript threw or rejected with. A host function that returns this error throws that value again.
    pub fn thrown(&self) -> Option<&Value> {
        self.thrown.as_ref()
    }

    pub(super) fn caught(vm: &mut Vm, throw: Throw) -> Error {
        let exception = vm.catch(throw);
        Error::reported(vm, "Uncaught", exception)
    }

    pub(super) fn rejected(vm: &mut Vm, reason: gearbox_vm::Value) -> Error {
        Error::reported(vm, "Rejected with", reason)
    }

    fn reported(vm: &mut Vm, heading: &str, value: gearbox_vm::Value) -> Error {
        Error { message: report(vm, heading, value).trim_end().to_owned(), thrown: Some(Value::export(vm, value)) }
    }

    pub(super) fn throw(&self, vm: &mut Vm) -> Throw {
        match self.thrown.as_ref().map(|thrown| thrown.import(vm)) {
            Some(imported) => imported.map_or_else(|refusal| refusal, |value| vm.throw(value)),
            None => vm.throw_error(ErrorKind::Error, &self.message),
        }
    }
}

/// JavaScript sees it as an `Error` with this message.
impl From<String> for Error {
    fn from(message: String) -> Error {
        Error { message, thrown: None }
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        message.to_owned().into()
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
