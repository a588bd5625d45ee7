//! A module as the linker sees it: what it imports and exports, and the slots of its context where those live.

use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{FunctionTemplate, Source, SyntaxError};
use oxc_ast::ast::{ImportDeclarationSpecifier, Statement, StringLiteral, WithClause};
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;

use crate::codegen;
use crate::scopes::{FnId, Goal, Link, Storage, VarId, declared_names, default_export_name};
use crate::unit::Unit;

/// Another module that this one names.
#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: String,
    /// The keys and values after `with`.
    pub attributes: Vec<(String, String)>,
    pub offset: u32,
}

/// An export of a requested module.
#[derive(Clone, Debug)]
pub struct ImportedName {
    /// An index into [`Module::requests`].
    pub request: usize,
    /// `None` for the namespace object.
    pub name: Option<String>,
    pub offset: u32,
}

/// An imported binding.
pub struct Import {
    pub from: ImportedName,
    /// Takes the exporter's context, for [`Module::link_to_slot`]. The next slot is for [`Module::link_to_value`].
    pub slot: u32,
    variable: VarId,
}

/// Where an export's value is.
#[derive(Clone, Debug)]
pub enum ExportSource {
    /// A slot of this module's context. If `immutable`, it keeps the first value other than `undefined` that it gets.
    Local {
        slot: u32,
        immutable: bool,
    },
    Imported(ImportedName),
}

pub struct Export {
    pub name: String,
    pub source: ExportSource,
}

/// A parsed module. Its functions close over a context that the linker makes.
pub struct Module {
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
    unit: Rc<Unit>,
}

impl Module {
    pub fn parse(source: Arc<Source>) -> Result<Module, SyntaxError> {
        let unit = Unit::parse(source, Goal::Module, None)?;
        let mut module =
            Module { requests: vec![], imports: vec![], exports: vec![], star_exports: vec![], unit: unit.clone() };
        let analysis = unit.analysis();
        let top = &analysis[analysis[FnId::TOP].scope];
        let variables: FxHashMap<&str, VarId> =
            top.variables.iter().map(|&id| (analysis[analysis[id].name], id)).collect();
        let mut local_exports = Vec::new();
        for statement in &unit.program().body {
            module.add_statement(statement, &variables, &mut local_exports);
        }
        let imported: FxHashMap<_, _> = module.imports.iter().map(|import| (import.variable, &import.from)).collect();
        module.exports.extend(local_exports.into_iter().map(|(name, local)| {
            let variable = variables[local];
            let source = match imported.get(&variable) {
                Some(&from) => ExportSource::Imported(from.clone()),
                None => ExportSource::Local { slot: slot_of(&unit, variable), immutable: !analysis[variable].mutable },
            };
            Export { name: name.to_owned(), source }
        }));
        Ok(module)
    }

    fn add_statement<'a>(
        &mut self,
        statement: &Statement<'a>,
        variables: &FxHashMap<&str, VarId>,
        local_exports: &mut Vec<(&'a str, &'a str)>,
    ) {
        match statement {
            Statement::ImportDeclaration(import) => {
                let request = self.request(&import.source, import.with_clause.as_deref());
                for specifier in import.specifiers.iter().flatten() {
                    let name = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().to_string()),
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                    };
                    let variable = variables[specifier.local().name.as_str()];
                    let from = ImportedName { request, name, offset: specifier.span().start };
                    self.imports.push(Import { from, slot: slot_of(&self.unit, variable), variable });
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let request = self.request(&export.source, export.with_clause.as_deref());
                match &export.exported {
                    Some(name) => {
                        self.reexport(&name.name(), ImportedName { request, name: None, offset: export.span.start })
                    }
                    None => self.star_exports.push(request),
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let request = self.request(&export.source, export.with_clause.as_deref());
                for specifier in &export.specifiers {
                    let (name, offset) = (Some(specifier.local.name().to_string()), specifier.span.start);
                    self.reexport(&specifier.exported.name(), ImportedName { request, name, offset });
                }
            }
            Statement::ExportNamedDeclaration(export) => local_exports.extend(
                export.specifiers.iter().map(|named| (named.exported.name().as_str(), named.local.name().as_str())),
            ),
            Statement::ExportDeclaration(export) => local_exports
                .extend(declared_names(&export.declaration).iter().map(|id| (id.name.as_str(), id.name.as_str()))),
            Statement::ExportDefaultDeclaration(export) => {
                local_exports.push(("default", default_export_name(&export.declaration)));
            }
            _ => {}
        }
    }

    fn request(&mut self, specifier: &StringLiteral, clause: Option<&WithClause>) -> usize {
        let entries = clause.iter().flat_map(|clause| &clause.with_entries);
        self.requests.push(ModuleRequest {
            specifier: specifier.value.display().to_string(),
            attributes: entries
                .map(|entry| (entry.key.as_js_str().display().to_string(), entry.value.value.display().to_string()))
                .collect(),
            offset: specifier.span.start,
        });
        self.requests.len() - 1
    }

    fn reexport(&mut self, name: &str, from: ImportedName) {
        self.exports.push(Export { name: name.to_owned(), source: ExportSource::Imported(from) });
    }

    pub fn source(&self) -> &Arc<Source> {
        self.unit.source()
    }

    /// Makes code that is compiled from now on read an import from a slot of the exporter's context.
    pub fn link_to_slot(&self, import: &Import, slot: u32) {
        self.unit.analysis()[import.variable].link.set(Link::Indirect(slot));
    }

    /// Makes code that is compiled from now on read an import from its own copy of the final value.
    pub fn link_to_value(&self, import: &Import) {
        self.unit.analysis()[import.variable].link.set(Link::Direct);
    }

    /// Whether the module has a top-level `await`.
    pub fn is_async(&self) -> bool {
        self.unit.analysis()[FnId::TOP].awaits
    }

    /// The size of the module's context, and how many of its slots start as the hole.
    pub fn context_layout(&self) -> (u32, u32) {
        let analysis = self.unit.analysis();
        let scope = &analysis[analysis[FnId::TOP].scope];
        (scope.slots + u32::from(self.is_async()), scope.holes)
    }

    /// A function that creates the module's function declarations.
    pub fn hoisting(&self) -> Result<Rc<FunctionTemplate>, SyntaxError> {
        Ok(Rc::new(self.unit.part(FnId::TOP, "".into(), codegen::compile_hoisting(&self.unit)?)))
    }

    /// A function that runs the module. If the module is async, it returns a promise.
    pub fn body(&self) -> Rc<FunctionTemplate> {
        self.unit.top_level()
    }
}

fn slot_of(unit: &Unit, variable: VarId) -> u32 {
    match unit.analysis()[variable].storage {
        Storage::Slot(slot) => slot,
        _ => unreachable!("imports and exports are captured"),
    }
}
