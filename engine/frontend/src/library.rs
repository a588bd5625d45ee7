//! Files of builtins that are written in JavaScript. Such a file is not even parsed until one of them is called.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{CompiledFunction, FunctionKind, FunctionTemplate, LazyBody, Source, Span, SyntaxError};

use crate::scopes::Goal;
use crate::syntax::declared_function;
use crate::unit::Unit;

const KEYWORDS: [(&str, FunctionKind); 4] = [
    ("function ", FunctionKind::Method),
    ("function* ", FunctionKind::Generator),
    ("async function ", FunctionKind::Async),
    ("async function* ", FunctionKind::AsyncGenerator),
];

/// A function that a library declares.
pub struct LibraryFunction {
    /// As written. The function's own name is what follows the last `$`.
    pub declared_name: &'static str,
    pub template: Rc<FunctionTemplate>,
}

struct Library {
    source: Arc<Source>,
    /// The name of each slot of the context.
    slots: Vec<&'static str>,
    unit: OnceCell<Result<Rc<Unit>, SyntaxError>>,
}

struct Member {
    library: Rc<Library>,
    index: usize,
    name: &'static str,
}

/// The declared name, `length` and kind of a function that starts on this line.
fn heading(line: &'static str) -> Option<(&'static str, u32, FunctionKind)> {
    let (rest, kind) = KEYWORDS.iter().find_map(|&(keyword, kind)| Some((line.strip_prefix(keyword)?, kind)))?;
    let (name, rest) = rest.split_once('(')?;
    let parameters = rest.split(')').next()?.split(',');
    let required = parameters.take_while(|parameter| !parameter.is_empty() && !parameter.contains(['=', '.']));
    Some((name, required.count() as u32, kind))
}

/// The functions of a file that has nothing but function declarations, each with its heading at the start of a line.
///
/// Their closures need a context with a slot for each of `constants`, then one for each function. The file can use all
/// of those by name, and a constant such as `#state` as a private name.
pub fn library_functions(file_name: &str, text: &'static str, constants: &[&'static str]) -> Vec<LibraryFunction> {
    let headings: Vec<_> = text.lines().filter(|line| line.starts_with(['f', 'a'])).filter_map(heading).collect();
    let slots = constants.iter().copied().chain(headings.iter().map(|&(name, ..)| name)).collect();
    let library = Rc::new(Library { source: Source::builtin(file_name, text), slots, unit: OnceCell::new() });
    let function = |(index, (declared_name, length, kind)): (usize, (&'static str, _, _))| {
        let name = declared_name.rsplit('$').next().unwrap_or(declared_name);
        let template = FunctionTemplate {
            name: name.into(),
            assigned_path: None,
            length,
            kind,
            strict: true,
            source: library.source.clone(),
            span: Span::default(),
            body: Box::new(Member { library: library.clone(), index, name }),
        };
        LibraryFunction { declared_name, template: Rc::new(template) }
    };
    headings.into_iter().enumerate().map(function).collect()
}

impl LazyBody for Member {
    fn compile(&self) -> Result<CompiledFunction, SyntaxError> {
        let Library { source, slots, unit } = &*self.library;
        let unit = unit.get_or_init(|| Unit::parse(source.clone(), Goal::Builtin(slots), None)).clone()?;
        let function = unit.program().body.get(self.index).and_then(declared_function);
        let function = function.expect("a library has only function declarations, each at the start of a line");
        crate::codegen::compile(&unit, (&function.node_id).into(), self.name.into())
    }
}
