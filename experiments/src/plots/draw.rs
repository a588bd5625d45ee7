//! Lays a figure out and draws it with plotters.

use super::figure::{At, Axis, Figure, GREY, Mark, Panel, Style, Weight};
use super::scale::Scale;
use crate::text::shorten;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::error::Error;
use unicode_width::UnicodeWidthStr;

type Canvas<B> = DrawingArea<B, Shift>;
type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
type Pixel = (i32, i32);

const WIDTH: i32 = 1000;
const MARGIN: i32 = 16;
const LINE: i32 = 20;
const TITLE_LINE: i32 = 16;
const TEXT: i32 = 12;
const NARROWEST_PANEL: usize = 190;
/// Plotters takes a font's size to be this many times its size in pixels.
pub const PLOTTERS_SIZE_PER_PIXEL: f64 = 1.24;
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
const GRID: Style = Style { colour: RGBColor(0xe4, 0xe4, 0xe4), ..GREY };
/// Beside a panel for its ticks and title, below it for the same, and to its right.
const LEFT: i32 = 66;
const BELOW: i32 = 44;
const GAP: i32 = 18;

fn font(pixels: i32, colour: &RGBColor, anchor: HPos) -> TextStyle<'static> {
    let font = ("Helvetica, Arial, sans-serif", f64::from(pixels) * PLOTTERS_SIZE_PER_PIXEL).into_font();
    font.color(colour).pos(Pos::new(anchor, VPos::Center))
}

/// An estimate, because the viewer's font is not known.
fn width_of(text: &str) -> i32 {
    (text.width() as f64 * f64::from(TEXT) * 0.54).ceil() as i32
}

/// Breaks a title at spaces into lines of about `limit` characters.
fn wrapped(title: &str, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in shorten(title, 4 * limit).split_whitespace() {
        match lines.last_mut().filter(|line| line.width() + word.width() < limit) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(shorten(word, limit)),
        }
    }
    lines
}

/// Where a figure's parts go.
struct Layout {
    legend: Vec<Pixel>,
    /// The top left of the grid. Names on the axis of y are shown once, to the left of it.
    corner: Pixel,
    columns: usize,
    cell: Pixel,
    /// The top left of the plotting area within a cell.
    inset: Pixel,
    titles: Vec<Vec<String>>,
}

