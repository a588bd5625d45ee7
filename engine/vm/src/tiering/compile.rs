//! One compilation's way from the request, perhaps through another thread, to installed code.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use gearbox_bytecode::{Instruction, Pc};

use super::{Artifact, Compilation, Job, Request, Tier};
use crate::events::{Event, RemarkRecord};
use crate::profile::Chore;
use crate::{Code, Frame, Gc, Value, Vm, Watch, trace_fields};

/// Graph algorithms are iterative, but a register allocator's frames are large.
const COMPILER_STACK_BYTES: usize = 16 << 20;

/// What the main thread keeps of a compilation in flight.
pub(super) struct Pending {
    pub code: Gc<Code>,
    pub tier: usize,
    pub osr: Option<Pc>,
    pub serial: u32,
    pub roots: Vec<Value>,
    pub assumptions: Vec<Watch>,
    spent: Duration,
}

trace_fields!(Pending { code, roots, assumptions });

/// The id of the function, what came of its job, and how long that took.
type Finished = (u32, Result<Artifact<'static>, String>, Duration);

pub(super) struct Queue {
    is_concurrent: bool,
    pool: Option<rayon::ThreadPool>,
    pending: Vec<Pending>,
    channel: (Sender<Finished>, Receiver<Finished>),
}

trace_fields!(Queue { pending });

impl Queue {
    pub fn new(is_concurrent: bool) -> Queue {
        Queue { is_concurrent, pool: None, pending: Vec::new(), channel: channel() }
    }

    /// The compiler threads, which leave one core to the program.
    fn pool(&mut self) -> Option<&rayon::ThreadPool> {
        if self.is_concurrent && self.pool.is_none() {
            let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, 4));
            let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(COMPILER_STACK_BYTES);
            self.pool = builder.thread_name(|index| format!("compiler-{index}")).build().ok();
        }
        self.pool.as_ref()
    }
}

fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("the compiler panicked").to_owned()
    })
}

impl Vm {
    pub(super) fn compile(
        &mut self,
        mut code: Gc<Code>,
        frame: Option<Frame>,
        index: usize,
        osr: Option<Pc>,
        is_optimized: bool,
    ) {
        let Some(left) = self.tiering.compilations_left.checked_sub(1) else {
            code.progress.failed_tiers |= 1 << index;
            return;
        };
        self.tiering.compilations_left = left;
        let is_last = index + 1 == self.tiering.tiers.len();
        let mut tier = self.tiering.tiers[index].take().expect("compilers run no JavaScript");
        match self.set_up(&mut *tier, index) {
            Ok(()) => self.start(&mut *tier, Request { code, frame, is_optimized, osr, tier: index, is_last }),
            Err(message) => self.fail(code, index, message),
        }
        self.tiering.tiers[index] = Some(tier);
    }

    fn set_up(&mut self, tier: &mut dyn Tier, index: usize) -> Result<(), String> {
        if !self.tiering.is_set_up[index] {
            let start = Instant::now();
            tier.set_up(self)?;
            self.tiering.is_set_up[index] = true;
            self.emit(|_| Event::SetUp { tier: tier.name(), ns: start.elapsed().as_nanos() as u64 });
        }
        Ok(())
    }

    fn start(&mut self, tier: &mut dyn Tier, request: Request) {
        let Request { mut code, osr, tier: index, .. } = request;
        let start = Instant::now();
        let compilation = self.without_collection(|vm| guarded(move || tier.compile(vm, request)));
        let Compilation { roots, assumptions, job } = match compilation {
            Ok(compilation) => compilation,
            Err(message) => return self.fail(code, index, message),
        };
        let serial = self.tiering.next_serial;
        self.tiering.next_serial += 1;
        let pending = Pending { code, tier: index, osr, serial, roots, assumptions, spent: start.elapsed() };
        let job = match job {
            Job::Done(artifact) => return self.finish(pending, Ok(*artifact)),
            Job::Pending(job) => job,
        };
        let (id, queue) = (code.id(), &mut self.tiering.queue);
        let sender = queue.channel.0.clone();
        let work = move || {
            let start = Instant::now();
            // The engine may be gone by now, and then nobody wants the result.
            let _ = sender.send((id, guarded(job), start.elapsed()));
        };
        code.progress.is_compiling = true;
        queue.pending.push(pending);
        match queue.pool() {
            Some(pool) => pool.spawn_fifo(work),
            None => {
                work();
                self.install_finished();
            }
        }
    }

