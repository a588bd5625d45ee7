//! What `system.js` needs from the operating system.

use std::io::{self, ErrorKind, Write};
use std::time::UNIX_EPOCH;

use gearbox_vm::{Args, Definer, JsResult, Value, Vm};

use crate::shell::files::{coded_failure, new_buffer};
use crate::shell::process::{milliseconds, string_array};

pub(super) fn define(host: &mut Definer) {
    host.method("read", 1, |vm, args| {
        on_path(vm, args, |path| std::fs::read(path)).and_then(|bytes| new_buffer(vm, &bytes))
    })
    .method("write", 3, write)
    .method("stat", 2, stat)
    .method("list", 1, list)
    .method("exists", 1, |vm, args| on_path(vm, args, |path| Ok(std::fs::exists(path).unwrap_or(false).into())))
    .method("realPath", 1, |vm, args| {
        on_path(vm, args, |path| std::fs::canonicalize(path)).map(|path| vm.string(&path.to_string_lossy()).into())
    })
    .method("makeFolder", 2, |vm, args| {
        let make = |path: &str| std::fs::DirBuilder::new().recursive(args.get(1).is_truthy()).create(path);
        on_path(vm, args, make).map(|()| Value::UNDEFINED)
    })
    .method("cores", 0, |_, _| Ok(std::thread::available_parallelism().map_or(1, usize::from).into()))
    .method("heapBytes", 0, |vm, _| Ok(vm.heap_bytes().into()));
}

/// Does something to the path in the first argument. A failure has the `code` that Node gives it.
fn on_path<T>(vm: &mut Vm, args: Args, action: impl FnOnce(&str) -> io::Result<T>) -> JsResult<T> {
    let path = vm.to_string(args.get(0))?.to_rust_string();
    action(&path).map_err(|error| {
        let code = match error.kind() {
            ErrorKind::NotFound => "ENOENT",
            ErrorKind::AlreadyExists => "EEXIST",
            ErrorKind::PermissionDenied => "EACCES",
            ErrorKind::IsADirectory => "EISDIR",
            ErrorKind::NotADirectory => "ENOTDIR",
            _ => "EIO",
        };
        coded_failure(vm, &format!("{code}: {path}: {error}"), code)
    })
}

fn write(vm: &mut Vm, args: Args) -> JsResult {
    let (bytes, appends) = (crate::binary::require_valid(vm, args.get(1))?.bytes().to_vec(), args.get(2).is_truthy());
    let open =
        |path: &str| std::fs::File::options().create(true).write(true).append(appends).truncate(!appends).open(path);
    on_path(vm, args, |path| open(path)?.write_all(&bytes)).map(|()| Value::UNDEFINED)
}

/// The kind, the size and the time of the last change. The second argument says whether to follow a link.
fn stat(vm: &mut Vm, args: Args) -> JsResult {
    let follows = args.get(1).is_truthy();
    let facts =
        on_path(vm, args, |path| if follows { std::fs::metadata(path) } else { std::fs::symlink_metadata(path) })?;
    let kinds = [(facts.is_file(), "file"), (facts.is_dir(), "folder"), (facts.is_symlink(), "link")];
    let kind = vm.atom(kinds.into_iter().find(|&(is, _)| is).map_or("other", |(_, kind)| kind));
    let changed = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    Ok(vm.new_array(&[kind.into(), (facts.len() as f64).into(), milliseconds(changed).into()]).into())
}

fn list(vm: &mut Vm, args: Args) -> JsResult {
    let name = |entry: io::Result<std::fs::DirEntry>| Ok(entry?.file_name().display().to_string());
    let names: Vec<String> = on_path(vm, args, |path| std::fs::read_dir(path)?.map(name).collect())?;
    Ok(string_array(vm, &names))
}
