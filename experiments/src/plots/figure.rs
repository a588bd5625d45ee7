//! A figure as data. The other files describe figures in these terms, and draw.rs alone lays them out.

use crate::statistics::Ratio;
use plotters::style::RGBColor;

/// A point in the units of the axes. On an axis of names, the n-th name is at n.
pub type At = (f64, f64);

/// Panels in a grid, under one title and legend.
#[derive(Default)]
pub struct Figure {
    /// The file's name, without an extension.
    pub name: String,
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub caption: String,
    pub(super) legend: Vec<(String, Style)>,
    pub(super) panels: Vec<Panel>,
    /// The most panels side by side.
    pub(super) columns: usize,
    /// Of a panel's plotting area, in pixels.
    pub(super) height: u32,
    /// Whether all panels have the same range of x.
    pub(super) shares_x: bool,
}

pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
}

/// Each with its title, or its names.
#[derive(Clone, PartialEq)]
pub enum Axis {
    /// Always includes zero.
    Linear(String),
    /// Zeros get a place of their own at the low end.
    Log(String),
    Names(String, Vec<String>),
}

pub enum Mark {
    Point(At, Style),
    Line(Vec<At>, Style),
    /// A bar between two opposite corners.
    Area(At, At, RGBColor),
    /// Text beside a point, wherever there is room.
    Label(At, String),
    /// Text centred on a point.
    Text(At, String, RGBColor),
    /// A grey line across the panel at this x.
    Upright(f64),
    /// A pale line across the panel at this y.
    Divider(f64),
}

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    pub shape: usize,
    pub weight: Weight,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    Faint,
    Normal,
    Bold,
}

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart, less the pale yellow.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x22, 0x22, 0x22),
];

/// How many series one panel may have before colours repeat.
pub const DISTINCT: usize = PALETTE.len();
const SHAPES: usize = 5;
pub const GREY: Style = Style { colour: RGBColor(0x88, 0x88, 0x88), shape: 0, weight: Weight::Normal };

impl Style {
    /// The n-th series. Colour and shape both tell it apart, and no pair of them repeats within 35.
    pub fn nth(index: usize) -> Style {
        Style { colour: PALETTE[index % DISTINCT], shape: index % SHAPES, weight: Weight::Normal }
    }

    pub fn with(self, weight: Weight) -> Style {
        Style { weight, ..self }
    }
}

impl Figure {
    pub(super) fn new(name: impl Into<String>, title: impl Into<String>, caption: impl Into<String>) -> Figure {
        Figure {
            name: name.into(),
            title: title.into(),
            caption: caption.into(),
            columns: 1,
            height: 420,
            ..Figure::default()
        }
    }

    /// Puts a grey line at `x` behind the marks of every panel.
    pub(super) fn with_upright(mut self, x: f64) -> Figure {
        self.panels.iter_mut().for_each(|panel| panel.marks.insert(0, Mark::Upright(x)));
        self
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Panel {
        Panel { title: title.into(), x, y, marks: Vec::new() }
    }

    /// A point with a whisker for its interval. `at` places a value of the ratio.
    pub fn ratio(&mut self, ratio: &Ratio, style: Style, at: impl Fn(f64) -> At) {
        if let Some((low, high)) = ratio.interval {
            // A huge interval would squeeze everything else into a corner.
            let (low, high) = (low.max(ratio.value / 4.0), high.min(ratio.value * 4.0));
            self.marks.push(Mark::Line(vec![at(low), at(high)], style.with(Weight::Normal)));
        }
        self.marks.push(Mark::Point(at(ratio.value), style));
    }

    /// Whether there is any data in it.
    pub fn shows_something(&self) -> bool {
        self.marks.iter().any(|mark| !mark.points().is_empty())
    }
}

impl Mark {
    /// The points that the axes must include.
    pub fn points(&self) -> Vec<At> {
        match self {
            Mark::Point(at, _) | Mark::Label(at, _) | Mark::Text(at, ..) => vec![*at],
            Mark::Line(points, _) => points.clone(),
            Mark::Area(from, to, _) => vec![*from, *to],
            Mark::Upright(_) | Mark::Divider(_) => Vec::new(),
        }
    }
}
