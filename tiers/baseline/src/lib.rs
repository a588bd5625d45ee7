//! The baseline tier: a template compiler with no intermediate representation.
//!
//! Each bytecode instruction becomes one or a few templates. A template is encoded once, and from
//! then on only copied, with its holes patched. The code keeps the interpreter's frame and goes on gathering feedback.
//! What the feedback says at compile time only chooses which fast path lies inline; the code is right for any value.

#![forbid(unsafe_code)]

mod catalog;
mod encode;
mod link;
mod select;
mod template;

use gearbox_vm::Vm;
use gearbox_vm::tiering::{Artifact, Compilation, Costs, Job, Request, Tier};

/// The baseline tier.
#[derive(Default)]
pub struct Baseline {
    linker: link::Linker,
}

impl Tier for Baseline {
    fn name(&self) -> &'static str {
        "baseline"
    }

    fn default_threshold(&self) -> u32 {
        12
    }

    fn costs(&self) -> Costs {
        Costs { compile_ns_per_byte: 15, speed_percent: 250 }
    }

    fn speculates(&self) -> bool {
        false
    }

    fn set_up(&mut self, vm: &mut Vm) -> Result<(), String> {
        gearbox_x64::set_up(vm)?;
        self.linker.catalog.encode_common();
        Ok(())
    }

    fn compile(&mut self, vm: &mut Vm, request: Request) -> Compilation<'_> {
        let roots = select::select_templates(vm, request, &mut self.linker);
        let positions = if vm.is_inspected() { self.linker.positions() } else { Vec::new() };
        let artifact = Artifact { positions, ..self.linker.link() };
        Compilation { roots, assumptions: Vec::new(), job: Job::Done(Box::new(artifact)) }
    }
}
