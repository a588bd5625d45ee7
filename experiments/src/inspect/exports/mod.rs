//! Files in the formats of other tools.

mod cpu_profile;
mod heap_snapshot;
mod perf_map;
mod trace;

use std::path::PathBuf;

use gearbox_vm::Vm;
use gearbox_vm::profile::Profile;

use crate::engine::OutputFile;

#[derive(clap::Args)]
#[command(next_help_heading = "For other tools")]
pub struct ExportArgs {
    /// Writes compilations, deopts and collections as Chrome trace events, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Writes a .cpuprofile, for DevTools or speedscope
    #[arg(long, value_name = "FILE")]
    cpu_profile: Option<PathBuf>,
    /// Writes a .heapsnapshot of what is alive at exit, for DevTools
    #[arg(long, value_name = "FILE")]
    heap_snapshot: Option<PathBuf>,
    /// Writes /tmp/perf-PID.map, so that perf can name machine code
    #[arg(long)]
    perf_map: bool,
}

pub struct Exports {
    trace: Option<(OutputFile, trace::Trace)>,
    cpu_profile: Option<OutputFile>,
    heap_snapshot: Option<OutputFile>,
    perf_map: Option<perf_map::PerfMap>,
}

impl ExportArgs {
    pub fn needs_stacks(&self) -> bool {
        self.cpu_profile.is_some()
    }

    /// Opens the files. The error is for the user.
    pub fn create(&self, is_inspected: bool) -> Result<Exports, String> {
        if self.perf_map && is_inspected {
            return Err("--perf-map does not go with an inspector".into());
        }
        let create =
            |path: &Option<PathBuf>, what| path.as_ref().map(|path| OutputFile::create(path, what)).transpose();
        Ok(Exports {
            trace: create(&self.trace, "the trace")?.map(|file| (file, trace::Trace::default())),
            cpu_profile: create(&self.cpu_profile, "the profile")?,
            heap_snapshot: create(&self.heap_snapshot, "the snapshot")?,
            perf_map: self.perf_map.then(perf_map::PerfMap::create).transpose()?,
        })
    }
}

impl Exports {
    pub fn listen(&self, vm: &mut Vm) {
        self.trace.iter().for_each(|(_, trace)| trace.listen(vm));
        self.perf_map.iter().for_each(|map| map.listen(vm));
    }

    /// Writes every file that it can. The error is for the user.
    pub fn finish(self, vm: &mut Vm, profile: Option<&Profile>) -> Result<(), String> {
        let profile = profile.ok_or("--cpu-profile needs the profiler: Linux with glibc, and profile.hz above 0");
        let results = [
            self.trace.map(|(file, trace)| file.write_lines([trace.finish()])),
            self.cpu_profile.map(|file| file.write_lines([cpu_profile::convert(profile?, vm.started.elapsed())])),
            self.perf_map.map(|map| map.finish(vm)),
            self.heap_snapshot.map(|file| file.write_with(|file| heap_snapshot::write(vm, file))),
        ];
        results.into_iter().flatten().collect()
    }
}
