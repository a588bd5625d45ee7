//! A parsed source, kept alive by the functions that may still be compiled from it.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use gearbox_bytecode::{CompiledFunction, FunctionKind, FunctionTemplate, LazyBody, Source, Span, SyntaxError, Text};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, Statement};
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::reparse::{RecentTrees, Reparsable};
use crate::scopes::{Analysis, Code, FnId, Goal, ReceiverKind, SiteId, analyze};
use crate::{codegen, nesting};

self_cell::self_cell! {
    struct Tree {
        owner: (Arc<Source>, Allocator),
        #[covariant]
        dependent: Analysis,
    }
}

pub(crate) struct Unit {
    tree: Tree,
    /// The file whose code, or whose direct `eval`, this is.
    origin: Arc<Source>,
    /// If this is set, functions hold it and not the unit.
    pub reparsable: Weak<Reparsable>,
}

impl Unit {
    pub fn parse(source: Arc<Source>, goal: Goal, origin: Option<Arc<Source>>) -> Result<Rc<Unit>, SyntaxError> {
        let tree = Tree::try_new((source.clone(), Allocator::default()), |(source, allocator)| {
            analyze(allocator.alloc(parse(&source.text, allocator, goal)?), allocator, goal)
        });
        match tree {
            Ok(tree) => Ok(Rc::new(Unit { tree, origin: origin.unwrap_or(source), reparsable: Weak::new() })),
            Err((message, offset)) => Err(SyntaxError { message, source, offset }),
        }
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.tree.borrow_owner().0
    }

    pub fn analysis(&self) -> &Analysis<'_> {
        self.tree.borrow_dependent()
    }

    pub fn program(&self) -> &Program<'_> {
        let Code::Program(program) = self.analysis()[FnId::TOP].code else { unreachable!("it is analyzed first") };
        program
    }

    /// The template of a function that is compiled when it is first called.
    pub fn template(self: &Rc<Self>, function: FnId, name: Text) -> FunctionTemplate {
        let analysis = self.analysis();
        let info = &analysis[function];
        let parameters = info.parameters.iter().flat_map(|parameters| &parameters.items);
        let body_name = if info.is_coroutine() { name.clone() } else { "".into() };
        FunctionTemplate {
            name,
            assigned_path: None,
            length: parameters.take_while(|parameter| parameter.initializer.is_none()).count() as u32,
            kind: info.kind,
            strict: analysis[info.scope].strict,
            source: self.source().clone(),
            span: Span { start: info.span.start, end: info.span.end },
            body: Box::new(Body { unit: self.handle(), function, code: Compilation::Pending(body_name) }),
        }
    }

    /// The template of a part of a function, such as a generator's body, that has been compiled along with it.
    pub fn part(self: &Rc<Self>, function: FnId, name: Text, compiled: CompiledFunction) -> FunctionTemplate {
        let body = Box::new(Body { unit: self.handle(), function, code: Compilation::Done(compiled) });
        FunctionTemplate { kind: FunctionKind::Method, body, ..self.template(function, name) }
    }

    pub fn top_level(self: &Rc<Self>) -> Rc<FunctionTemplate> {
        Rc::new(self.template(FnId::TOP, "".into()))
    }

    fn handle(self: &Rc<Self>) -> Handle {
        self.reparsable.upgrade().map_or_else(|| Handle::Kept(self.clone()), Handle::Reparsable)
    }
}

enum Handle {
    Kept(Rc<Unit>),
    Reparsable(Rc<Reparsable>),
}

impl Handle {
    fn unit(&self) -> Result<Rc<Unit>, SyntaxError> {
        match self {
            Handle::Kept(unit) => Ok(unit.clone()),
            Handle::Reparsable(reparsable) => reparsable.unit(),
        }
    }

    fn of(template: &FunctionTemplate) -> &Handle {
        let body: &dyn Any = &*template.body;
        &body.downcast_ref::<Body>().expect("every template comes from this crate").unit
    }
}

