//! The view `html`: one page that needs no other file. Its script builds everything from the other views' data.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gearbox_vm::Event;
use gearbox_vm::inspection::CacheState;
use rayon::prelude::*;
use serde::Serialize;

use super::drawing::{Diagram, Layout};
use super::run::{Place, Run, ms};
use super::{advice, asm, bytecode, caches, deopts, ir, shapes};

/// So that the page stays quick for a large program.
const MOST_FUNCTIONS: usize = 500;
const MOST_WITH_CODE: usize = 40;
const MOST_COMPILATIONS_OF_A_TIER: usize = 2;
const MOST_CODE_BYTES: usize = 250_000;
const MOST_BYTECODE_BYTES: usize = 100_000;
const MOST_ROWS: usize = 3000;

#[derive(Serialize)]
pub struct Page {
    end_ms: f64,
    /// The time that one sample stands for.
    interval_ms: f64,
    function_count: usize,
    /// Those that took the most time.
    functions: Vec<Function>,
    /// Time, kind, tier, function and duration.
    timeline: Vec<(f64, &'static str, &'static str, String, f64)>,
    advice: Vec<advice::Advice>,
    deopts: Vec<deopts::Deopts>,
    caches: Vec<caches::Cache>,
    shapes: Vec<shapes::Shape>,
}

#[derive(Serialize)]
struct Function {
    #[serde(flatten)]
    place: Place,
    ms_by_tier: BTreeMap<&'static str, f64>,
    /// When each sample was taken, and in which tier.
    samples: Vec<(f32, &'static str)>,
    compilation_count: usize,
    code: Option<Code>,
}

#[derive(Serialize)]
struct Code {
    /// From the function's own first line on.
    lines: Vec<String>,
    bytecode: bytecode::Bytecode,
    compilations: Vec<Compilation>,
}

#[derive(Serialize)]
struct Compilation {
    asm: asm::Asm,
    ir: ir::Ir,
    /// For each stage.
    layouts: Vec<Option<Layout>>,
}

impl Run<'_> {
    /// The error is for the user.
    pub fn page(&mut self) -> Result<Page, String> {
        let (advice, mut deopts, mut caches, mut shapes) =
            (self.advice(), self.deopts(), self.caches(), self.shapes()?);
        caches.retain(|cache| cache.state > CacheState::Monomorphic);
        deopts.truncate(MOST_ROWS);
        caches.truncate(MOST_ROWS / 10);
        shapes.truncate(MOST_ROWS);

        let mut ranked = self.chosen();
        let (function_count, mut room) = (ranked.len(), MOST_CODE_BYTES);
        ranked.sort_by_key(|&function| Reverse(self.heat(function)));
        let is_advised = |function| advice.iter().any(|advice| advice.place.function_id == function);
        let listed =
            ranked.into_iter().enumerate().filter(|&(rank, function)| rank < MOST_FUNCTIONS || is_advised(function));
        let mut functions: Vec<Function> = listed
            .map(|(rank, function)| self.function(function, rank < MOST_WITH_CODE || is_advised(function), &mut room))
            .collect();
        let code = functions.iter_mut().filter_map(|function| function.code.as_mut());
        Vec::from_iter(code.flat_map(|code| &mut code.compilations)).into_par_iter().for_each(Compilation::lay_out);
        Ok(Page {
            end_ms: ms(self.end_ns),
            interval_ms: ms(self.interval_ns),
            function_count,
            functions,
            timeline: self.timeline(),
            advice,
            deopts,
            caches,
            shapes,
        })
    }