    pub(super) fn install_finished(&mut self) {
        while !self.tiering.queue.pending.is_empty()
            && let Ok((id, result, spent)) = self.tiering.queue.channel.1.try_recv()
        {
            let all = &mut self.tiering.queue.pending;
            let mut pending =
                all.swap_remove(all.iter().position(|pending| pending.code.id() == id).expect("it was queued"));
            pending.spent += spent;
            pending.code.progress.is_compiling = false;
            self.as_chore(Chore::Compiler, |vm| vm.finish(pending, result));
        }
    }

    fn finish(&mut self, pending: Pending, result: Result<Artifact, String>) {
        let Pending { code, tier, osr, spent, .. } = pending;
        let mut artifact = match result {
            Ok(artifact) => artifact,
            Err(message) => return self.fail(code, tier, message),
        };
        let start = Instant::now();
        let (code_bytes, inlined_bytecode_bytes) = (artifact.code.len(), artifact.inlined_bytecode_bytes);
        let (passes, operations) = (std::mem::take(&mut artifact.passes), std::mem::take(&mut artifact.operations));
        let remarks = std::mem::take(&mut artifact.remarks);
        let installed = self.without_collection(|vm| vm.install(pending, artifact));
        let compile_ns = (spent + start.elapsed()).as_nanos() as u64;
        if let Some(&machine_code) = code.progress.installed.last().filter(|_| installed) {
            self.profile_compilation(machine_code, self.tier_name(machine_code), compile_ns);
        }
        self.emit(|vm| Event::Compilation {
            function: code.template.display_name(),
            tier: vm.tiering.descriptions[tier].name,
            osr: osr.is_some(),
            compile_ns,
            bytecode_bytes: code.bytecode().size_in_bytes(),
            inlined_bytecode_bytes,
            code_bytes,
            installed,
            passes,
            remarks: {
                // A loop that was inlined several times mostly has the same said about each copy.
                let mut records: Vec<_> = remarks.iter().map(|remark| remark.record(code)).collect();
                records.dedup();
                records
            },
            operations,
            instructions: match vm.options.flag("coverage") {
                true => code.bytecode().instructions.iter().map(Instruction::name).collect(),
                false => BTreeSet::new(),
            },
        });
    }

    fn fail(&mut self, mut code: Gc<Code>, tier: usize, message: String) {
        code.progress.failed_tiers |= 1 << tier;
        self.emit(|vm| Event::Failure {
            function: code.template.display_name(),
            tier: vm.tiering.descriptions[tier].name,
            message,
        });
    }
}

impl super::LoopRemark {
    fn record(&self, root: Gc<Code>) -> RemarkRecord {
        let line = |(code, pc)| crate::StackEntry { code, pc, is_construct: false }.position().line;
        let (code, back_edge) = root.locate(self.position);
        let header = code
            .bytecode()
            .flow()
            .loops
            .iter()
            .find(|found| found.back_edge == back_edge)
            .map_or(back_edge, |found| found.header);
        let fill = |text: String, &culprit: &u32| text.replacen("{}", &line(root.locate(culprit)).to_string(), 1);
        let text = self.culprits.iter().fold(self.text.to_owned(), fill);
        RemarkRecord { pass: self.pass, line: line((code, header)), applied: self.is_applied, text }
    }
}
