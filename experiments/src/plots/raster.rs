//! A figure as PNG: plotters' bitmap at twice the size, for print, with text from an embedded font.

use super::Figure;
use ab_glyph::{Font, FontRef, ScaleFont};
use plotters::prelude::{BitMapBackend, IntoDrawingArea, RGBAColor, ShapeStyle};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind};
use std::error::Error;

const ZOOM: u32 = 2;
/// In pixels of the PNG. Viewers cannot open much more, and it would take gigabytes to draw.
const TALLEST: u32 = 16_384;

impl Figure {
    /// The figure as a PNG file, unless it is too tall for one.
    pub fn png(&self) -> Result<Option<Vec<u8>>, Box<dyn Error + Send + Sync>> {
        let size = self.size();
        let (width, height) = (size.0 * ZOOM, size.1 * ZOOM);
        if height > TALLEST {
            return Ok(None);
        }
        let mut pixels = vec![u8::MAX; width as usize * height as usize * 3];
        let font = FontRef::try_from_slice(dejavu::sans_condensed::regular())?;
        self.draw(
            &Zoomed { bitmap: BitMapBackend::with_buffer(&mut pixels, (width, height)), font }.into_drawing_area(),
        )?;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header()?.write_image_data(&pixels)?;
        Ok(Some(file))
    }
}

struct Zoomed<'a> {
    bitmap: BitMapBackend<'a>,
    font: FontRef<'static>,
}

type BitmapError = <BitMapBackend<'static> as DrawingBackend>::ErrorType;
type Drawn = Result<(), DrawingErrorKind<BitmapError>>;

fn zoomed((x, y): BackendCoord) -> BackendCoord {
    (x * ZOOM as i32, y * ZOOM as i32)
}

fn widened(style: &impl BackendStyle) -> ShapeStyle {
    let BackendColor { rgb: (red, green, blue), alpha } = style.color();
    ShapeStyle { color: RGBAColor(red, green, blue, alpha), filled: false, stroke_width: style.stroke_width() * ZOOM }
}

impl DrawingBackend for Zoomed<'_> {
    type ErrorType = BitmapError;

    fn get_size(&self) -> (u32, u32) {
        (self.bitmap.get_size().0 / ZOOM, self.bitmap.get_size().1 / ZOOM)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        self.bitmap.ensure_prepared()
    }

    fn present(&mut self) -> Drawn {
        self.bitmap.present()
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect(at, (at.0 + 1, at.1 + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.bitmap.draw_line(zoomed(from), zoomed(to), &widened(style))
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S, fill: bool) -> Drawn {
        self.bitmap.draw_rect(zoomed(from), zoomed(to), style, fill)
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, radius: u32, style: &S, fill: bool) -> Drawn {
        self.bitmap.draw_circle(zoomed(centre), radius * ZOOM, style, fill)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, corners: I, style: &S) -> Drawn {
        self.bitmap.fill_polygon(corners.into_iter().map(zoomed), style)
    }

    /// Segment by segment, because the bitmap's own wide paths grow spikes at sharp turns.
    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        path.into_iter().collect::<Vec<_>>().windows(2).try_for_each(|ends| self.draw_line(ends[0], ends[1], style))
    }

    /// Plotters' own text needs fonts in a global registry, and spaces letters unevenly.
    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let em = (style.size() / super::draw::PLOTTERS_SIZE_PER_PIXEL) as f32 * ZOOM as f32;
        let font = self.font.as_scaled(em * self.font.height_unscaled() / self.font.units_per_em().unwrap_or(1.0));
        let width: f32 = text.chars().map(|character| font.h_advance(font.glyph_id(character))).sum();
        let mut x = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => -width / 2.0,
            HPos::Right => -width,
        };
        let baseline = em
            * match style.anchor().v_pos {
                VPos::Top => 0.76,
                VPos::Center => 0.3,
                VPos::Bottom => -0.25,
            };
        let (origin, mut drawn) = (zoomed(at), Ok(()));
        for id in text.chars().map(|character| font.glyph_id(character)) {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(font.scale, (x, baseline.round()))) {
                let corner = outline.px_bounds().min;
                outline.draw(|column, row, coverage| {
                    let (dx, dy) =
                        style.transform().transform(corner.x as i32 + column as i32, corner.y as i32 + row as i32);
                    let colour = BackendColor { alpha: f64::from(coverage), ..style.color() };
                    if let Err(error) = self.bitmap.draw_pixel((origin.0 + dx, origin.1 + dy), colour) {
                        drawn = Err(error);
                    }
                });
            }
            x += font.h_advance(id);
        }
        drawn
    }
}
