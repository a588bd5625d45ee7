//! Tiering as a script can ask for it.

use gearbox_bytecode::Reg;

use crate::profile::Chore;
use crate::{Args, Closure, Code, Gc, JsResult, Vm};

impl Vm {
    /// The tier whose code the next call would run, or nothing for the interpreter.
    pub fn tier_of(&self, code: Gc<Code>) -> Option<&'static str> {
        code.progress.best(None).map(|(best, _)| self.tier_name(best))
    }

    /// Compiles `function` with the feedback that it has, and waits for that. `call` is the running native function's.
    pub fn compile_now(&mut self, call: Args, function: Closure, tier: &str) -> JsResult<()> {
        let Some(index) = self.tiering.descriptions.iter().position(|known| known.name == tier) else {
            return Err(self.range_error(format!("This engine has no tier `{tier}`")));
        };
        function.code.link(self)?;
        self.wait_for_compilation(function.code);
        // A tier reads the function from a frame, so the native's own is lent.
        let (frame, native) = (call.0, call.callee());
        self.without_collection(|vm| {
            frame.set(Reg::CALLEE, function.into());
            vm.as_chore(Chore::Compiler, |vm| vm.compile(frame, index, None));
            frame.set(Reg::CALLEE, native);
        });
        self.wait_for_compilation(function.code);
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
