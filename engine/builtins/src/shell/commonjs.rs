//! CommonJS: `require`, `module` and `exports`.
//!
//! A required file runs inside a function, as in Node. A plain script shares the global scope instead, and many of
//! them ask `typeof require` or `typeof module` to choose between Node and a shell. So these names are no globals: a
//! script that only asks is told `"undefined"`, and one that uses a name gets its own module, from then on under
//! `typeof` too.

use std::path::{Path, PathBuf};

use gearbox_bytecode::Source;
use gearbox_runtime::Found;
use gearbox_vm::{Args, Attributes, Descriptor, IntoKey, JsResult, Key, Object, Units, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

use super::files::{coded_failure, failure, read_text};
use super::node::standard_module;
use super::packages::{self, parse_json};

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
}

trace_fields!(Modules { required, scripts, main });

pub(super) fn install(vm: &mut Vm) {
    vm.undeclared_global = script_variable;
    gearbox_runtime::set_module_finder(vm, find_import);
}

fn script_variable(vm: &mut Vm, name: Key, in_typeof: bool) -> JsResult<Option<Value>> {
    let is_named =
        |text: &str| name.as_string().and_then(|name| name.flat_units()) == Some(Units::Latin1(text.as_bytes()));
    if is_named("global") && !in_typeof {
        return define_global(vm).map(|()| Some(vm.global().into()));
    }
    let Some(index) = VARIABLES.into_iter().position(is_named) else { return Ok(None) };
    let source = vm.running_code().map(|code| code.template.source.clone());
    let script = source.as_ref().map_or("", |source| &source.name);
    let known = vm.state::<Modules>().scripts.get(script).copied();
    if known.is_some() || in_typeof {
        return Ok(known.map(|module| module.variables[index]));
    }
    let module = new_module(vm, &full_path(script))?;
    vm.state::<Modules>().scripts.insert(script.to_owned(), module);
    Ok(Some(module.variables[index]))
}

/// Gives the global object its name in Node, unless the program has a use of its own for that.
fn define_global(vm: &mut Vm) -> JsResult<()> {
    let (global, key) = (vm.global(), "global".into_key(vm));
    if !global.has_own(vm, key)? {
        global.define_own_property(vm, key, Descriptor::data(global, Attributes::HIDDEN))?;
    }
    Ok(())
}

/// The path of a source. One that comes from no file is taken to lie in the working directory.
pub(super) fn full_path(name: &str) -> PathBuf {
    std::fs::canonicalize(name).or_else(|_| std::path::absolute(name)).unwrap_or_default()
}

fn new_module(vm: &mut Vm, path: &Path) -> JsResult<Module> {
    define_global(vm)?;
    let (object, exports) = (vm.new_object(), vm.new_object());
    let file: Value = vm.string(&path.to_string_lossy()).into();
    let folder: Value = vm.string(&path.parent().unwrap_or(path).to_string_lossy()).into();
    let function = new_require(vm, folder)?;
    let main = *vm.state::<Modules>().main.get_or_insert(object);
    vm.state::<Modules>().required.insert(
        path.to_string_lossy().into_owned(),
        Module { object, variables: [exports.into(), function.into(), object.into(), file, folder] },
    );
    function.create_data_property(vm, "main", main)?;
    for (key, value) in [("id", file), ("filename", file), ("path", folder), ("exports", exports.into())] {
        object.create_data_property(vm, key, value)?;
    }
    object.create_data_property(vm, "require", function)?;
    if main != object {
        object.create_data_property(vm, "parent", main)?;
    }
    Ok(vm.state::<Modules>().required[&*path.to_string_lossy()])
}

/// The `require` of the files in `folder`.
pub(super) fn new_require(vm: &mut Vm, folder: Value) -> JsResult<Object> {
    let name = vm.atom("require");
    let function = vm.new_native(name, 1, require, &[folder]).object();
    let resolve = vm.new_native(name, 1, require_resolve, &[folder]);
    function.create_data_property(vm, "resolve", resolve).map(|()| function)
}

