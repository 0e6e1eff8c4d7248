//! Anti-aliased type and shapes on an image.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};
use image::{Rgb, RgbImage};

pub const PAPER: [u8; 3] = [255; 3];
pub const INK: [u8; 3] = [0x1a; 3];

/// The viewer's font.
static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is built in")
});

/// The font is too light to print small, so each letter is smeared this far each way, in ems.
const WEIGHT: f32 = 0.011;

/// Each letter, placed from the origin, and the width of them all.
fn lay_out(text: &str, em: f32) -> (Vec<Glyph>, f32) {
    let font = FONT.as_scaled(em * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(1e3));
    let mut x = 0.0;
    let place = |letter: char| {
        let glyph = font.scaled_glyph(if letter.is_control() { ' ' } else { letter });
        let position = point(x, 0.0);
        x += font.h_advance(glyph.id) + WEIGHT * em;
        Glyph { position, ..glyph }
    };
    (text.chars().map(place).collect(), x)
}

pub fn text_width(text: &str, em: f32) -> f32 {
    lay_out(text, em).1
}

/// The text, cut short with an ellipsis if it is wider than `room`.
pub fn shortened(text: &str, em: f32, room: f32) -> String {
    let (glyphs, width) = lay_out(text, em);
    if width <= room {
        return text.to_owned();
    }
    let kept = glyphs.iter().skip(1).take_while(|glyph| glyph.position.x + em <= room).count();
    text.chars().take(kept).chain(['…']).collect()
}

/// Whatever falls outside its image is left out.
pub struct Canvas(pub RgbImage);

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self(RgbImage::from_pixel(width, height, Rgb(PAPER)))
    }

    fn blend(&mut self, [x, y]: [i32; 2], colour: [u8; 3], coverage: f32) {
        let Some(Rgb(pixel)) = self.0.get_pixel_mut_checked(x as u32, y as u32) else { return };
        for (level, new) in pixel.iter_mut().zip(colour) {
            let old = f32::from(*level);
            *level = (old + (f32::from(new) - old) * coverage.clamp(0.0, 1.0)).round() as u8;
        }
    }

    /// Its edges are moved to those of pixels, so that they are sharp.
    pub fn rectangle(&mut self, corner: [f32; 2], size: [f32; 2], colour: [u8; 3]) {
        let [columns, rows] = [0, 1].map(|axis| {
            let first = corner[axis].round() as i32;
            first..first + (size[axis].round() as i32).max(1)
        });
        for y in rows {
            columns.clone().for_each(|x| self.blend([x, y], colour, 1.0));
        }
    }

    /// A triangle on an upright base. It points left if `length` is negative.
    pub fn arrowhead(&mut self, [x, top]: [f32; 2], [length, height]: [f32; 2], colour: [u8; 3]) {
        for row in 0..height as i32 {
            let reach = length.abs() * (1.0 - ((2 * row + 1) as f32 / height - 1.0).abs());
            for nth in 0..=reach as i32 + 1 {
                let column = if length < 0.0 { -1 - nth } else { nth };
                // The edge crosses about two pixels of each row.
                let coverage = 0.5 + (reach - nth as f32 - 0.5) / 2.0;
                self.blend([x as i32 + column, top as i32 + row], colour, coverage);
            }
        }
    }

    /// From the left end of its baseline.
    pub fn text(&mut self, [x, baseline]: [f32; 2], text: &str, em: f32) {
        let smear = WEIGHT * em;
        for glyph in lay_out(text, em).0 {
            for offset in [-smear, smear] {
                let position = glyph.position + point(x + offset, baseline.round() + offset / 2.0);
                let Some(outline) = FONT.outline_glyph(Glyph { position, ..glyph }) else {
                    continue;
                };
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    let at = [corner.x as i32 + x as i32, corner.y as i32 + y as i32];
                    self.blend(at, INK, coverage);
                });
            }
        }
    }
}
