//! A finished run as every view sees it: its events, its functions and their time, and places in its source.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::rc::Rc;

use gearbox_vm::inspection::{Detail, Fact, InstalledCode, Site};
use gearbox_vm::profile::{Profile, Sample};
use gearbox_vm::{Code, Event, Gc, PassRecord, RemarkRecord, StackEntry, Vm};
use serde::Serialize;

use super::Filter;
use crate::text;

/// Of a longer line, as in minified code, only the part at a place is shown.
const MOST_CHARACTERS: usize = 120;

pub struct Run<'a> {
    /// Every function and shape that has a number is alive, so pointers to them may be kept anywhere.
    pub vm: &'a mut Vm,
    /// Each after its time in nanoseconds.
    pub events: Vec<(u64, Event)>,
    /// In the order of installing.
    pub compiled: Vec<Compiled>,
    pub end_ns: u64,
    /// The time that one sample stands for.
    pub interval_ns: u64,
    /// By function, the time and the tier of each of its samples.
    samples: HashMap<usize, Vec<(u64, &'static str)>>,
    is_chosen: Vec<bool>,
}

pub struct Compiled {
    pub code: Rc<InstalledCode>,
    pub at_ns: u64,
    pub is_osr: bool,
    /// Without the time that making a listing took.
    pub compile_ns: u64,
    pub passes: Vec<PassRecord>,
    pub remarks: Vec<RemarkRecord>,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub function: String,
    pub function_id: usize,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The line's text.
    pub source: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Place {
    /// The line, after its number.
    pub fn quoted(&self) -> String {
        format!("{:>6} | {}", self.line, self.source)
    }
}

impl<'a> Run<'a> {
    /// The error is for the user.
    pub fn new(
        vm: &'a mut Vm,
        events: Vec<(u64, Event)>,
        profile: Option<&Profile>,
        filter: &Filter,
    ) -> Result<Run<'a>, String> {
        let functions = vm.inspected_functions();
        let is_own = |code: &Gc<Code>| code.bytecode.is_some() && !code.template.source.is_builtin;
        let is_chosen: Vec<bool> = functions.iter().map(|code| is_own(code) && filter.matches(&code.name())).collect();
        if let Some(wanted) = filter.0.as_ref().filter(|_| !is_chosen.contains(&true)) {
            let names: Vec<String> = functions.iter().filter(|code| is_own(code)).map(|code| code.name()).collect();
            return Err(format!("no function `{wanted}` ran{}", text::suggestion(wanted, &names).unwrap_or_default()));
        }

        let numbers: HashMap<String, usize> = functions.iter().map(|code| code.profile_id()).zip(0..).collect();
        let mut samples: HashMap<usize, Vec<_>> = HashMap::new();
        for &Sample(at_ns, _, tier, function) in profile.iter().flat_map(|profile| &profile.samples) {
            let number = profile.zip(function).and_then(|(profile, index)| numbers.get(&profile.functions[index].id));
            number
                .zip(tier)
                .into_iter()
                .for_each(|(&number, tier)| samples.entry(number).or_default().push((at_ns, tier)));
        }

        let (mut compiled, mut installed) = (Vec::new(), None);
        for (at_ns, event) in &events {
            match event {
                Event::Detail(Detail::Installed(code)) => installed = Some(code.clone()),
                Event::Compilation { osr, compile_ns, passes, remarks, .. } if let Some(code) = installed.take() => {
                    let is_listed = !code.listing.stages.is_empty();
                    let compile_ns = if is_listed { passes.iter().map(|pass| pass.ns).sum() } else { *compile_ns };
                    compiled.push(Compiled {
                        code,
                        at_ns: *at_ns,
                        is_osr: *osr,
                        compile_ns,
                        passes: passes.clone(),
                        remarks: remarks.clone(),
                    });
                }
                _ => {}
            }
        }
        let (end_ns, interval_ns) = (vm.started.elapsed().as_nanos() as u64, profile.map_or(0, |p| p.interval_ns));
        Ok(Run { vm, events, compiled, end_ns, interval_ns, samples, is_chosen })
    }

    pub fn details(&self) -> impl Iterator<Item = (u64, &Detail)> {
        self.events
            .iter()
            .filter_map(|(at_ns, event)| if let Event::Detail(it) = event { Some((*at_ns, it)) } else { None })
    }

    pub fn code(&self, function: usize) -> Gc<Code> {
        self.vm.inspected_functions()[function]
    }

    /// Whether it is the program's own, and `--function` lets it through.
    pub fn is_chosen(&self, function: usize) -> bool {
        self.is_chosen.get(function) == Some(&true)
    }

