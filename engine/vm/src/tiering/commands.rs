//! Compilations that no policy has asked for, but a script or the option `compile_ahead`.

use crate::profile::Chore;
use crate::{Code, Gc, JsResult, Vm};

impl Vm {
    /// The tier whose code the next call would run, or nothing for the interpreter.
    pub fn tier_of(&self, code: Gc<Code>) -> Option<&'static str> {
        code.progress.best(None).map(|(best, _)| self.tier_name(best))
    }

    /// Compiles a function with the feedback that it has, and waits for that.
    pub fn compile_now(&mut self, code: Gc<Code>, tier: &str) -> JsResult<()> {
        match self.tiering.descriptions.iter().position(|known| known.name == tier) {
            Some(index) => self.link_and_compile(code, index),
            None => Err(self.range_error(format!("This engine has no tier `{tier}`"))),
        }
    }

    /// Has the highest tier compile every function that is nested in `root`, which is linked.
    pub(super) fn compile_ahead(&mut self, root: Gc<Code>) {
        let Some(highest) = self.tiering.descriptions.len().checked_sub(1) else { return };
        // Each of these is kept alive by its parent.
        let mut parents = vec![root];
        while let Some(parent) = parents.pop() {
            for index in 0..parent.child_count() {
                let child = parent.child(self, index);
                match self.link_and_compile(child, highest) {
                    Ok(()) => parents.push(child),
                    // A function that is past a limit throws when it is called, as it does in any other mode.
                    Err(throw) => _ = self.catch(throw),
                }
            }
        }
    }

    fn link_and_compile(&mut self, code: Gc<Code>, tier: usize) -> JsResult<()> {
        code.link(self)?;
        self.wait_for_compilation(code);
        self.as_chore(Chore::Compiler, |vm| vm.compile(code, None, tier, None, false));
        self.wait_for_compilation(code);
        Ok(())
    }

    /// Throws away the function's code of every tier that speculates.
    pub fn deoptimize_now(&mut self, code: Gc<Code>) {
        self.wait_for_compilation(code);
        let mut installed = code.progress.installed.clone();
        installed.retain(|installed| self.tiering.descriptions[installed.tier].speculates);
        installed.into_iter().for_each(|installed| self.invalidate(installed));
    }

    fn wait_for_compilation(&mut self, code: Gc<Code>) {
        let is_compiling = || code.progress.is_compiling;
        while is_compiling() {
            std::thread::sleep(std::time::Duration::from_micros(100));
            self.install_finished();
        }
    }
}
