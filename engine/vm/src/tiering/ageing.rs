//! Code that falls out of use is freed.
//!
//! The top tier does not count its calls. So each major collection puts every function to sleep: its next call polls,
//! which wakes it. One that sleeps through `code.max_age` collections loses its machine code and, unless it has been inlined
//! into another, its bytecode and feedback. Should it be called after all, it starts again from its source.

use rustc_hash::FxHashSet;

use crate::events::Event;
use crate::{CellKind, Code, Gc, Vm};

impl Vm {
    /// Must follow a major collection, when every watched cell is alive.
    pub(crate) fn age_code(&mut self) {
        let max_age = self.options.count("code.max_age");
        let functions =
            self.watched_cells().iter().filter(|cell| cell.kind == CellKind::Code).map(|cell| cell.cast::<Code>());
        let functions: Vec<Gc<Code>> = functions.filter(|code| max_age > 0 && code.bytecode.is_some()).collect();
        let frames = std::iter::successors(self.frame.existing(), |frame| frame.caller().existing());
        let running: FxHashSet<u32> = frames.filter_map(|frame| Some(frame.callee().as_closure()?.code.id())).collect();
        let inlined: FxHashSet<u32> = functions.iter().flat_map(|code| code.inlined_callees()).map(Gc::id).collect();
        let (mut machine_code_bytes, mut bytecode_bytes) = (0, 0);
        for mut code in
            functions.into_iter().filter(|code| !running.contains(&code.id()) && !code.progress.is_compiling)
        {
            code.progress.hotness += code.unreported_hotness();
            code.grant(0);
            (code.has_machine_code, code.entry) = (false, self.tiering.interpreter_entry());
            code.progress.age += 1;
            if code.progress.age <= max_age {
                continue;
            }
            for machine_code in std::mem::take(&mut code.progress.installed) {
                machine_code_bytes += machine_code.retire();
            }
            code.progress.hotness_at_last_deopt = code.progress.hotness;
            if !inlined.contains(&code.id()) && !self.is_inspected() {
                bytecode_bytes += code.unlink();
            }
        }
        if machine_code_bytes + bytecode_bytes > 0 {
            self.emit(|_| Event::Ageing { machine_code_bytes, bytecode_bytes });
        }
    }

    pub(super) fn wake(&mut self, mut code: Gc<Code>) {
        if std::mem::take(&mut code.progress.age) > 0 {
            self.update_entry(code);
        }
    }
}