    pub fn chosen(&self) -> Vec<usize> {
        (0..self.is_chosen.len()).filter(|&function| self.is_chosen(function)).collect()
    }

    pub fn chosen_code(&self) -> impl Iterator<Item = &Compiled> {
        self.compiled.iter().filter(|compiled| self.is_chosen(compiled.code.function))
    }

    pub fn samples(&self, function: usize) -> &[(u64, &'static str)] {
        self.samples.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The function's own time, and the builtins' that it called, by the tier that it was in.
    pub fn ms_by_tier(&self, function: usize) -> BTreeMap<&'static str, f64> {
        let mut times = BTreeMap::new();
        self.samples(function).iter().for_each(|&(_, tier)| *times.entry(tier).or_default() += ms(self.interval_ns));
        times
    }

    /// For ranking. Calls decide among functions that were sampled equally often.
    pub fn heat(&self, function: usize) -> (usize, u64) {
        (self.samples(function).len(), self.code(function).progress.calls())
    }

    pub fn place(&self, site: Site) -> Place {
        self.place_at(
            site.function,
            StackEntry { code: self.code(site.function), pc: site.pc, is_construct: false }.offset(),
        )
    }

    /// Where a function starts.
    pub fn start(&self, function: usize) -> Place {
        self.place_at(function, self.code(function).template.span.start)
    }

    fn place_at(&self, function: usize, offset: u32) -> Place {
        let code = self.code(function);
        let (source, position) = (&code.template.source, code.template.source.position(offset));
        Place {
            function: code.name(),
            function_id: function,
            file: source.name.clone(),
            line: position.line,
            column: position.column,
            source: excerpt(source, offset),
        }
    }

    /// Where a position in a function's optimized code lies.
    pub fn origin(&self, function: usize, position: u32) -> Origin {
        let calls: Vec<StackEntry> = self.code(function).unfold_position(position, false).collect();
        let (inner, outer) = (calls[0], calls[calls.len() - 1]);
        let inlined = (calls.len() > 1).then(|| format!("{}:{}", inner.code.name(), inner.position().line));
        Origin { pc: outer.pc.0, line: outer.position().line, inlined }
    }

    /// The line of source that a position stands for, after its number, and the function's name if that is inlined.
    pub fn quote(&self, function: usize, position: u32) -> String {
        let (code, pc) = self.code(function).locate(position);
        let entry = StackEntry { code, pc, is_construct: false };
        let inlined = if position == pc.0 { String::new() } else { format!("{} ", code.name()) };
        format!("{inlined}{}: {}", entry.position().line, excerpt(&code.template.source, entry.offset()))
    }

    pub fn shape_name(&self, shape: usize) -> String {
        self.vm.shape_name(self.vm.inspected_shapes()[shape])
    }

    pub fn fact(&self, fact: &Fact) -> String {
        match fact {
            Fact::Shape(shape) => self.shape_name(*shape),
            Fact::Hole => "a hole or an index out of bounds".into(),
            Fact::Other(text) => text.clone(),
        }
    }

    pub fn heading(&self, compiled: &Compiled) -> Heading {
        let Compiled { code, is_osr, at_ns, compile_ns, .. } = compiled;
        let (at_ms, compile_ms) = (ms(*at_ns), ms(*compile_ns));
        Heading { place: self.start(code.function), tier: code.tier, osr: *is_osr, at_ms, compile_ms }
    }
}

/// The instruction and the line of the compiled function itself that something was made for.
#[derive(Clone, PartialEq, Serialize)]
pub struct Origin {
    pub pc: u32,
    pub line: u32,
    /// If that is a call: the function that was inlined, and the line in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlined: Option<String>,
}

/// Which compilation something belongs to.
#[derive(Serialize)]
pub struct Heading {
    #[serde(flatten)]
    pub place: Place,
    pub tier: &'static str,
    pub osr: bool,
    pub at_ms: f64,
    pub compile_ms: f64,
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (entry, when) = (if self.osr { " for a running loop" } else { "" }, text::duration(self.at_ms));
        write!(f, "{} ({}), {}{entry}, installed at {when}", self.place.function, self.place, self.tier)
    }
}

pub fn ms(ns: u64) -> f64 {
    ns as f64 / 1e6
}

fn excerpt(source: &gearbox_bytecode::Source, offset: u32) -> String {
    let line = source.line(source.position(offset).line).trim();
    if line.len() <= MOST_CHARACTERS {
        return line.replace('\t', " ");
    }
    let rest = source.text[offset as usize..].chars().take_while(|&c| c != '\n' && c != '\r');
    format!("…{}…", rest.take(MOST_CHARACTERS / 2).collect::<String>())
}