impl Figure {
    /// The figure as an SVG document.
    pub fn svg(&self) -> Result<String, Box<dyn Error + Send + Sync>> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, self.size()).into_drawing_area())?;
        Ok(svg)
    }

    pub(super) fn size(&self) -> (u32, u32) {
        let Layout { corner, cell, columns, .. } = self.layout();
        (WIDTH as u32, (corner.1 + cell.1 * self.panels.len().div_ceil(columns) as i32 + 4) as u32)
    }

    fn layout(&self) -> Layout {
        let (legend, top) = self.place_legend();
        let names = self.panels.iter().filter(|panel| matches!(panel.y, Axis::Names(..)));
        let names_width = names.flat_map(|panel| Scale::fit(&panel.y, &[], 0, true).labels().map(width_of).max()).max();
        let (indent, left) = names_width.map_or((MARGIN, LEFT), |width| (MARGIN + width + 34, 0));
        let room = WIDTH - MARGIN - indent;
        let columns = self.columns.min(self.panels.len()).min(room as usize / NARROWEST_PANEL).max(1);
        let width = room / columns as i32;
        let titles: Vec<_> =
            self.panels.iter().map(|panel| wrapped(&panel.title, (width - left) as usize / 7)).collect();
        let heading = 8 + TITLE_LINE * titles.iter().map(Vec::len).max().unwrap_or(0) as i32;
        let cell = (width, heading + self.height as i32 + BELOW + 8);
        Layout { legend, corner: (indent, top), columns, cell, inset: (left, heading), titles }
    }

    pub(super) fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> Drawn<B> {
        let Layout { legend, corner, columns, cell, inset, titles } = self.layout();
        canvas.fill(&WHITE)?;
        canvas.draw_text(&shorten(&self.title, 110), &font(16, &INK, HPos::Left), (MARGIN, MARGIN + 4))?;
        for ((text, style), (x, y)) in self.legend.iter().zip(legend) {
            draw_point(canvas, (x + 6, y), style.with(Weight::Bold))?;
            canvas.draw_text(&shorten(text, 90), &font(TEXT, &INK, HPos::Left), (x + 18, y))?;
        }
        for (index, (panel, title)) in self.panels.iter().zip(titles).enumerate() {
            let (column, row) = ((index % columns) as i32, (index / columns) as i32);
            let (x, y) = (corner.0 + column * cell.0 + inset.0, corner.1 + row * cell.1 + inset.1);
            let size = (cell.0 - inset.0 - GAP, self.height as i32);
            for (above, line) in (0..).zip(title.iter().rev()) {
                canvas.draw_text(line, &font(13, &INK, HPos::Center), (x + size.0 / 2, y - 12 - above * TITLE_LINE))?;
            }
            self.draw_panel(canvas, panel, (x, y), size, if column == 0 { x - MARGIN } else { inset.0 })?;
        }
        canvas.present()
    }

    /// Where each entry goes, and where the panels begin. Entries that do not fit on one line go in columns.
    fn place_legend(&self) -> (Vec<Pixel>, i32) {
        let mut widths: Vec<i32> = self.legend.iter().map(|(text, _)| width_of(&shorten(text, 90)) + 40).collect();
        if widths.iter().sum::<i32>() > WIDTH - 2 * MARGIN {
            widths = vec![widths.iter().copied().max().unwrap_or(0); widths.len()];
        }
        let (mut x, mut y, mut places) = (MARGIN, MARGIN + 32, Vec::new());
        for width in widths {
            if x + width > WIDTH - MARGIN {
                (x, y) = (MARGIN, y + LINE);
            }
            places.push((x, y));
            x += width;
        }
        (places, if self.legend.is_empty() { y - 8 } else { y + 16 })
    }

    /// `corner` and `size` are of the plotting area; `beside` is the room to its left for the axis of y.
    fn draw_panel<B: DrawingBackend>(
        &self,
        canvas: &Canvas<B>,
        panel: &Panel,
        corner: Pixel,
        size: Pixel,
        beside: i32,
    ) -> Drawn<B> {
        let sharing = if self.shares_x { &self.panels[..] } else { std::slice::from_ref(panel) };
        let mut xs = Vec::new();
        for mark in sharing.iter().flat_map(|panel| &panel.marks) {
            xs.extend(mark.points().iter().map(|at| at.0).chain(if let Mark::Upright(x) = mark {
                Some(*x)
            } else {
                None
            }));
        }
        let ys: Vec<f64> = panel.marks.iter().flat_map(Mark::points).map(|at| at.1).collect();
        let x = Scale::fit(&panel.x, &xs, (size.0 / 45).clamp(3, 12) as usize, false);
        let y = Scale::fit(&panel.y, &ys, (size.1 / 28).clamp(3, 12) as usize, true);

        let area = canvas.clone().shrink((corner.0 - beside, corner.1), (size.0 + beside, size.1 + BELOW));
        let mut builder = ChartBuilder::on(&area);
        let mut chart =
            builder.x_label_area_size(BELOW).y_label_area_size(beside).build_cartesian_2d(x.clone(), y.clone())?;
        let title = |axis: &Axis| {
            let (Axis::Linear(title) | Axis::Log(title) | Axis::Names(title, _)) = axis;
            shorten(title, 80)
        };
        let (x_label, y_label) = (|value: &f64| x.label_at(*value), |value: &f64| y.label_at(*value));
        let mut mesh = chart.configure_mesh();
        mesh.x_label_formatter(&x_label).y_label_formatter(&y_label).x_desc(title(&panel.x)).y_desc(title(&panel.y));
        mesh.label_style(font(TEXT, &INK, HPos::Center)).axis_style(GREY.colour);
        mesh.bold_line_style(GRID.colour).light_line_style(TRANSPARENT);
        if matches!(panel.y, Axis::Names(..)) {
            mesh.disable_y_mesh();
        }
        mesh.draw()?;

        let pixel = |at: At| chart.backend_coord(&at);
        let far = (corner.0 + size.0, corner.1 + size.1);
        let mut labels = Labels { bounds: [corner, far], taken: Vec::new(), lines: Vec::new() };
        for mark in &panel.marks {
            match mark {
                Mark::Point(at, style) => {
                    draw_point(canvas, pixel(*at), *style)?;
                    let reach = if style.weight == Weight::Faint { 2 } else { 7 };
                    labels.taken.push(around(pixel(*at), reach, reach));
                }
                Mark::Line(points, style) => {
                    let mut path: Vec<Pixel> = points.iter().copied().map(pixel).collect();
                    path.dedup();
                    labels.lines.extend(path.windows(2).map(|ends| [ends[0], ends[1]]));
                    draw_line(canvas, path, *style)?;
                }
                Mark::Area(from, to, colour) => {
                    let (from, to) = (pixel(*from), pixel(*to));
                    let corners = [(from.0.min(to.0), from.1.min(to.1)), (from.0.max(to.0), from.1.max(to.1))];
                    canvas.draw(&Rectangle::new(corners, colour.filled()))?;
                }
                Mark::Text(at, text, colour) => {
                    canvas.draw_text(text, &font(TEXT, colour, HPos::Center), pixel(*at))?
                }
                Mark::Upright(x) => draw_line(canvas, [corner.1, far.1].map(|y| (pixel((*x, 1.0)).0, y)).into(), GREY)?,
                Mark::Divider(y) => draw_line(canvas, [corner.0, far.0].map(|x| (x, pixel((1.0, *y)).1)).into(), GRID)?,
                Mark::Label(..) => {}
            }
        }
        for mark in &panel.marks {
            if let Mark::Label(at, text) = mark {
                labels.draw(canvas, pixel(*at), &shorten(text, 48))?;
            }
        }
        Ok(())
    }
}

