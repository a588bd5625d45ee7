//! Modules: loading them from files, `import()` and `import.meta`.

mod evaluation;
mod host;
mod linking;
mod namespace;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{RuntimeFn, Source, SyntaxError};
use gearbox_frontend::{ExportSource, Module, ModuleRequest, origin};
use gearbox_vm::{Args, Context, ErrorKind, Gc, JsResult, Root, Str, Throw, Value, Vm, trace_fields};
pub use host::{Found, is_module_loaded, require_module, set_module_finder};
use rustc_hash::FxHashMap;

use crate::promise::{self, Capability, Promise};
use crate::{anonymous, enqueue_job, register};

pub(crate) fn install(vm: &mut Vm) {
    register(vm, &[(RuntimeFn::DynamicImport, dynamic_import), (RuntimeFn::ImportMeta, import_meta)]);
}

/// An index into the engine's modules, which last as long as it does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ModuleId(usize);

impl ModuleId {
    fn record(self, vm: &mut Vm) -> Rc<Record> {
        vm.state::<Modules>().records[self.0].clone()
    }

    fn captured(args: Args) -> ModuleId {
        ModuleId(args.capture(0).as_int().expect("the function captured a module") as usize)
    }
}

struct Record {
    module: Module,
    exports: FxHashMap<String, ExportSource>,
    context: Root,
    /// The module that each request names.
    requested: OnceCell<Vec<ModuleId>>,
    is_linked: Cell<bool>,
    namespace: OnceCell<Root>,
    meta: OnceCell<Root>,
    evaluation: RefCell<evaluation::Progress>,
}

impl Record {
    fn context(&self) -> Gc<Context> {
        self.context.get().as_context().expect("it was made as one")
    }

    fn requested(&self) -> &[ModuleId] {
        self.requested.get().expect("the whole graph is loaded first")
    }