fn parse<'a>(text: &'a str, allocator: &'a Allocator, goal: Goal) -> Result<Program<'a>, (String, u32)> {
    let source_type = match goal {
        Goal::Module => SourceType::mjs(),
        // To oxc, CommonJS is a script that may use `new.target` and `return`. The analysis refuses the `return`.
        Goal::DirectEval(outer, site) if outer[site].receiver.kind != ReceiverKind::TopLevel => SourceType::cjs(),
        _ => SourceType::script(),
    };
    let options =
        ParseOptions { parse_regular_expression: true, enable_ident_hashes: false, ..ParseOptions::default() };
    let parsed =
        nesting::with_stack_for(text, || Parser::new(allocator, text, source_type).with_options(options).parse())?;
    checked(parsed).map(|parsed| parsed.program)
}

/// Gives the first error's message and offset, if there is one.
pub(crate) fn checked(parsed: ParserReturn) -> Result<ParserReturn, (String, u32)> {
    match parsed.diagnostics.first() {
        Some(error) => {
            let labels = || error.labels.iter();
            let label = labels().find(|label| label.primary()).or_else(|| labels().max_by_key(|label| label.offset()));
            Err((error.message.to_string(), label.map_or(0, |label| label.offset())))
        }
        None => Ok(parsed),
    }
}

struct Body {
    unit: Handle,
    function: FnId,
    code: Compilation,
}

enum Compilation {
    /// With the name for the body of a coroutine.
    Pending(Text),
    Done(CompiledFunction),
}

impl LazyBody for Body {
    fn compile(&self) -> Result<CompiledFunction, SyntaxError> {
        match &self.code {
            Compilation::Pending(name) => codegen::compile(&self.unit.unit()?, self.function, name.clone()),
            Compilation::Done(compiled) => Ok(compiled.clone()),
        }
    }
}

/// A function that runs a script and returns its completion value. Call it with the global object as `this`.
///
/// A [builtin](Source::builtin) source is strict, and may use the special forms in `codegen/intrinsics.rs`.
pub fn compile_script(source: Arc<Source>) -> Result<Rc<FunctionTemplate>, SyntaxError> {
    let goal = if source.is_builtin { Goal::Builtin(&[]) } else { Goal::Script };
    Ok(Unit::parse(source, goal, None)?.top_level())
}

/// As [`compile_script`], for the code of an indirect `eval`.
pub fn compile_indirect_eval(
    source: Arc<Source>,
    trees: &mut RecentTrees,
) -> Result<Rc<FunctionTemplate>, SyntaxError> {
    let reparsable = trees.add(source);
    Ok(reparsable.unit()?.top_level())
}

/// A function that runs the code of a direct `eval`. `caller`, `site` and the context to close over are those given to
/// `RuntimeFn::DirectEval`.
pub fn compile_direct_eval(
    source: Arc<Source>,
    caller: &FunctionTemplate,
    site: u32,
) -> Result<Rc<FunctionTemplate>, SyntaxError> {
    let outer = Handle::of(caller).unit()?;
    Ok(Unit::parse(source, Goal::DirectEval(outer.analysis(), SiteId(site)), Some(outer.origin.clone()))?.top_level())
}

/// The function that `Function` or one of its kin makes from strings.
pub fn compile_dynamic_function(
    kind: FunctionKind,
    parameters: &str,
    body: &str,
) -> Result<Rc<FunctionTemplate>, SyntaxError> {
    let keyword = match kind {
        FunctionKind::Generator => "function*",
        FunctionKind::Async => "async function",
        FunctionKind::AsyncGenerator => "async function*",
        _ => "function",
    };
    let head = format!("{keyword} anonymous({parameters}\n) ");
    let source = Source::new("<function>", format!("{head}{{\n{body}\n}}"));
    let unit = Unit::parse(source.clone(), Goal::Script, None)?;
    // Neither string may close what the other is in.
    if let [Statement::FunctionDeclaration(function)] = &unit.program().body[..]
        && function.body.as_ref().is_some_and(|body| body.span.start as usize == head.len())
    {
        return Ok(Rc::new(unit.template((&function.node_id).into(), "anonymous".into())));
    }
    Err(SyntaxError { message: "The parameters or the body end too early".into(), source, offset: head.len() as u32 })
}

/// The source that a function's `import()` and `import.meta` are relative to.
pub fn origin(template: &FunctionTemplate) -> &Arc<Source> {
    match Handle::of(template) {
        Handle::Kept(unit) => &unit.origin,
        Handle::Reparsable(_) => &template.source,
    }
}
