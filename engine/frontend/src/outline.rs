//! A source's tokens and syntax tree, for people and tools to read. Only the parser's errors are reported here.

use std::sync::Arc;

use gearbox_bytecode::{Source, Span, SyntaxError};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_ast_visit::utf8_to_utf16::Utf8ToUtf16;
use oxc_estree::{CompactSerializer, ESTree};
use oxc_parser::config::TokensParserConfig;
use oxc_parser::{Kind, ParseOptions, Parser, ParserReturn};
use oxc_span::{GetSpan, SourceType};

/// The walks over a tree recurse, and a chain such as `a+b+c` has a level for every two bytes.
const STACK_PER_BYTE: usize = 1024;

#[derive(Clone, Copy)]
pub enum Dialect {
    Script,
    Module,
    CommonJs,
}

/// A token, or a node of the tree.
pub struct Item {
    /// ESTree's type of a token; oxc's name for a node.
    pub label: String,
    pub span: Span,
    /// How many nodes lie above a node.
    pub depth: usize,
}

/// What to outline.
pub struct Outline<'a> {
    pub source: Arc<Source>,
    pub dialect: Dialect,
    /// Narrows it to the functions and classes with such a name.
    pub only: Option<&'a dyn Fn(&str) -> bool>,
}

fn span_of(span: oxc_span::Span) -> Span {
    Span { start: span.start, end: span.end }
}

impl Outline<'_> {
    pub fn tokens(&self) -> Result<Vec<Item>, SyntaxError> {
        self.with_tree(|parsed| {
            let mut chosen = Vec::new();
            self.walk(parsed, |node, depth| chosen.extend((depth == 0).then(|| node.span())));
            let tokens =
                parsed.tokens.iter().filter(|token| chosen.iter().any(|at| at.contains_inclusive(token.span())));
            tokens
                .map(|token| Item { label: token_type(token.kind()).into(), span: span_of(token.span()), depth: 0 })
                .collect()
        })
    }

    /// Each node comes before its children.
    pub fn nodes(&self) -> Result<Vec<Item>, SyntaxError> {
        self.with_tree(|parsed| {
            let mut nodes = Vec::new();
            self.walk(parsed, |node, depth| {
                nodes.push(Item { label: node.debug_name().into(), span: span_of(node.span()), depth });
            });
            nodes
        })
    }

    /// The program as ESTree JSON, or each of the chosen nodes. Offsets count UTF-16 code units.
    pub fn estree(&self) -> Result<Vec<String>, SyntaxError> {
        fn json(node: &impl ESTree) -> String {
            let mut serializer = CompactSerializer::new(false, false);
            node.serialize(&mut serializer);
            serializer.into_string()
        }
        self.with_tree(|parsed| {
            // Names are read from the text, which needs the offsets in bytes.
            let (mut chosen, mut trees) = (Vec::new(), Vec::new());
            self.walk(parsed, |node, depth| chosen.extend((depth == 0).then(|| (node.ty(), node.span()))));
            let offsets = Utf8ToUtf16::new(&self.source.text);
            offsets.convert_program(&mut parsed.program);
            if let Some(mut converter) = offsets.converter() {
                chosen.iter_mut().for_each(|(_, span)| converter.convert_span(span));
            }
            let is_chosen = |node: AstKind| chosen.contains(&(node.ty(), node.span()));
            let visit = |node: AstKind, depth| match node {
                _ if depth > 0 => {}
                AstKind::Function(node) => trees.push(json(node)),
                AstKind::Class(node) => trees.push(json(node)),
                AstKind::VariableDeclarator(node) => trees.push(json(node)),
                AstKind::AssignmentExpression(node) => trees.push(json(node)),
                AstKind::MethodDefinition(node) => trees.push(json(node)),
                AstKind::PropertyDefinition(node) => trees.push(json(node)),
                AstKind::ObjectProperty(node) => trees.push(json(node)),
                _ => trees.push(json(&parsed.program)),
            };
            Walk { is_chosen, visit, depth: 0 }.visit_program(&parsed.program);
            trees
        })
    }

    fn walk(&self, parsed: &ParserReturn, visit: impl FnMut(AstKind, usize)) {
        let is_chosen = |node: AstKind| {
            self.only.is_none_or(|only| name_of(node).is_some_and(|name| only(self.source.slice(span_of(name)))))
        };
        Walk { is_chosen, visit, depth: 0 }.visit_program(&parsed.program);
    }

    fn with_tree<T>(&self, read: impl FnOnce(&mut ParserReturn) -> T) -> Result<T, SyntaxError> {
        let (allocator, text) = (Allocator::default(), &self.source.text);
        let source_type = match self.dialect {
            Dialect::Script => SourceType::script(),
            Dialect::Module => SourceType::mjs(),
            Dialect::CommonJs => SourceType::cjs(),
        };
        let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
        let parser = Parser::new(&allocator, text, source_type).with_options(options).with_config(TokensParserConfig);
        let parsed = crate::nesting::with_stack_for(text, || parser.parse()).and_then(crate::unit::checked);
        let mut parsed =
            parsed.map_err(|(message, offset)| SyntaxError { message, source: self.source.clone(), offset })?;
        Ok(stacker::grow((text.len() * STACK_PER_BYTE).clamp(1 << 20, 1 << 30), || read(&mut parsed)))
    }
}

/// Visits each chosen node and all below it, with their depth from there.
struct Walk<C, V> {
    is_chosen: C,
    visit: V,
    depth: usize,
}

impl<'a, C: Fn(AstKind) -> bool, V: FnMut(AstKind, usize)> Visit<'a> for Walk<C, V> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        if self.depth > 0 || (self.is_chosen)(node) {
            (self.visit)(node, self.depth);
            self.depth += 1;
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth = self.depth.saturating_sub(1);
    }
}

/// Where the name is of the function or class that a node defines.
fn name_of(node: AstKind) -> Option<oxc_span::Span> {
    let naming = |name: oxc_span::Span, value: &Expression| value.is_anonymous_function_definition().then_some(name);
    match node {
        AstKind::Function(function) => Some(function.id.as_ref()?.span),
        AstKind::Class(class) => Some(class.id.as_ref()?.span),
        AstKind::VariableDeclarator(variable) => naming(variable.id.span(), variable.init.as_ref()?),
        AstKind::AssignmentExpression(assignment) => naming(assignment.left.span(), &assignment.right),
        AstKind::MethodDefinition(method) => Some(method.key.span()),
        AstKind::PropertyDefinition(field) => naming(field.key.span(), field.value.as_ref()?),
        AstKind::ObjectProperty(property) => naming(property.key.span(), &property.value),
        _ => None,
    }
}

fn token_type(kind: Kind) -> &'static str {
    match kind {
        Kind::True | Kind::False => "Boolean",
        Kind::Null => "Null",
        Kind::Str => "String",
        Kind::RegExp => "RegularExpression",
        Kind::PrivateIdentifier => "PrivateIdentifier",
        Kind::HashbangComment => "Hashbang",
        Kind::NoSubstitutionTemplate | Kind::TemplateHead | Kind::TemplateMiddle | Kind::TemplateTail => "Template",
        Kind::Await => "Identifier",
        Kind::Let | Kind::Yield => "Keyword",
        _ if kind.is_number() => "Numeric",
        _ if kind.is_reserved_keyword() => "Keyword",
        _ if kind.is_identifier_name() => "Identifier",
        _ => "Punctuator",
    }
}
