//! Boxes of text with arrows between them: as Graphviz source, or laid out by dagre.

use std::fmt::Write;

use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::report::html::escape;
use crate::text::shorten;

/// For a monospaced font of 12 pixels. The page draws with the same measures.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 6.0;
const MOST_CHARACTERS: usize = 72;
/// Laying out more takes long, and nobody can read the result.
const MOST_BOXES: usize = 250;

#[derive(Clone, PartialEq)]
pub struct Diagram {
    /// An id and the lines.
    pub boxes: Vec<(u32, Vec<String>)>,
    pub arrows: Vec<(u32, u32)>,
}

/// In pixels, and in the diagram's order.
#[derive(Clone, Serialize)]
pub struct Layout {
    size: [i32; 2],
    /// Left, top, width and height.
    boxes: Vec<[i32; 4]>,
    arrows: Vec<Vec<[i32; 2]>>,
}

/// A Graphviz string. Each line is set flush left.
pub fn dot_label<S: AsRef<str>>(lines: &[S]) -> String {
    let escaped =
        |line: &S| shorten(line.as_ref(), usize::MAX).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(|line| escaped(line) + "\\l").collect::<String>())
}

pub fn dot_graph(title: &str, statements: &str) -> String {
    let title = dot_label(&[title]);
    format!("digraph {{\n  label={title}; labelloc=t;\n  node [shape=box, fontname=monospace];\n{statements}}}\n")
}

impl Diagram {
    pub fn dot(&self, title: &str) -> String {
        let boxes = self.boxes.iter().map(|(id, lines)| format!("  {id} [label={}];\n", dot_label(lines)));
        dot_graph(
            title,
            &boxes.chain(self.arrows.iter().map(|(from, to)| format!("  {from} -> {to};\n"))).collect::<String>(),
        )
    }

    /// Nothing if it is too large.
    pub fn layout(&self) -> Option<Layout> {
        if self.boxes.len() > MOST_BOXES {
            return None;
        }
        let options = dagre::graph::GraphOptions { directed: true, multigraph: true, compound: true };
        let mut graph = dagre::graph::Graph::with_options(options);
        for (id, lines) in &self.boxes {
            let widest = lines.iter().map(|line| shorten(line, MOST_CHARACTERS).width()).max().unwrap_or(0);
            let [width, height] =
                [widest as f64 * CHARACTER_WIDTH, lines.len() as f64 * LINE_HEIGHT].map(|inner| inner + 2.0 * PADDING);
            graph.set_node(id.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for (from, to) in &self.arrows {
            graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
        }
        let spacing =
            LayoutOptions { nodesep: 20.0, ranksep: 30.0, marginx: 8.0, marginy: 8.0, ..LayoutOptions::default() };
        dagre::layout(&mut graph, Some(LayoutOptions { ranker: Ranker::TightTree, ..spacing }));

        let boxes = self.boxes.iter().map(|(id, _)| {
            let NodeLabel { x, y, width, height, .. } = graph.node(&id.to_string())?;
            Some([(*x)? - width / 2.0, (*y)? - height / 2.0, *width, *height].map(|pixels| pixels as i32))
        });
        let arrows = self.arrows.iter().map(|(from, to)| {
            let points = &graph.edge(&from.to_string(), &to.to_string(), None)?.points;
            Some(points.iter().map(|point| [point.x as i32, point.y as i32]).collect())
        });
        let (boxes, arrows): (Vec<[i32; 4]>, Vec<Vec<[i32; 2]>>) =
            (boxes.collect::<Option<_>>()?, arrows.collect::<Option<_>>()?);
        let corners = boxes.iter().map(|[x, y, width, height]| [x + width, y + height]).chain(arrows.concat());
        let size = corners.fold([0, 0], |size, corner| [0, 1].map(|axis| size[axis].max(corner[axis] + 8)));
        Some(Layout { size, boxes, arrows })
    }

    /// The error is for the user.
    pub fn svg(&self) -> Result<String, String> {
        let complaint = || format!("{} boxes are too many for a picture; use --function, or --dot", self.boxes.len());
        let Layout { size: [width, height], boxes, arrows } = self.layout().ok_or_else(complaint)?;
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='monospace' font-size='12'>\n\
             <marker id='tip' refX='8' refY='4' markerWidth='8' markerHeight='8' orient='auto'><path d='M0 0 8 4 0 8'/></marker>\n\
             <rect width='100%' height='100%' fill='white'/>\n"
        );
        for points in arrows {
            let points: String = points.iter().map(|[x, y]| format!("{x},{y} ")).collect();
            let _ = writeln!(svg, "<polyline points='{points}' fill='none' stroke='#555' marker-end='url(#tip)'/>");
        }
        for ((_, lines), [x, y, width, height]) in self.boxes.iter().zip(boxes) {
            let _ =
                writeln!(svg, "<rect x='{x}' y='{y}' width='{width}' height='{height}' fill='#f3f6fa' stroke='#555'/>");
            for (row, line) in (1..).zip(lines) {
                let (x, y) = (f64::from(x) + PADDING, f64::from(y) + PADDING + f64::from(row) * LINE_HEIGHT - 4.0);
                let _ = writeln!(svg, "<text x='{x}' y='{y}'>{}</text>", escape(&shorten(line, MOST_CHARACTERS)));
            }
        }
        Ok(svg + "</svg>\n")
    }
}
