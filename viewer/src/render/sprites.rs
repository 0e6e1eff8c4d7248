//! The sprites of organisms, one for each last action, drawn from signed distance fields.
//!
//! A sprite spans -1 to 1 and faces along x. Its channels are the body's coverage, its lighting,
//! and the coverage of a bright accent.

use egui::{Color32, ColorImage, Vec2, vec2};
use gigaplate_engine::Action;

pub const SIDE: u32 = 128;
pub const LEVELS: u32 = 6;
/// First the newborn, and then each action by its number.
pub const COUNT: u32 = 8;

fn disc(at: Vec2, [x, y]: [f32; 2], radius: f32) -> f32 {
    (at - vec2(x, y)).length() - radius
}

/// A capsule along x, with a radius at each end.
fn rod(at: Vec2, [tail, head]: [f32; 2], [at_tail, at_head]: [f32; 2]) -> f32 {
    let along = ((at.x - tail) / (head - tail)).clamp(0.0, 1.0);
    disc(at, [egui::lerp(tail..=head, along), 0.0], egui::lerp(at_tail..=at_head, along))
}

/// Distances to the body, the nucleus and the accent.
fn shape(action: Option<Action>, at: Vec2) -> [f32; 3] {
    let eye = |x| disc(at, [x, 0.0], 0.085);
    let nucleus = |x| disc(at, [x, 0.0], 0.24);
    let mirrored = vec2(at.x, at.y.abs());
    match action {
        None => [disc(at, [0.0; 2], 0.68), nucleus(0.0), eye(0.44)],
        Some(Action::Feed) => {
            let mouth = 0.85 * mirrored.y - 0.53 * (at.x - 0.3);
            let body = rod(at, [-0.1, 0.06], [0.82; 2]).max(-mouth);
            [body, nucleus(-0.25), eye(0.8)]
        }
        Some(Action::Secrete) => {
            let sector = std::f32::consts::TAU / 9.0;
            let nearest = Vec2::angled((at.angle() / sector).round() * sector) * 0.85;
            [disc(at, [0.0; 2], 0.64), nucleus(-0.1), disc(at, nearest.into(), 0.09).min(eye(0.4))]
        }
        Some(Action::Move) => {
            let wave = at - vec2(0.0, 0.13 * (11.0 * at.x).sin());
            let tail = rod(wave, [-0.92, -0.42], [0.025, 0.06]);
            [rod(at, [-0.02, 0.44], [0.4, 0.5]), nucleus(0.2), tail.min(eye(0.68))]
        }
        Some(Action::Divide) => {
            let folded = vec2(at.x.abs(), at.y);
            [disc(folded, [0.42, 0.0], 0.53), disc(folded, [0.4, 0.0], 0.2), eye(0.76)]
        }
        Some(Action::Share) => {
            [disc(at, [-0.24, 0.0], 0.7), nucleus(-0.3), disc(at, [0.72, 0.0], 0.2)]
        }
        Some(Action::Attack) => {
            let fangs = rod(mirrored - vec2(0.0, 0.34 - 0.26 * at.x), [0.36, 0.92], [0.11, 0.015]);
            [rod(at, [-0.26, 0.12], [0.68, 0.5]), nucleus(-0.3), fangs]
        }
        Some(_) => [rod(at, [-0.2, 0.2], [0.74; 2]), nucleus(-0.14), eye(0.62)],
    }
}

fn texel(action: Option<Action>, side: u32, [x, y]: [u32; 2]) -> [f32; 3] {
    let width = 2.0 / side as f32;
    let at = (vec2(x as f32, y as f32) + Vec2::splat(0.5)) * width - Vec2::splat(1.0);
    let [body, nucleus, accent] = shape(action, at);
    // The border is transparent, because the sampler repeats it beyond the sprite.
    let inside = f32::from(x.min(y) > 0 && x.max(y) < side - 1 || side <= 8);
    let coverage = |distance: f32| (0.5 - distance / width).clamp(0.0, 1.0);
    let membrane = (body / 0.16).min(0.0).exp();
    let light = 0.56 + 0.34 * membrane + 0.26 * coverage(nucleus);
    [inside * coverage(body), light, inside * coverage(accent) * 0.9]
}

pub fn kinds() -> impl Iterator<Item = Option<Action>> {
    [None].into_iter().chain(Action::all().map(Some))
}

fn texels(action: Option<Action>, side: u32) -> impl Iterator<Item = [f32; 3]> {
    (0..side * side).map(move |index| texel(action, side, [index % side, index / side]))
}

/// Every mip level of each sprite in turn, as RGBA.
pub fn atlas() -> Vec<u8> {
    let levels = |action| (0..LEVELS).flat_map(move |level| texels(action, SIDE >> level));
    let bytes = |[a, b, c]: [f32; 3]| [a, b, c, 1.0].map(|level| (255.0 * level).round() as u8);
    kinds().flat_map(levels).flat_map(bytes).collect()
}

/// A sprite in grey, for a legend.
pub fn icon(action: Option<Action>) -> ColorImage {
    const SIDE: u32 = 48;
    let pixel = |[body, light, accent]: [f32; 3]| {
        let grey = 255.0 * (0.8 * light * body).max(accent);
        Color32::from_rgba_premultiplied(
            grey as u8,
            grey as u8,
            grey as u8,
            (255.0 * body.max(accent)) as u8,
        )
    };
    ColorImage::new([SIDE as usize; 2], texels(action, SIDE).map(pixel).collect())
}
