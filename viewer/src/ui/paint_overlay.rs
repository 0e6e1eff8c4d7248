//! Hatching over the view of life, where a brush has painted a map.

use egui::{Color32, ColorImage, Painter, Rect, TextureHandle, TextureOptions, pos2};
use gigaplate_engine::viewing::PaintedDisc;
use gigaplate_engine::{Size, View};

use super::theme::{ORANGE, PINK, SKY, YELLOW};

const MAX_TEXTURE_SIDE: u32 = 1024;
/// The opacity of a stripe, and of the gap between two. An even tint would look like a colour of
/// cells.
const OPACITIES: [f32; 2] = [0.7, 0.12];
const STRIPE_SPACING: usize = 5;
pub const TINTS: [(View, Color32); 4] = [
    (View::Antibiotic, PINK),
    (View::Light, YELLOW),
    (View::Temperature, ORANGE),
    (View::Supply, SKY),
];

#[derive(Default)]
pub struct PaintOverlay {
    /// The world size and the discs that `image` was drawn for.
    drawn: (Option<Size>, Vec<PaintedDisc>),
    image: ColorImage,
    texture: Option<TextureHandle>,
}

impl PaintOverlay {
    /// `place` is where the whole world lies on the screen.
    pub fn show(&mut self, painter: &Painter, place: Rect, size: Size, discs: &[PaintedDisc]) {
        if discs.is_empty() {
            return;
        }
        let block = size.width().max(size.height()).div_ceil(MAX_TEXTURE_SIDE);
        let sides = [size.width(), size.height()];
        if self.drawn.0 != Some(size) || !discs.starts_with(&self.drawn.1) {
            let texels = sides.map(|side| side.div_ceil(block) as usize);
            (self.image, self.drawn) =
                (ColorImage::filled(texels, Color32::TRANSPARENT), (Some(size), Vec::new()));
        }
        if discs.len() > self.drawn.1.len() {
            discs[self.drawn.1.len()..].iter().for_each(|disc| fill(&mut self.image, disc, block));
            self.drawn.1 = discs.to_vec();
            self.texture = Some(painter.ctx().load_texture(
                "marks",
                self.image.clone(),
                TextureOptions::NEAREST,
            ));
        }
        let [across, down] = sides.map(|side| side as f32 / side.next_multiple_of(block) as f32);
        let used = Rect::from_min_max(pos2(0.0, 0.0), pos2(across, down));
        if let Some(texture) = &self.texture {
            painter.image(texture.id(), place, used, Color32::WHITE);
        }
    }
}

fn fill(image: &mut ColorImage, disc: &PaintedDisc, block: u32) {
    let tint = TINTS.iter().find(|(map, _)| Some(*map) == disc.map).map(|(_, tint)| *tint);
    let ([x, y], radius) =
        (disc.centre.map(|line| (line / block) as usize), (disc.radius / block) as usize);
    let span = |middle: usize, reach: usize, side: usize| {
        middle.saturating_sub(reach)..side.min(middle + reach + 1)
    };
    for row in span(y, radius, image.height()) {
        let reach = (radius.pow(2) - row.abs_diff(y).pow(2)).isqrt();
        for column in span(x, reach, image.width()) {
            let opacity = OPACITIES[usize::from((row + column) % STRIPE_SPACING != 0)];
            let texel = &mut image[(column, row)];
            match tint {
                Some(tint) => *texel = tint.gamma_multiply(opacity),
                None if *texel == TINTS[0].1.gamma_multiply(opacity) => {
                    *texel = Color32::TRANSPARENT
                }
                None => {}
            }
        }
    }
}
