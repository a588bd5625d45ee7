//! The file from which perf takes the names of code that was made at run time.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use gearbox_vm::inspection::{Depth, Detail};
use gearbox_vm::{Event, Vm};

use crate::text::{about, shorten};

#[derive(Clone)]
pub struct PerfMap {
    path: PathBuf,
    file: Rc<File>,
}

impl PerfMap {
    /// The error is for the user.
    pub fn create() -> Result<PerfMap, String> {
        let path = PathBuf::from(format!("/tmp/perf-{}.map", std::process::id()));
        // Anyone can write to that folder, so what lies there is replaced and never followed.
        let _ = std::fs::remove_file(&path);
        Ok(PerfMap { file: File::create_new(&path).map_err(about(&path))?.into(), path })
    }

    /// Each line is written at once, so that it is there however the process ends.
    pub fn listen(&self, vm: &mut Vm) {
        let (map, mut has_failed) = (self.clone(), false);
        vm.inspect(Depth::Addresses);
        vm.listen(move |_, event| {
            if let Event::Detail(Detail::Placed { addresses, name }) = event
                && let Err(error) = map.add(addresses.clone(), name)
                && !std::mem::replace(&mut has_failed, true)
            {
                eprintln!("warning: {}", about(&map.path)(error));
            }
        });
    }

    /// Adds the stubs. The error is for the user.
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    pub fn finish(self, vm: &Vm) -> Result<(), String> {
        let (_, all) = vm.code_addresses();
        let names = gearbox_x64::Stub::all().map(|stub| format!("stub: {stub:?}"));
        let mut stubs: Vec<_> = vm.stubs.into_iter().zip(names).chain([(all.start, "stub: Enter".into())]).collect();
        stubs.sort();
        let ends = stubs.iter().skip(1).map(|stub| stub.0).chain([all.end]);
        let mut lines = stubs.iter().zip(ends).filter(|((start, _), end)| start < end);
        lines.try_for_each(|((start, name), end)| self.add(*start..end, name)).map_err(about(&self.path))
    }

    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    pub fn finish(self, _: &Vm) -> Result<(), String> {
        Ok(())
    }

    fn add(&self, addresses: Range<usize>, name: &str) -> io::Result<()> {
        (&*self.file)
            .write_all(format!("{:x} {:x} {}\n", addresses.start, addresses.len(), shorten(name, 200)).as_bytes())
    }
}
