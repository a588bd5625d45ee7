//! `process`, `scriptArgs` and `performance`, and the way out of the process.

use std::time::{Duration, UNIX_EPOCH};

use gearbox_vm::{Args, Attributes, JsResult, NativeFn, Object, Value, Vm, trace_fields};

use super::{Host, Stream, output};

/// The last thing that the process does. An error is printed, and makes the run a failure.
pub type AtExit = Box<dyn FnOnce(&mut Vm) -> Result<(), String>>;

#[derive(Default)]
struct Process {
    object: Option<Object>,
    at_exit: Option<AtExit>,
    /// The status that `exit` was asked for, while it flushes.
    status: i32,
}

trace_fields!(Process { object });

pub(super) fn install(vm: &mut Vm, host: Host) {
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
        .method("memoryUsage", 0, memory_usage)
        .method("exit", 1, |vm, args| {
            let status = if args.get(0).is_nullish() { requested_status(vm)? } else { vm.to_int32(args.get(0))? };
            exit(vm, status)
        })
        .object;
    *vm.state() = Process { object: Some(process), at_exit: host.at_exit, status: 0 };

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
pub(super) fn requested_status(vm: &mut Vm) -> JsResult<i32> {
    let Some(process) = vm.state::<Process>().object else { return Ok(0) };
    let code = process.get(vm, "exitCode")?;
    vm.to_int32(code)
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn string_array<'a>(vm: &mut Vm, texts: impl IntoIterator<Item = &'a String>) -> Value {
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

fn memory_usage(vm: &mut Vm, _: Args) -> JsResult {
    let usage = vm.new_object();
    let bytes = vm.heap_bytes();
    usage.create_data_property(vm, "heapUsed", bytes)?;
    Ok(usage.into())
}

/// Queues the call among the promise jobs, where Node would put it before them.
fn next_tick(vm: &mut Vm, args: Args) -> JsResult {
    let (callback, arguments) = (vm.require_callable(args.get(0))?, vm.new_array(args.rest(1)));
    let call: NativeFn = |vm, args| {
        let arguments = vm.list_from_array_like(args.capture(1))?;
        vm.call(args.capture(0), Value::UNDEFINED, &arguments)
    };
    let job = gearbox_runtime::anonymous(vm, 0, call, &[callback, arguments.into()]);
    gearbox_runtime::enqueue_job(vm, job);
    Ok(Value::UNDEFINED)
}
