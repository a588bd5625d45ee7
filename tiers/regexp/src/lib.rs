//! Compiles hot regular expressions to backtracking matchers in machine code.
//!
//! `parse` turns a pattern into a `tree` for one width of subject, in which case and classes have become plain sets
//! of characters. `emit` writes the code. What it declines, such as classes of strings, stays with the engine's
//! interpreter, and so does a match that overflows the backtrack stack.

mod case;
mod emit;
mod next;
mod parse;
mod set;
mod tree;

use std::cell::{OnceCell, RefCell};
use std::mem::MaybeUninit;
use std::rc::Rc;

use gearbox_builtins::regexp::{Flags, GaveUp, Matcher, PatternCompiler, set_pattern_compiler};
use gearbox_vm::tiering::CodeMemory;
use gearbox_vm::{Options, Setting, Units, Vm, with_units};

/// The room for backtracking. Only what a match uses is ever touched.
const STACK_BYTES: usize = 64 << 20;
/// Larger matchers are declined. Code takes more bytes to use a variable or to push than those take themselves, so this
/// also bounds the variables and what is pushed between two checks of the stack.
const MAX_CODE_BYTES: usize = 1 << 20;

/// Adds this compiler's options.
pub fn declare_options(options: &mut Options) {
    options.declare("regexp.compile", Setting::Flag(true), "compile hot regular expressions to machine code");
    options.declare(
        "regexp.threshold",
        Setting::Count(8),
        "hotness, in runs, at which a regular expression is compiled",
    );
}

/// Has the engine compile its hot patterns, if its options say so.
pub fn install(vm: &mut Vm) {
    if vm.options.flag("regexp.compile") {
        set_pattern_compiler(vm, Compiler::default(), vm.options.count("regexp.threshold"));
    }
}

/// A matcher's variables, and then its backtrack stack. Matchers never nest, so they share one.
type Workspace = Rc<RefCell<Box<[MaybeUninit<u64>]>>>;

/// The compiler of one engine.
#[derive(Default)]
pub struct Compiler {
    cases: case::Cases,
    workspace: OnceCell<Workspace>,
}

impl PatternCompiler for Compiler {
    fn compile(&self, vm: &mut Vm, source: Units, flags: Flags, wide: bool) -> Option<Box<dyn Matcher>> {
        gearbox_x64::set_up(vm).ok()?;
        let (code, group_count) =
            parse::with_tree(source, flags, wide, &self.cases, |tree| (emit::matcher(tree), tree.group_count))?;
        let code = (code.len() <= MAX_CODE_BYTES).then(|| vm.add_machine_code(&code))??;
        vm.name_code(&*code, || "regexp".into());
        let address = std::ptr::with_exposed_provenance::<()>(code.addresses().start);
        // SAFETY: `emit::matcher` makes a function with this signature, and the matcher keeps its memory.
        let entry = unsafe { std::mem::transmute::<*const (), emit::Entry>(address) };
        let allocate = || Rc::new(RefCell::new(Box::new_uninit_slice((STACK_BYTES + 2 * MAX_CODE_BYTES) / 8)));
        let workspace = self.workspace.get_or_init(allocate).clone();
        Some(Box::new(Compiled { entry, _code: code, wide, group_count, workspace }))
    }
}

struct Compiled {
    entry: emit::Entry,
    _code: Box<dyn CodeMemory>,
    wide: bool,
    group_count: usize,
    workspace: Workspace,
}

impl Matcher for Compiled {
    fn find(&self, subject: Units, start: usize, offsets: &mut [u32]) -> Result<bool, GaveUp> {
        assert!(subject.is_wide() == self.wide && start <= subject.len() && offsets.len() == 2 * self.group_count);
        let (units, mut workspace) = (with_units!(subject, |units| units.as_ptr().cast()), self.workspace.borrow_mut());
        // SAFETY: the subject and the offsets are what the code was made for, as checked above, and it stays within the
        // workspace because of `MAX_CODE_BYTES`.
        match unsafe { (self.entry)(units, subject.len(), start, offsets.as_mut_ptr(), workspace.as_mut_ptr().cast()) }
        {
            emit::Outcome::GaveUp => Err(GaveUp),
            outcome => Ok(outcome == emit::Outcome::Found),
        }
    }
}