fn paint(style: Style) -> RGBAColor {
    style.colour.mix(if style.weight == Weight::Faint { 0.4 } else { 1.0 })
}

fn draw_line<B: DrawingBackend>(canvas: &Canvas<B>, path: Vec<Pixel>, style: Style) -> Drawn<B> {
    canvas.draw(&PathElement::new(path, paint(style).stroke_width(if style.weight == Weight::Bold { 2 } else { 1 })))
}

fn draw_point<B: DrawingBackend>(canvas: &Canvas<B>, (x, y): Pixel, style: Style) -> Drawn<B> {
    let r = [3, 4, 6][style.weight as usize];
    let corners = match style.shape {
        0 => return canvas.draw(&Circle::new((x, y), r, paint(style).filled())),
        1 => vec![(1 - r, 1 - r), (r, 1 - r), (r, r), (1 - r, r)],
        2 => vec![(0, -r - 1), (r + 1, r), (-r - 1, r)],
        3 => vec![(0, -r - 1), (r + 1, 0), (0, r + 1), (-r - 1, 0)],
        _ => vec![(0, r + 1), (r + 1, -r), (-r - 1, -r)],
    };
    canvas.draw(&Polygon::new(
        corners.into_iter().map(|(dx, dy)| (x + dx, y + dy)).collect::<Vec<_>>(),
        paint(style).filled(),
    ))
}

fn around((x, y): Pixel, half_width: i32, half_height: i32) -> [Pixel; 2] {
    [(x - half_width, y - half_height), (x + half_width, y + half_height)]
}

/// Puts each label in the nearest free place around its point.
struct Labels {
    bounds: [Pixel; 2],
    taken: Vec<[Pixel; 2]>,
    lines: Vec<[Pixel; 2]>,
}

impl Labels {
    fn draw<B: DrawingBackend>(&mut self, canvas: &Canvas<B>, (x, y): Pixel, text: &str) -> Drawn<B> {
        const DIRECTIONS: [Pixel; 8] = [(1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1)];
        let half = (width_of(text) / 2, TEXT / 2 + 1);
        let is_free = |[low, high]: [Pixel; 2]| {
            let [start, end] = self.bounds;
            let clear_of = |[from, to]: &[Pixel; 2]| high.0 < from.0 || low.0 > to.0 || high.1 < from.1 || low.1 > to.1;
            // A line crosses a box if their bounds overlap and the box has corners on both sides of it.
            let crosses = |&[a, b]: &[Pixel; 2]| {
                let side = |(x, y): Pixel| ((b.0 - a.0) * (y - a.1) - (b.1 - a.1) * (x - a.0)).signum();
                !clear_of(&[(a.0.min(b.0), a.1.min(b.1)), (a.0.max(b.0), a.1.max(b.1))])
                    && [high, (low.0, high.1), (high.0, low.1)].iter().any(|corner| side(*corner) != side(low))
            };
            low.0 >= start.0
                && low.1 >= start.1
                && high.0 <= end.0
                && high.1 <= end.1
                && self.taken.iter().all(clear_of)
                && !self.lines.iter().any(crosses)
        };
        let centre = |(distance, (dx, dy)): (i32, Pixel)| (x + dx * (distance + half.0), y + dy * (distance + half.1));
        let mut places = (9..200).step_by(9).flat_map(|distance| DIRECTIONS.map(|direction| (distance, direction)));
        let place = places.find(|place| is_free(around(centre(*place), half.0, half.1))).unwrap_or((9, DIRECTIONS[0]));
        self.taken.push(around(centre(place), half.0, half.1));
        let (distance, (dx, dy)) = place;
        if distance > 9 {
            draw_line(
                canvas,
                vec![(x + 5 * dx, y + 5 * dy), (x + dx * distance, y + dy * distance)],
                GREY.with(Weight::Faint),
            )?;
        }
        let anchor = [HPos::Right, HPos::Center, HPos::Left][(dx + 1) as usize];
        canvas.draw_text(text, &font(TEXT, &INK, anchor), (x + dx * distance, centre(place).1))
    }
}
