//! `process`, `scriptArgs` and `performance`, and the way out of the process.

use std::collections::VecDeque;
use std::time::{Duration, UNIX_EPOCH};

use gearbox_vm::{Args, Attributes, IntoKey, JsResult, NativeFn, Object, Property, Value, Vm, trace_fields};

use super::{Host, Stream, output};

/// The last thing that the process does. An error is printed, and makes the run a failure.
pub type AtExit = Box<dyn FnOnce(&mut Vm) -> Result<(), String>>;

#[derive(Default)]
struct Process {
    object: Option<Object>,
    at_exit: Option<AtExit>,
    /// The status that `exit` was asked for, while it flushes.
    status: i32,
    is_exiting: bool,
    /// Each is an array of a function and its arguments.
    ticks: VecDeque<Value>,
}

trace_fields!(Process { object, ticks });

pub(super) fn install(vm: &mut Vm, host: Host) -> Object {
    let mut arguments = std::env::args_os().take(1).map(|name| name.to_string_lossy().into_owned());
    let argv = string_array(vm, arguments.next().iter().chain(&host.script).chain(&host.arguments));
    let script_args = string_array(vm, &host.arguments);
    let stdout = stream(vm, |vm, args| write(vm, args, Stream::Stdout));
    let stderr = stream(vm, |vm, args| write(vm, args, Stream::Stderr));
    let name = vm.atom("hrtime");
    let hrtime = vm.new_native(name, 1, hrtime, &[]).object();
    vm.define(hrtime).method("bigint", 0, |vm, _| Ok(vm.new_bigint(vm.started.elapsed().as_nanos()).into()));

    let process = vm
        .define_namespace("process")
        .tag("process")
        .property("argv", argv, Attributes::ALL)
        .value("stdout", stdout)
        .value("stderr", stderr)
        .value("hrtime", hrtime)
        .value("exitCode", Value::UNDEFINED)
        .getter("env", environment)
        .method("cwd", 0, working_directory)
        .method("nextTick", 1, next_tick)
        .method("uptime", 0, |vm, _| Ok(vm.started.elapsed().as_secs_f64().into()))
        .method("exit", 1, exit_on_request)
        .object;
    *vm.state() = Process { object: Some(process), at_exit: host.at_exit, ..Process::default() };
    define_facts(vm, process);

    let origin = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(vm.started.elapsed());
    vm.define_namespace("performance")
        .value("timeOrigin", milliseconds(origin))
        .method("now", 0, |vm, _| Ok(milliseconds(vm.started.elapsed()).into()));
    vm.define(vm.global()).value("scriptArgs", script_args);
    vm.on_out_of_memory = |vm| {
        let message = vm.out_of_memory_message() + "\n";
        vm.state::<Process>().status = 1;
        output::write(vm, Stream::Stderr, message.as_bytes());
        end(vm, 1)
    };
    process
}

/// Flushes the output, runs [`Host::at_exit`] and ends the process. The engine is not torn down, which would only take time.
pub fn exit(vm: &mut Vm, status: i32) -> ! {
    vm.state::<Process>().status = status;
    output::flush(vm);
    end(vm, status)
}

/// [`exit`] without the output. A failure that was on its way out keeps its status.
pub(super) fn end(vm: &mut Vm, status: i32) -> ! {
    let process = vm.state::<Process>();
    let mut status = if process.status == 0 { status } else { process.status };
    if let Some(Err(message)) = process.at_exit.take().map(|at_exit| at_exit(vm)) {
        eprintln!("{message}");
        status = if status == 0 { 1 } else { status };
    }
    std::process::exit(status)
}

/// `process.exitCode`, or 0.
fn requested_status(vm: &mut Vm) -> JsResult<i32> {
    let Some(process) = vm.state::<Process>().object else { return Ok(0) };
    let code = process.get(vm, "exitCode")?;
    vm.to_int32(code)
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

pub(super) fn string_array<'a>(vm: &mut Vm, texts: impl IntoIterator<Item = &'a String>) -> Value {
    let array = vm.new_array(&[]);
    for text in texts {
        let text = vm.string(text);
        array.push(vm, text.into());
    }
    array.into()
}

fn stream(vm: &mut Vm, write: NativeFn) -> Object {
    let object = vm.new_object();
    vm.define(object).method("write", 1, write).object
}

