//! `WeakRef`.

use gearbox_runtime::{anonymous, enqueue_job};
use gearbox_vm::{Args, HostData, JsResult, Proto, Trace, Tracer, Value, Vm};
use rustc_hash::FxHashSet;

use super::require_weak_target;
use crate::fundamental::require_new;

/// The target, or `undefined` once that has died.
pub struct WeakRef(pub Value);

impl Trace for WeakRef {
    fn trace(&self, tracer: &mut Tracer) {
        if !tracer.defer_weak_references() {
            self.0.trace(tracer);
        }
    }
}

impl HostData for WeakRef {
    const NAME: &'static str = "WeakRef";

    fn clear_dead(&mut self, tracer: &Tracer) {
        if !tracer.is_alive(self.0) {
            self.0 = Value::UNDEFINED;
        }
    }
}

/// The targets that the running job has seen. They must not die before it ends.
#[derive(Default)]
struct Seen(FxHashSet<Value>);

impl Trace for Seen {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|target| target.trace(tracer));
    }
}

fn keep_during_job(vm: &mut Vm, target: Value) -> Value {
    let seen = &mut vm.state::<Seen>().0;
    if seen.insert(target) && seen.len() == 1 {
        let release = |vm: &mut Vm, _| {
            *vm.state() = Seen::default();
            Ok(Value::UNDEFINED)
        };
        let release = anonymous(vm, 0, release, &[]);
        enqueue_job(vm, release);
    }
    target
}

pub fn install(vm: &mut Vm) {
    vm.define_constructor(WeakRef::NAME, 1, construct, Proto::WeakRef);
    vm.define(vm.proto(Proto::WeakRef))
        .method("deref", 0, |vm, args| vm.require::<WeakRef>(args.this()).map(|weak| keep_during_job(vm, weak.0)))
        .tag(WeakRef::NAME);
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let (new_target, target) = (require_new(vm, args)?, require_weak_target(vm, args.get(0))?);
    let prototype = vm.prototype_for(Some(new_target), Proto::WeakRef)?;
    keep_during_job(vm, target);
    Ok(vm.new_instance(Some(prototype), WeakRef(target)).into())
}