    /// Throws a SyntaxError that points into the module.
    fn error_at(&self, vm: &mut Vm, offset: u32, message: String) -> Throw {
        vm.source_error(SyntaxError { message, source: self.module.source().clone(), offset })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Format {
    JavaScript,
    Json,
    /// Made from a host's value.
    Host,
}

#[derive(Default)]
struct Modules {
    records: Vec<Rc<Record>>,
    by_path: FxHashMap<(PathBuf, Format), ModuleId>,
    by_source: FxHashMap<*const Source, ModuleId>,
    parse_json: Option<fn(&mut Vm, Str) -> JsResult>,
    finder: Option<host::Finder>,
    /// Counts the modules that have had to wait, which later run in that order.
    waited: u64,
}

trace_fields!(Modules {});

/// Supplies `JSON.parse`, for modules that are imported `with { type: "json" }`.
pub fn set_json_parser(vm: &mut Vm, parse: fn(&mut Vm, Str) -> JsResult) {
    vm.state::<Modules>().parse_json = Some(parse);
}

/// Loads and links a module and all that it imports, and starts to run them. The source's name is taken as its path.
/// The promise is settled, by jobs if there is a top-level `await`, when the module has run.
pub fn run_module(vm: &mut Vm, source: Arc<Source>) -> JsResult<Promise> {
    let key = Path::new(&source.name).canonicalize().ok().map(|path| (path, Format::JavaScript));
    let id = match key.as_ref().and_then(|key| vm.state::<Modules>().by_path.get(key)) {
        Some(&known) => known,
        None => add(vm, source)?,
    };
    vm.state::<Modules>().by_path.extend(key.map(|key| (key, id)));
    start(vm, id)
}

fn start(vm: &mut Vm, id: ModuleId) -> JsResult<Promise> {
    let graph = load_graph(vm, id)?;
    linking::link(vm, &graph)?;
    Ok(evaluation::evaluate(vm, id))
}

fn add(vm: &mut Vm, source: Arc<Source>) -> JsResult<ModuleId> {
    let address = Arc::as_ptr(&source);
    let mut module = crate::eval::parse(vm, || Module::parse(source))?;
    let (size, holes) = module.context_layout();
    let context = vm.new_context(Value::UNDEFINED, size, holes);
    let record = Record {
        exports: module.exports.drain(..).map(|export| (export.name, export.source)).collect(),
        module,
        context: vm.root(context),
        requested: OnceCell::new(),
        is_linked: Cell::new(false),
        namespace: OnceCell::new(),
        meta: OnceCell::new(),
        evaluation: RefCell::default(),
    };
    let modules = vm.state::<Modules>();
    let id = ModuleId(modules.records.len());
    modules.records.push(Rc::new(record));
    modules.by_source.insert(address, id);
    Ok(id)
}

/// Loads what `root` needs, and lists the modules among that which are not linked yet.
fn load_graph(vm: &mut Vm, root: ModuleId) -> JsResult<Vec<ModuleId>> {
    let (mut graph, mut pending, mut seen) = (Vec::new(), vec![root], rustc_hash::FxHashSet::default());
    while let Some(id) = pending.pop() {
        let record = id.record(vm);
        if record.is_linked.get() || !seen.insert(id) {
            continue;
        }
        let load = |request: &ModuleRequest| {
            let format =
                format_of(&request.attributes).map_err(|message| record.error_at(vm, request.offset, message))?;
            load(vm, &record.module.source().name, &request.specifier, format)
        };
        let requested = record.module.requests.iter().map(load).collect::<JsResult<_>>()?;
        pending.extend(record.requested.get_or_init(|| requested).iter().rev());
        graph.push(id);
    }
    Ok(graph)
}

fn format_of(attributes: &[(String, String)]) -> Result<Format, String> {
    attributes.iter().try_fold(Format::JavaScript, |_, (key, value)| match (key.as_str(), value.as_str()) {
        ("type", "json") => Ok(Format::Json),
        _ => Err(format!("The import attribute {key}: {value:?} is not supported")),
    })
}

/// The module in the file that `specifier` names, relative to the file `referrer`.
fn load(vm: &mut Vm, referrer: &str, specifier: &str, format: Format) -> JsResult<ModuleId> {
    let finder = vm.state::<Modules>().finder;
    let path: PathBuf = match finder.map(|find| find(vm, referrer, specifier)).transpose()?.flatten() {
        Some(Found::Exports(name, exports)) => return host::module_of(vm, name, exports),
        Some(Found::File(path)) => path,
        None => Path::new(referrer).with_file_name(specifier).components().collect(),
    };
    let unreadable = |vm: &mut Vm, error| {
        vm.throw_error(
            ErrorKind::Error,
            format!("Cannot load the module '{specifier}', imported from {referrer}: {error}"),
        )
    };
    let key = (path.canonicalize().map_err(|error| unreadable(vm, error))?, format);
    if let Some(&known) = vm.state::<Modules>().by_path.get(&key) {
        return Ok(known);
    }
    let text = std::fs::read_to_string(&path).map_err(|error| unreadable(vm, error))?;
    let name = key.0.to_string_lossy();
    let id = match format {
        Format::Json => add_json(vm, &name, &text)?,
        _ => add(vm, Source::new(name, text))?,
    };
    vm.state::<Modules>().by_path.insert(key, id);
    Ok(id)
}

fn add_json(vm: &mut Vm, name: &str, text: &str) -> JsResult<ModuleId> {
    let parse =
        vm.state::<Modules>().parse_json.ok_or_else(|| vm.type_error("JSON modules need the standard library"))?;
    let text = vm.string(text.trim_start_matches('\u{feff}'));
    let value = parse(vm, text)?;
    let id = add(vm, Source::new(name, "var value; export { value as default };"))?;
    id.record(vm).context().set_slot(vm, 0, value);
    Ok(id)
}

fn origin_of(args: Args) -> Arc<Source> {
    origin(&args.get(0).as_closure().expect("the caller is a closure").code.template).clone()
}

fn dynamic_import(vm: &mut Vm, args: Args) -> JsResult {
    let promise = promise::new_promise(vm);
    let queued = vm.to_string(args.get(1)).and_then(|specifier| {
        let attributes = read_attributes(vm, args.get(2))?;
        let format = format_of(&attributes).map_err(|message| vm.syntax_error(message))?;
        let referrer = vm.string(&origin_of(args).name);
        let captures = [promise.into(), referrer.into(), specifier.into(), (format == Format::Json).into()];
        let job = anonymous(vm, 0, continue_import, &captures);
        enqueue_job(vm, job);
        Ok(())
    });
    if let Err(thrown) = queued {
        promise::settle_with(vm, promise, Err(thrown));
    }
    Ok(promise.into())
}

fn read_attributes(vm: &mut Vm, options: Value) -> JsResult<Vec<(String, String)>> {
    let mut attributes = Vec::new();
    let Some(options) = options.defined() else { return Ok(attributes) };
    let Some(with) = vm.require_object(options)?.get(vm, "with")?.defined() else { return Ok(attributes) };
    let with = vm.require_object(with)?;
    for &key in with.own_keys(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
        if with.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
            let value = with.get(vm, key)?.as_string();
            let value = value.ok_or_else(|| vm.type_error(format!("The import attribute '{key}' must be a string")))?;
            attributes.push((key.to_string(), value.to_rust_string()));
        }
    }
    Ok(attributes)
}

fn continue_import(vm: &mut Vm, args: Args) -> JsResult {
    let promise: Promise = args.capture(0).downcast().expect("`import()` captured it");
    let [referrer, specifier] =
        [1, 2].map(|index| args.capture(index).as_string().map(Str::to_rust_string).unwrap_or_default());
    let format = if args.capture(3).is_truthy() { Format::Json } else { Format::JavaScript };
    match load(vm, &referrer, &specifier, format).and_then(|id| Ok((id, start(vm, id)?))) {
        Ok((id, evaluated)) => {
            let get_namespace =
                anonymous(vm, 0, |vm, args| namespace::of(vm, ModuleId::captured(args)), &[id.0.into()]);
            promise::then(vm, evaluated, [get_namespace, Value::UNDEFINED], Some(Capability::Direct(promise)));
        }
        Err(thrown) => promise::settle_with(vm, promise, Err(thrown)),
    }
    Ok(Value::UNDEFINED)
}

fn import_meta(vm: &mut Vm, args: Args) -> JsResult {
    let source = origin_of(args);
    let id = vm.state::<Modules>().by_source[&Arc::as_ptr(&source)];
    let record = id.record(vm);
    if let Some(meta) = record.meta.get() {
        return Ok(meta.get());
    }
    let (meta, path) = (vm.new_object_with(None), std::path::absolute(&source.name).unwrap_or_default());
    let (folder, file) = (path.parent().unwrap_or(&path).to_string_lossy(), path.to_string_lossy());
    let url = format!("file://{}", file.replace('%', "%25").replace(' ', "%20"));
    for (key, text) in [("dirname", &*folder), ("filename", &file), ("url", &url)] {
        let text = vm.string(text);
        meta.create_data_property(vm, key, text)?;
    }
    Ok(record.meta.get_or_init(|| vm.root(meta)).get())
}
