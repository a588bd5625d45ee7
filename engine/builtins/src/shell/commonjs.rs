//! CommonJS: `require`, `module` and `exports`.
//!
//! A required file runs inside a function, as in Node. A plain script shares the global scope instead, and many of
//! them ask `typeof require` or `typeof module` to choose between Node and a shell. So these names are no globals: a
//! script that only asks is told `"undefined"`, and one that uses a name gets its own module, from then on under
//! `typeof` too.

use std::path::{Path, PathBuf};

use gearbox_bytecode::Source;
use gearbox_vm::{Args, JsResult, Key, Object, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

use super::files::{failure, read_text};

/// What a module's code can refer to, in the order of [`Module::variables`].
const VARIABLES: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

#[derive(Clone, Copy)]
struct Module {
    object: Object,
    variables: [Value; 5],
}

trace_fields!(Module { object, variables });

#[derive(Default)]
struct Modules {
    /// By canonical path.
    required: FxHashMap<String, Module>,
    /// Those of plain scripts, by the name of the source.
    scripts: FxHashMap<String, Module>,
    main: Option<Object>,
    /// The function that makes a module of Node's own.
    standard: Option<Value>,
}

trace_fields!(Modules { required, scripts, main, standard });

pub(super) fn install(vm: &mut Vm) {
    vm.undeclared_global = script_variable;
}

fn script_variable(vm: &mut Vm, name: Key, in_typeof: bool) -> JsResult<Option<Value>> {
    let name = name.to_string();
    if name == "global" && !in_typeof {
        return Ok(Some(vm.global().into()));
    }
    let Some(index) = VARIABLES.iter().position(|&variable| variable == name) else { return Ok(None) };
    let script = vm.stack_trace(1).first().map(|entry| entry.code.template.source.name.clone()).unwrap_or_default();
    let known = vm.state::<Modules>().scripts.get(&script).copied();
    if known.is_some() || in_typeof {
        return Ok(known.map(|module| module.variables[index]));
    }
    let module = new_module(vm, &full_path(&script))?;
    vm.state::<Modules>().scripts.insert(script, module);
    Ok(Some(module.variables[index]))
}

/// The path of a source. One that comes from no file is taken to lie in the working directory.
pub(super) fn full_path(name: &str) -> PathBuf {
    std::fs::canonicalize(name).or_else(|_| std::path::absolute(name)).unwrap_or_default()
}

fn new_module(vm: &mut Vm, path: &Path) -> JsResult<Module> {
    let (object, exports) = (vm.new_object(), vm.new_object());
    let file: Value = vm.string(&path.to_string_lossy()).into();
    let folder: Value = vm.string(&path.parent().unwrap_or(path).to_string_lossy()).into();
    let name = vm.atom("require");
    let function = vm.new_native(name, 1, require, &[folder]).object();
    let resolve = vm.new_native(name, 1, require_resolve, &[folder]);
    let main = *vm.state::<Modules>().main.get_or_insert(object);
    vm.state::<Modules>().required.insert(
        path.to_string_lossy().into_owned(),
        Module { object, variables: [exports.into(), function.into(), object.into(), file, folder] },
    );
    function.create_data_property(vm, "resolve", resolve)?;
    function.create_data_property(vm, "main", main)?;
    for (key, value) in [("id", file), ("filename", file), ("path", folder), ("exports", exports.into())] {
        object.create_data_property(vm, key, value)?;
    }
    if main != object {
        object.create_data_property(vm, "parent", main)?;
    }
    Ok(vm.state::<Modules>().required[&*path.to_string_lossy()])
}

fn require(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(exports) = standard_module(vm, args.get(0))?.defined() {
        return Ok(exports);
    }
    let path = resolve(vm, args)?;
    let key = path.to_string_lossy().into_owned();
    let module = match vm.state::<Modules>().required.get(&key) {
        Some(module) => module.object,
        None => {
            let text = read_text(&path).map_err(|message| failure(vm, message))?;
            // A module that failed is tried afresh the next time.
            run(vm, &path, &text).inspect_err(|_| {
                vm.state::<Modules>().required.remove(&key);
            })?
        }
    };
    module.get(vm, "exports")
}

fn require_resolve(vm: &mut Vm, args: Args) -> JsResult {
    resolve(vm, args).map(|path| vm.string(&path.to_string_lossy()).into())
}

/// Runs `text` as the module at `path`, and returns its `module`.
pub(super) fn run(vm: &mut Vm, path: &Path, text: &str) -> JsResult<Object> {
    let module = new_module(vm, path)?;
    if path.extension().is_some_and(|extension| extension == "json") {
        let value = parse_json(vm, path, text)?;
        module.object.set(vm, "exports", value)?;
    } else {
        let head = format!("(function ({}) {{", VARIABLES.join(", "));
        let text = text.strip_prefix("#!").map_or_else(|| text.to_owned(), |rest| format!("//{rest}"));
        let function = gearbox_runtime::run_script(vm, Source::wrapped(path.to_string_lossy(), &head, &text, "\n})"))?;
        vm.call(function, module.variables[0], &module.variables)?;
    }
    Ok(module.object)
}

fn parse_json(vm: &mut Vm, path: &Path, text: &str) -> JsResult {
    let (json, text) = (vm.global().get(vm, "JSON")?, vm.string(text));
    vm.invoke(json, "parse", &[text.into()]).map_err(|throw| {
        let error = vm.catch(throw);
        let message = error.as_object().and_then(|error| error.peek(vm.names.message)?.as_string());
        vm.syntax_error(format!(
            "{}: {}",
            path.display(),
            message.map(|text| text.to_rust_string()).unwrap_or_default()
        ))
    })
}

/// The file that a call of `require` means. A name that is no path is looked for in `node_modules` folders.
fn resolve(vm: &mut Vm, args: Args) -> JsResult<PathBuf> {
    let request = vm.to_string(args.get(0))?.to_rust_string();
    let folder = PathBuf::from(vm.to_string(args.capture(0))?.to_rust_string());
    let is_path = matches!(request.split('/').next(), Some("" | "." | ".."));
    let packages = folder.ancestors().map(|folder| folder.join("node_modules"));
    for base in if is_path { vec![folder.clone()] } else { packages.collect() } {
        let path = base.join(&request);
        if let Some(file) = with_extension(&path).map_or_else(|| folder_entry(vm, &path), |file| Ok(Some(file)))? {
            return Ok(file);
        }
    }
    let message = format!("Cannot find module '{request}' from {}", folder.display());
    let (error, code) = (vm.new_error(gearbox_vm::ErrorKind::Error, &message), vm.atom("MODULE_NOT_FOUND"));
    error.object().create_data_property(vm, "code", code)?;
    Err(vm.throw(error))
}

fn with_extension(path: &Path) -> Option<PathBuf> {
    let candidates = [path.to_owned(), path.with_added_extension("js"), path.with_added_extension("json")];
    candidates.into_iter().find(|file| file.is_file())?.canonicalize().ok()
}

/// What package.json gives as `main`, or else the index.
fn folder_entry(vm: &mut Vm, folder: &Path) -> JsResult<Option<PathBuf>> {
    let (manifest, mut candidates) = (folder.join("package.json"), Vec::new());
    if manifest.is_file() {
        let text = read_text(&manifest).map_err(|message| failure(vm, message))?;
        let package = parse_json(vm, &manifest, &text)?;
        if let Some(main) = vm.require_object(package)?.get(vm, "main")?.as_string() {
            let main = folder.join(main.to_rust_string());
            candidates.extend([main.clone(), main.join("index")]);
        }
    }
    candidates.push(folder.join("index"));
    Ok(candidates.iter().find_map(|candidate| with_extension(candidate)))
}

/// One of the few modules of Node's own that benchmarks use, or `undefined`.
fn standard_module(vm: &mut Vm, name: Value) -> JsResult {
    if name.as_string().is_none_or(|name| name.to_rust_string().starts_with(['.', '/'])) {
        return Ok(Value::UNDEFINED);
    }
    let lookup = match vm.state::<Modules>().standard {
        Some(lookup) => lookup,
        None => {
            let host = vm.new_object();
            vm.define(host)
                .method("read", 1, super::files::read)
                .method("exists", 1, |vm, args| {
                    Ok(Path::new(&vm.to_string(args.get(0))?.to_rust_string()).exists().into())
                })
                .method("format", 0, |vm, args| {
                    super::console::format(vm, args.values()).map(|text| vm.string(&text).into())
                })
                .method("inspect", 1, |vm, args| {
                    super::console::inspect_with_options(vm, args.get(0), args.get(1))
                        .map(|text| vm.string(&text).into())
                });
            let make = gearbox_runtime::run_script(vm, Source::new("node:modules", include_str!("node.js")))?;
            let lookup = vm.call(make, Value::UNDEFINED, &[host.into(), vm.global().into()])?;
            *vm.state::<Modules>().standard.insert(lookup)
        }
    };
    vm.call(lookup, Value::UNDEFINED, &[name])
}
