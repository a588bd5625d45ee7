//! Runs modules, each after those that it imports.
//!
//! A depth-first search finds the cycles, whose members succeed or fail together. A module that has a top-level `await`,
//! or imports one that is still at it, *waits*: the search goes on without it, and a promise job takes it up later.

use gearbox_vm::{Args, JsResult, Root, Value, Vm};

use super::linking::copy_final_imports;
use super::{ModuleId, Modules};
use crate::anonymous;
use crate::eval::run;
use crate::promise::{self, Promise};

#[derive(Default)]
pub(super) struct Progress {
    search: Search,
    /// While the module waits, its place among those that do.
    waiting_since: Option<u64>,
    /// How many of its imports it waits for.
    unfinished: usize,
    dependents: Vec<ModuleId>,
    error: Option<Root>,
    /// For whoever asked to run this module.
    promise: Option<Root>,
}

#[derive(Clone, Copy, Default)]
enum Search {
    #[default]
    NotReached,
    /// On the search's stack. `lowest` is the lowest place there that it leads back to.
    Open { lowest: usize },
    /// `leader` is the first of its cycle to have been reached.
    Closed { leader: ModuleId },
}

impl ModuleId {
    fn progress<T>(self, vm: &mut Vm, access: impl FnOnce(&mut Progress) -> T) -> T {
        access(&mut self.record(vm).evaluation.borrow_mut())
    }

    fn leader(self, vm: &mut Vm) -> ModuleId {
        self.progress(vm, |progress| if let Search::Closed { leader } = progress.search { leader } else { self })
    }

    fn error(self, vm: &mut Vm) -> Option<Value> {
        self.progress(vm, |progress| progress.error.as_ref().map(Root::get))
    }

    fn promise(self, vm: &mut Vm) -> Option<Promise> {
        self.progress(vm, |progress| progress.promise.as_ref()?.get().downcast())
    }

    fn is_waiting(self, vm: &mut Vm) -> bool {
        self.progress(vm, |progress| progress.waiting_since.is_some())
    }

    fn rethrow_error(self, vm: &mut Vm) -> JsResult<()> {
        self.error(vm).map_or(Ok(()), |error| Err(vm.rethrow(error)))
    }
}

/// Starts to run a linked module, unless that has been done.
pub(super) fn evaluate(vm: &mut Vm, module: ModuleId) -> Promise {
    let module = module.leader(vm);
    if let Some(promise) = module.promise(vm) {
        return promise;
    }
    let (promise, mut stack) = (promise::new_promise(vm), Vec::new());
    let root = vm.root(promise);
    module.progress(vm, |progress| progress.promise = Some(root));
    match visit(vm, module, &mut stack) {
        Err(thrown) => {
            let error = vm.catch(thrown);
            for open in stack {
                let root = vm.root(error);
                open.progress(vm, |progress| {
                    (progress.search, progress.error) = (Search::Closed { leader: open }, Some(root))
                });
            }
            promise::reject(vm, promise, error);
        }
        Ok(()) if !module.is_waiting(vm) => promise::resolve(vm, promise, Value::UNDEFINED),
        Ok(()) => {}
    }
    promise
}

fn visit(vm: &mut Vm, module: ModuleId, stack: &mut Vec<ModuleId>) -> JsResult<()> {
    vm.check_stack()?;
    let record = module.record(vm);
    if !matches!(record.evaluation.borrow().search, Search::NotReached) {
        return module.rethrow_error(vm);
    }
    let (place, mut lowest, mut unfinished) = (stack.len(), stack.len(), 0);
    record.evaluation.borrow_mut().search = Search::Open { lowest };
    stack.push(module);
    for &import in record.requested() {
        visit(vm, import, stack)?;
        if let Search::Open { lowest: reached } = import.progress(vm, |progress| progress.search) {
            lowest = lowest.min(reached);
        }
        let import = import.leader(vm);
        import.rethrow_error(vm)?;
        if import.is_waiting(vm) {
            unfinished += 1;
            import.progress(vm, |progress| progress.dependents.push(module));
        }
    }
    record.evaluation.borrow_mut().search = Search::Open { lowest };
    if unfinished > 0 || record.module.is_async() {
        vm.state::<Modules>().waited += 1;
        let since = Some(vm.state::<Modules>().waited);
        module.progress(vm, |progress| (progress.waiting_since, progress.unfinished) = (since, unfinished));
    }
    if unfinished == 0 {
        execute(vm, module)?;
    }
    if lowest == place {
        for member in stack.split_off(place) {
            member.progress(vm, |progress| progress.search = Search::Closed { leader: module });
        }
    }
    Ok(())
}

/// Runs a module's own code: to its end, or to its first `await`.
fn execute(vm: &mut Vm, module: ModuleId) -> JsResult<()> {
    let record = module.record(vm);
    copy_final_imports(vm, &record)?;
    if let Some(running) = run(vm, || Ok(record.module.body()), record.context.get(), Value::UNDEFINED)?.downcast() {
        let handlers = [fulfilled, rejected].map(|handler| anonymous(vm, 1, handler, &[module.0.into()]));
        promise::then(vm, running, handlers, None);
    }
    Ok(())
}

fn succeed(vm: &mut Vm, module: ModuleId) {
    module.progress(vm, |progress| progress.waiting_since = None);
    module.promise(vm).inspect(|&promise| promise::resolve(vm, promise, Value::UNDEFINED));
}

fn fulfilled(vm: &mut Vm, args: Args) -> JsResult {
    let module = ModuleId::captured(args);
    if module.error(vm).is_some() {
        return Ok(Value::UNDEFINED);
    }
    succeed(vm, module);
    for ready in released_by(vm, module) {
        if ready.error(vm).is_some() {
            continue;
        }
        match execute(vm, ready) {
            Err(thrown) => {
                let error = vm.catch(thrown);
                fail(vm, ready, error);
            }
            Ok(()) if !ready.record(vm).module.is_async() => succeed(vm, ready),
            Ok(()) => {}
        }
    }
    Ok(Value::UNDEFINED)
}

/// The modules that can run now that `module` has, in the order in which they began to wait.
fn released_by(vm: &mut Vm, module: ModuleId) -> Vec<ModuleId> {
    let (mut ready, mut finishing) = (Vec::new(), vec![module]);
    while let Some(next) = finishing.pop() {
        for dependent in next.progress(vm, |progress| progress.dependents.clone()) {
            let is_last = |progress: &mut Progress| {
                progress.unfinished -= 1;
                progress.unfinished == 0
            };
            if dependent.leader(vm).error(vm).is_none() && dependent.progress(vm, is_last) {
                ready.push(dependent);
                finishing.extend((!dependent.record(vm).module.is_async()).then_some(dependent));
            }
        }
    }
    ready.sort_by_cached_key(|module| module.progress(vm, |progress| progress.waiting_since));
    ready
}

fn rejected(vm: &mut Vm, args: Args) -> JsResult {
    fail(vm, ModuleId::captured(args), args.get(0));
    Ok(Value::UNDEFINED)
}

/// Fails a waiting module and all that wait for it.
fn fail(vm: &mut Vm, module: ModuleId, error: Value) {
    let mut pending = vec![module];
    while let Some(module) = pending.pop() {
        if module.error(vm).is_none() {
            let root = vm.root(error);
            module.progress(vm, |progress| {
                (progress.error, progress.waiting_since) = (Some(root), None);
                pending.extend(progress.dependents.iter().rev());
            });
            module.promise(vm).inspect(|&promise| promise::reject(vm, promise, error));
        }
    }
}
