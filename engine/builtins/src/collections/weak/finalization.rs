//! `FinalizationRegistry`. The collector only notes what has died; the host calls [`run_finalizers`] between tasks.

use std::cell::RefCell;
use std::rc::Rc;

use gearbox_vm::{Args, HostData, Instance, JsResult, Proto, Trace, Tracer, Value, Vm};
use rustc_hash::FxHashMap;

use super::require_weak_target;
use crate::fundamental::require_new;

/// The registrations with one token.
#[derive(Default)]
struct Group {
    /// Each target with its held value.
    alive: Vec<(Value, Value)>,
    /// The held values whose targets have died.
    due: Vec<Value>,
}

/// A registry, and a token there.
type Call = (Instance<Registry>, Value);

/// The calls that are due, unless they have been unregistered since.
#[derive(Clone, Default)]
struct Due(Rc<RefCell<Vec<Call>>>);

impl Trace for Due {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().trace(tracer);
    }
}

pub struct Registry {
    this: Option<Instance<Registry>>,
    callback: Value,
    /// By token. `undefined` stands for none, and for those that have died.
    groups: FxHashMap<Value, Group>,
    due: Due,
}

impl Trace for Registry {
    fn trace(&self, tracer: &mut Tracer) {
        let is_weak = tracer.defer_weak_references();
        self.callback.trace(tracer);
        for (token, group) in &self.groups {
            group.due.trace(tracer);
            if is_weak {
                tracer.count_external_bytes(size_of_val(&*group.alive));
                group.alive.iter().for_each(|(_, held)| held.trace(tracer));
            } else {
                token.trace(tracer);
                group.alive.trace(tracer);
            }
        }
    }
}

impl HostData for Registry {
    const NAME: &'static str = "FinalizationRegistry";

    fn clear_dead(&mut self, tracer: &Tracer) {
        let orphans: Vec<_> = self.groups.extract_if(|&token, _| !tracer.is_alive(token)).collect();
        let tokenless = self.groups.entry(Value::UNDEFINED).or_default();
        // A group with calls due has its token in `Due`, so these have none.
        tokenless.alive.extend(orphans.into_iter().flat_map(|(_, group)| group.alive));
        for (&token, group) in &mut self.groups {
            for (_, held) in group.alive.extract_if(.., |(target, _)| !tracer.is_alive(*target)) {
                group.due.push(held);
                self.due.0.borrow_mut().extend(self.this.map(|registry| (registry, token)));
            }
        }
    }
}

pub fn install(vm: &mut Vm) {
    vm.define_constructor(Registry::NAME, 1, construct, Proto::FinalizationRegistry);
    vm.define(vm.proto(Proto::FinalizationRegistry))
        .method("register", 2, register)
        .method("unregister", 1, unregister)
        .tag(Registry::NAME);
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let (new_target, callback) = (require_new(vm, args)?, vm.require_callable(args.get(0))?);
    let prototype = vm.prototype_for(Some(new_target), Proto::FinalizationRegistry)?;
    let due = vm.state::<Due>().clone();
    let registry =
        vm.new_instance(Some(prototype), Registry { this: None, callback, groups: FxHashMap::default(), due });
    registry.write(vm).this = Some(registry);
    Ok(registry.into())
}

fn register(vm: &mut Vm, args: Args) -> JsResult {
    let registry = vm.require::<Registry>(args.this())?;
    let (target, held, token) = (require_weak_target(vm, args.get(0))?, args.get(1), args.get(2));
    if target == held {
        return Err(vm.type_error("The held value must not be the target"));
    }
    token.defined().map(|token| require_weak_target(vm, token)).transpose()?;
    registry.write(vm).groups.entry(token).or_default().alive.push((target, held));
    vm.charge_external_bytes(2 * size_of::<Value>());
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, args: Args) -> JsResult {
    let (registry, token) = (vm.require::<Registry>(args.this())?, require_weak_target(vm, args.get(0))?);
    let removed = registry.write(vm).groups.remove(&token);
    Ok(removed.is_some_and(|group| group.alive.len() + group.due.len() > 0).into())
}

/// Calls the registries' callbacks for the targets that have died, and says whether there were any.
pub fn run_finalizers(vm: &mut Vm) -> JsResult<bool> {
    let (due, mut has_run) = (vm.state::<Due>().clone(), false);
    for (registry, token) in std::iter::from_fn(|| due.0.borrow_mut().pop()) {
        if let Some(held) = registry.write(vm).groups.get_mut(&token).and_then(|group| group.due.pop()) {
            vm.call(registry.callback, Value::UNDEFINED, &[held])?;
            has_run = true;
        }
    }
    Ok(has_run)
}
