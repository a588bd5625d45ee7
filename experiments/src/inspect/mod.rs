//! The inspectors. Each view is plain data, made from the event stream when the program ends, that can be shown as text
//! or as JSON. The page embeds the same data.

mod advice;
mod asm;
mod bytecode;
mod caches;
mod deopts;
mod drawing;
mod exports;
mod ir;
mod page;
mod run;
mod shapes;
pub mod syntax;

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;

use gearbox_vm::Vm;
use gearbox_vm::inspection::Depth;
use gearbox_vm::profile::Profile;
use serde::Serialize;

pub use exports::ExportArgs;
pub use ir::PassArgs;
use run::Run;

use crate::engine::OutputFile;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum View {
    /// The tokens of each file, which is not run
    Tokens,
    /// Its syntax tree; ESTree with --json
    Ast,
    /// Each function that ran, with the feedback that it gathered
    Bytecode,
    /// The tree of transitions
    Shapes,
    /// Property accesses, worst first
    Caches,
    /// Why optimized code was thrown away
    Deopts,
    /// The optimizers' graphs and remarks
    Ir,
    /// Machine code
    Asm,
    /// What the script's author could change
    Advice,
    /// One page that joins them
    Html,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
    Dot,
    Svg,
}

/// The value of `--function`.
#[derive(Clone)]
pub struct Filter(pub Option<String>);

impl Filter {
    fn matches(&self, name: &str) -> bool {
        let Some(wanted) = &self.0 else { return true };
        let pattern = glob::Pattern::new(&wanted.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*"));
        let tails = name.match_indices('.').map(|(at, _)| &name[at + 1..]);
        pattern.is_ok_and(|pattern| std::iter::once(name).chain(tails).any(|name| pattern.matches(name)))
    }
}

/// Where a finished view goes.
pub enum Destination {
    Stdout,
    Stderr,
    File(OutputFile, PathBuf),
}

impl Destination {
    /// The error is for the user. A reader that has gone, such as `head`, is none.
    pub fn write(self, text: String) -> Result<(), String> {
        let mut stream: Box<dyn Write> = match self {
            Destination::Stdout => Box::new(io::stdout()),
            Destination::Stderr => Box::new(io::stderr()),
            Destination::File(file, path) => {
                file.write_with(|file| file.write_all(text.as_bytes()))?;
                eprintln!("Wrote {}", path.display());
                return Ok(());
            }
        };
        match stream.write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the view: {error}")),
            _ => Ok(()),
        }
    }
}

/// A view of a program that runs.
pub struct Inspector {
    pub view: View,
    pub format: Format,
    pub filter: Filter,
    pub passes: PassArgs,
    pub destination: Destination,
}

impl Inspector {
    /// Listens to `vm`, and gives what to call when the program has ended. The error of that is for the user.
    pub fn start(self, vm: &mut Vm) -> impl FnOnce(&mut Vm, Option<&Profile>) -> Result<(), String> + use<> {
        let events = Rc::new(RefCell::new(Vec::new()));
        let heard = events.clone();
        vm.listen(move |time, event| heard.borrow_mut().push((time.as_nanos() as u64, event.clone())));
        vm.inspect(Depth::Everything);
        if matches!(self.view, View::Ir | View::Html) {
            let filter = self.filter.clone();
            vm.list_ir(move |name| filter.matches(name));
        }
        move |vm, profile| {
            let text = self.render(&mut Run::new(vm, events.take(), profile, &self.filter)?)?;
            self.destination.write(text)
        }
    }

    fn render(&self, run: &mut Run) -> Result<String, String> {
        let format = self.format;
        Ok(match (self.view, format) {
            (View::Bytecode, _) => {
                list(&run.chosen().into_iter().map(|f| run.bytecode(f)).collect::<Vec<_>>(), format, "")
            }
            (View::Shapes, Format::Dot) => shapes::diagram(&run.shapes()?).dot("shapes"),
            (View::Shapes, Format::Svg) => shapes::diagram(&run.shapes()?).svg()?,
            (View::Shapes, _) => list(&run.shapes()?, format, "The program made no shapes."),
            (View::Caches, _) => list(&run.caches(), format, "No property was accessed."),
            (View::Deopts, _) => list(&run.deopts(), format, "Nothing was deoptimized."),
            (View::Ir, Format::Dot) => run.ir(&self.passes)?.iter().map(ir::Ir::dot).collect(),
            (View::Ir, _) => list(&run.ir(&self.passes)?, format, "No function was hot enough for an optimizing tier."),
            (View::Asm, _) => {
                let code: Vec<_> = run.chosen_code().map(|compiled| run.asm(compiled)).collect();
                list(&code, format, "No function was hot enough for machine code.")
            }
            (View::Advice, _) => list(&run.advice(), format, "There is nothing to advise."),
            (View::Html, Format::Json) => json(&run.page()?),
            (View::Html, _) => run.page()?.html(),
            (View::Tokens | View::Ast, _) => unreachable!("they run nothing"),
        })
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("views have only plain data") + "\n"
}

fn list<T: Serialize + Display>(items: &[T], format: Format, if_empty: &str) -> String {
    match format {
        Format::Json => json(&items),
        _ if items.is_empty() => format!("{if_empty}\n"),
        // A program's names must not steer the terminal.
        _ => items.iter().map(T::to_string).collect::<String>().replace(|c: char| c.is_control() && c != '\n', " "),
    }
}
