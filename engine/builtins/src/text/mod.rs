//! Strings, regular expressions, JSON and dates.

mod date;
mod json;
pub mod regexp;
mod search;
mod string;
mod substitution;
mod units;

use gearbox_vm::Vm;
pub use json::parse_json;

pub fn install(vm: &mut Vm) {
    string::install(vm);
    regexp::install(vm);
    json::install(vm);
    date::install(vm);
}