    /// `room` is how many bytes of machine code the page can still take. The first function always fits.
    fn function(&mut self, function: usize, has_code: bool, room: &mut usize) -> Function {
        let is_small = self.code(function).bytecode().size_in_bytes() <= MOST_BYTECODE_BYTES;
        let bytecode = (has_code && (is_small || self.chosen() == [function])).then(|| self.bytecode(function));
        let compiled: Vec<_> = self.compiled.iter().filter(|compiled| compiled.code.function == function).collect();
        let code = bytecode.map(|bytecode| {
            let template = &self.code(function).template;
            let line_of = |offset| template.source.position(offset).line;
            let lines = (line_of(template.span.start)..=line_of(template.span.end)).take(MOST_ROWS);
            let recent = compiled.iter().enumerate().filter(|(index, this)| {
                compiled[*index..].iter().filter(|it| it.code.tier == this.code.tier).count()
                    <= MOST_COMPILATIONS_OF_A_TIER
            });
            let bytes: usize = recent.clone().map(|(_, compiled)| compiled.code.bytes.len()).sum();
            let fits = bytes <= *room || *room == MOST_CODE_BYTES;
            *room = room.saturating_sub(if fits { bytes } else { 0 });
            let compilations = recent.filter(|_| fits).map(|(_, compiled)| Compilation {
                asm: self.asm(compiled),
                ir: self.listing(compiled, |_, _| true),
                layouts: Vec::new(),
            });
            let lines = lines.map(|line| template.source.line(line).chars().take(1000).collect()).collect();
            Code { lines, bytecode, compilations: compilations.collect() }
        });
        Function {
            place: self.start(function),
            ms_by_tier: self.ms_by_tier(function),
            samples: self.samples(function).iter().map(|&(at_ns, tier)| (ms(at_ns) as f32, tier)).collect(),
            compilation_count: compiled.len(),
            code,
        }
    }

    fn timeline(&self) -> Vec<(f64, &'static str, &'static str, String, f64)> {
        let name = |function| self.code(function).name();
        let compiled =
            self.compiled.iter().map(|it| (it.at_ns, "compiled", it.code.tier, name(it.code.function), it.compile_ns));
        let others = self.events.iter().filter_map(|(at_ns, event)| match event {
            Event::Osr { function, tier, .. } => Some((*at_ns, "entered at a loop", *tier, function.clone(), 0)),
            Event::Deopt { function, tier, .. } | Event::Invalidation { function, tier } => {
                Some((*at_ns, "deoptimized", *tier, function.clone(), 0))
            }
            Event::Collection { pause_ns, .. } => Some((*at_ns, "collected", "", String::new(), *pause_ns)),
            _ => None,
        });
        let mut marks: Vec<_> = compiled.chain(others).collect();
        // Of the marks that would lie on top of each other, the first stands for all.
        marks.sort_by_key(|&(at_ns, kind, tier, ..)| (kind, tier, at_ns));
        marks.dedup_by_key(|&mut (at_ns, kind, tier, ..)| (kind, tier, at_ns / (self.end_ns / 1000 + 1)));
        marks.into_iter().map(|(at_ns, kind, tier, function, ns)| (ms(at_ns), kind, tier, function, ms(ns))).collect()
    }
}

impl Compilation {
    fn lay_out(&mut self) {
        let mut last: Option<(Diagram, Option<Layout>)> = None;
        for diagram in self.ir.stages.iter().map(|stage| self.ir.diagram(stage)) {
            let layout =
                last.filter(|(before, _)| *before == diagram).map_or_else(|| diagram.layout(), |(_, same)| same);
            self.layouts.push(layout.clone());
            last = Some((diagram, layout));
        }
    }
}

impl Page {
    pub fn html(&self) -> String {
        // Without a `<`, nothing in the data can end its element.
        let data = super::json(self).replace('<', "\\u003c");
        let script = concat!(include_str!("elements.js"), include_str!("code.js"), include_str!("overview.js"));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>gearbox inspect</title>\n\
             <link rel=\"icon\" href=\"data:,\">\n<style>\n{}</style>\n</head>\n<body>\n\
             <script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{script}</script>\n</body>\n</html>\n",
            include_str!("page.css")
        )
    }
}