fn require(vm: &mut Vm, args: Args) -> JsResult {
    let request = vm.to_string(args.get(0))?.to_rust_string();
    if let Some(exports) = standard_module(vm, &request)? {
        return Ok(exports);
    }
    let path = resolve(vm, args)?;
    exports_of(vm, &path)?.map_or_else(|| gearbox_runtime::require_module(vm, &path), Ok)
}

fn require_resolve(vm: &mut Vm, args: Args) -> JsResult {
    resolve(vm, args).map(|path| vm.string(&path.to_string_lossy()).into())
}

/// The file that a call of `require` means.
fn resolve(vm: &mut Vm, args: Args) -> JsResult<PathBuf> {
    let request = vm.to_string(args.get(0))?.to_rust_string();
    let folder = PathBuf::from(vm.to_string(args.capture(0))?.to_rust_string());
    if let Some(file) = packages::find(vm, &folder, &request, "require")? {
        return Ok(file);
    }
    Err(coded_failure(vm, &format!("Cannot find module '{request}' from {}", folder.display()), "MODULE_NOT_FOUND"))
}

/// What `import` finds: a package's file, or the exports of CommonJS or of one of Node's own modules.
fn find_import(vm: &mut Vm, referrer: &str, specifier: &str) -> JsResult<Option<Found>> {
    if let Some(exports) = standard_module(vm, specifier)? {
        return Ok(Some(Found::Exports(specifier.trim_start_matches("node:").into(), exports)));
    }
    let referrer = full_path(referrer);
    let request = specifier.strip_prefix("file://").unwrap_or(specifier);
    let Some(path) = packages::find(vm, referrer.parent().unwrap_or(&referrer), request, "import")? else {
        return Ok(None);
    };
    let exports = if has_extension(&path, "json") { None } else { exports_of(vm, &path)? };
    Ok(Some(exports.map_or(Found::File(path.clone()), |exports| Found::Exports(path, exports))))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

/// The exports of a file, which runs unless it has already. `None` for an ES module: as in Node, that is a `.mjs` file,
/// or another that only parses as one.
fn exports_of(vm: &mut Vm, path: &Path) -> JsResult<Option<Value>> {
    let key = path.to_string_lossy().into_owned();
    if let Some(module) = vm.state::<Modules>().required.get(&key).copied() {
        return module.object.get(vm, "exports").map(Some);
    }
    if has_extension(path, "mjs") || gearbox_runtime::is_module_loaded(vm, path) {
        return Ok(None);
    }
    let text = read_text(path).map_err(|message| failure(vm, message))?;
    let body = match prepare(vm, path, &text) {
        Err(throw) if !has_extension(path, "cjs") && !has_extension(path, "json") && is_es_module(&text) => {
            vm.catch(throw);
            return Ok(None);
        }
        body => body?,
    };
    // A module that failed is tried afresh the next time.
    let module = execute(vm, path, body).inspect_err(|_| _ = vm.state::<Modules>().required.remove(&key))?;
    module.get(vm, "exports").map(Some)
}

/// Whether text that is no valid CommonJS is meant as an ES module, be it a valid one or not.
fn is_es_module(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("import ") || line.starts_with("export "))
        || gearbox_frontend::Module::parse(Source::new("", text)).is_ok()
}

/// Runs `text` as the module at `path`, and returns its `module`.
pub(super) fn run(vm: &mut Vm, path: &Path, text: &str) -> JsResult<Object> {
    let body = prepare(vm, path, text)?;
    execute(vm, path, body)
}

/// The value of a JSON file, or else the function around the code.
fn prepare(vm: &mut Vm, path: &Path, text: &str) -> JsResult {
    if has_extension(path, "json") {
        return parse_json(vm, path, text);
    }
    let (start, text) = text.strip_prefix("#!").map_or(("", text), |rest| ("//", rest));
    let head = format!("(function ({}) {{{start}", VARIABLES.join(", "));
    gearbox_runtime::run_script(vm, Source::wrapped(path.to_string_lossy(), &head, text, "\n})"))
}

fn execute(vm: &mut Vm, path: &Path, body: Value) -> JsResult<Object> {
    let module = new_module(vm, path)?;
    if body.is_callable() {
        vm.call(body, module.variables[0], &module.variables)?;
    } else {
        module.object.set(vm, "exports", body)?;
    }
    Ok(module.object)
}