fn write(vm: &mut Vm, args: Args, stream: Stream) -> JsResult {
    if let Some(array) = args.get(0).as_object().and_then(Object::as_typed_array) {
        output::write(vm, stream, array.bytes());
    } else {
        let text = vm.to_string(args.get(0))?.to_rust_string();
        output::write(vm, stream, text.as_bytes());
    }
    if let Some(&done) = args.rest(1).last().filter(|done| done.is_callable()) {
        gearbox_runtime::enqueue_job(vm, done);
    }
    Ok(Value::TRUE)
}

/// Seconds and nanoseconds, since the start or since an earlier result.
fn hrtime(vm: &mut Vm, args: Args) -> JsResult {
    const BILLION: i64 = 1_000_000_000;
    let mut time = vm.started.elapsed().as_nanos() as i64;
    if let Some(earlier) = args.get(0).defined() {
        let earlier = vm.require_object(earlier)?;
        for (index, unit) in [(0u32, BILLION), (1, 1)] {
            let part = earlier.get(vm, index)?;
            time = time.saturating_sub((vm.to_integer(part)? as i64).saturating_mul(unit));
        }
    }
    Ok(vm.new_array(&[time.div_euclid(BILLION).into(), time.rem_euclid(BILLION).into()]).into())
}

/// Made on first use, and from then on a plain property.
fn environment(vm: &mut Vm, _: Args) -> JsResult {
    let variables = vm.new_object();
    for (name, value) in std::env::vars_os() {
        let value = vm.string(&value.to_string_lossy());
        variables.create_data_property(vm, &*name.to_string_lossy(), value)?;
    }
    if let Some(process) = vm.state::<Process>().object {
        process.create_data_property(vm, "env", variables)?;
    }
    Ok(variables.into())
}

fn working_directory(vm: &mut Vm, _: Args) -> JsResult {
    let folder = std::env::current_dir().map_err(|error| super::files::failure(vm, error.to_string()))?;
    Ok(vm.string(&folder.to_string_lossy()).into())
}

fn next_tick(vm: &mut Vm, args: Args) -> JsResult {
    vm.require_callable(args.get(0))?;
    let call = vm.new_array(args.values());
    vm.state::<Process>().ticks.push_back(call.into());
    Ok(Value::UNDEFINED)
}

/// Runs the calls that `process.nextTick` has queued, then the jobs, until there are none of either.
pub(super) fn run_ticks_and_jobs(vm: &mut Vm) -> JsResult<()> {
    loop {
        while let Some(call) = vm.state::<Process>().ticks.pop_front() {
            let call = vm.list_from_array_like(call)?;
            vm.call(call[0], Value::UNDEFINED, &call[1..])?;
        }
        gearbox_runtime::run_jobs(vm)?;
        if vm.state::<Process>().ticks.is_empty() {
            return Ok(());
        }
    }
}

/// Tells the listeners of `process.on("exit")`, once, and gives the status that they leave.
pub(super) fn announce_exit(vm: &mut Vm) -> JsResult<i32> {
    let (listeners, state) = ("_events".into_key(vm), vm.state::<Process>());
    if !std::mem::replace(&mut state.is_exiting, true)
        && let Some(process) = state.object.filter(|process| process.peek(listeners).is_some())
    {
        let (status, name) = (requested_status(vm)?, vm.atom("exit"));
        vm.invoke(process.into(), "emit", &[name.into(), status.into()])?;
    }
    requested_status(vm)
}

fn exit_on_request(vm: &mut Vm, args: Args) -> JsResult {
    let wanted = (!args.get(0).is_nullish()).then(|| vm.to_int32(args.get(0))).transpose()?;
    if let Some((process, status)) = vm.state::<Process>().object.zip(wanted) {
        process.set(vm, "exitCode", status)?;
    }
    let status = announce_exit(vm)?;
    exit(vm, status)
}

/// Describes the engine and the machine, the latter in Node's words.
fn define_facts(vm: &mut Vm, process: Object) {
    use std::env::consts::{ARCH, OS};
    let platform = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let (versions, no_options) = (vm.new_object(), vm.new_array(&[]));
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    for (holder, key, text) in [
        (process, "platform", platform),
        (process, "arch", arch),
        (process, "version", version),
        (versions, "gearbox", &version[1..]),
    ] {
        let text = vm.string(text);
        holder.put(vm, key, Property::data(text, Attributes::ALL));
    }
    vm.define(process).value("versions", versions).value("execArgv", no_options).value("pid", std::process::id());
}
