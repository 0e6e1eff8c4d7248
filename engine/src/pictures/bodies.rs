//! Bodies close up: each cell has a shape, which reaches to its parent and overlaps its neighbours.
//!
//! A shape is a signed distance, so it is sharp at any zoom. A pixel blends those of the nine cells
//! around it, with a weight that rises steeply with their height. Figures work each one out, and
//! the viewer looks it up in [`BodySprites`].

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use crate::model::declared::anatomy::Pose;
use crate::model::declared::declarations::Shape;
use crate::model::rules::directions::offsets;

/// A cell's glow fades out this far from its edge, in positions.
const GLOW_WIDTH: f32 = 0.5;
/// The opacity of the glow at the edge.
const GLOW: f32 = 0.3;
/// The doublings of a weight, from the lowest height to the highest.
const STEEPNESS: f32 = 40.0;
/// The most that a colour is multiplied by.
const BRIGHTEST: f32 = 1.5;
/// Positions along the side of a sprite.
const SPAN: f32 = 4.0;
/// The directions of three of a flower's five petals. The others mirror them.
const PETALS: [[f32; 2]; 3] = [[1.0, 0.0], [0.309, 0.951], [-0.809, 0.588]];

/// A shape at one point.
#[derive(Clone, Copy)]
struct Surface {
    /// To the edge, in positions. It is negative inside.
    distance: f32,
    /// What the cell's colour is multiplied by.
    light: f32,
    /// From 0 to 1.
    height: f32,
}

impl Surface {
    /// Lit along its middle, as if it were round.
    fn rounded(distance: f32, radius: f32, height: f32) -> Self {
        let depth = (-distance / radius).clamp(0.0, 1.0);
        Self { distance, light: 0.72 + 0.4 * depth * (2.0 - depth), height: height + 0.1 * depth }
    }

    fn shaded(self, share: f32) -> Self {
        Self { light: share * self.light, ..self }
    }

    fn over(self, beneath: Self) -> Self {
        let shown = if self.distance < beneath.distance.max(0.02) { self } else { beneath };
        Self { distance: self.distance.min(beneath.distance), ..shown }
    }
}

fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// The cell is at the origin and faces along x. Its parent is `link` behind it, if that is not zero.
fn surface(shape: Shape, link: f32, [x, y]: [f32; 2]) -> Surface {
    let stalk = |radius: f32, height| {
        Surface::rounded(length(x - x.clamp(-link, 0.0), y) - radius, radius, height)
    };
    let (from_centre, y) = (length(x, y), y.abs());
    match shape {
        Shape::Twig => stalk(0.13, 0.3),
        Shape::Stem => stalk(0.19, 0.35),
        Shape::Bough => stalk(0.29, 0.4),
        Shape::Leaf => {
            // The overlap of two circles.
            let (half, width) = (0.3 + 0.42 * link.max(1.0), 0.44);
            let (along, radius) = (x - 0.66 + half, (half * half / width + width) / 2.0);
            let distance = length(along, y + radius - width) - radius;
            let rib = (1.0 - y / 0.07).max(0.0);
            let light = 1.0 + 0.2 * along / half + 0.25 * rib + 0.4 * distance.min(0.0);
            Surface { distance, light, height: 0.1 - 0.3 * distance.min(0.0) }
                .over(stalk(0.05, 0.0))
        }
        Shape::Flower => {
            let petals = PETALS.map(|[cos, sin]| length(x - 0.31 * cos, y - 0.31 * sin) - 0.2);
            let distance = petals.into_iter().fold(from_centre - 0.25, f32::min);
            let petal = 1.0 + 0.7 * from_centre;
            let light = 0.7 + (petal - 0.7) * ((from_centre - 0.11) / 0.05).clamp(0.0, 1.0);
            Surface { distance, light, height: 0.7 }.over(stalk(0.08, 0.2).shaded(0.75))
        }
        Shape::Thorn => {
            let along = ((x + link) / (link + 0.6)).clamp(0.0, 1.0);
            let distance = length(x + link - along * (link + 0.6), y) - 0.26 * (1.02 - along);
            Surface::rounded(distance, 0.2, 0.25)
        }
        Shape::Disc => {
            let ring = (1.0 - (from_centre - 0.3).abs() / 0.07).max(0.0);
            let disc = Surface::rounded(from_centre - 0.62, 0.3, 0.85);
            disc.shaded(1.0 - 0.3 * ring).over(stalk(0.19, 0.35))
        }
        Shape::Dot => Surface::rounded(from_centre - 0.2, 0.2, 0.5).over(stalk(0.05, 0.2)),
    }
}

fn posed_surface(pose: Pose, at: [f32; 2]) -> Surface {
    let link = pose.has_parent() as f32 * if pose.facing() % 2 == 1 { SQRT_2 } else { 1.0 };
    surface(Shape::NAMED[pose.shape() as usize].1, link, at)
}

/// A rectangle of a world, as its layers of cells and of poses.
pub(crate) struct CloseUp {
    pub width: usize,
    /// The two layers' pixels, for each position.
    pub positions: Vec<[u32; 2]>,
}

fn channels(pixel: u32) -> [f32; 3] {
    std::array::from_fn(|nth| f32::from(pixel.to_le_bytes()[nth]))
}

impl CloseUp {
    /// The colour at a point, for pixels of this size in positions. `map.wgsl` in the viewer does
    /// the same.
    pub fn colour(&self, [x, y]: [f32; 2], pixel: f32) -> [u8; 3] {
        let (mut sum, mut weights, mut opacity) = ([0.0; 3], 1e-6, 0.0_f32);
        let (mut ground, mut ground_weights) = ([0.0; 3], 1e-6);
        let lines = |at: f32, count| (at as usize).saturating_sub(1)..(at as usize + 2).min(count);
        for row in lines(y, self.positions.len() / self.width) {
            for column in lines(x, self.width) {
                let [cell, beneath] = self.positions[row * self.width + column];
                let [dx, dy] = [x - column as f32 - 0.5, y - row as f32 - 0.5];
                let share = (1.0 - dx.abs()).max(0.0) * (1.0 - dy.abs()).max(0.0);
                ground = std::array::from_fn(|nth| ground[nth] + share * channels(beneath)[nth]);
                ground_weights += share;
                let pose = Pose(beneath >> 24);
                if pose.is_cell() == 0 {
                    continue;
                }
                let unit = if pose.facing() % 2 == 1 { FRAC_1_SQRT_2 } else { 1.0 };
                let [cos, sin] = offsets(pose.facing()).map(|step| (step as f32 - 1.0) * unit);
                let Surface { distance, light, height } =
                    posed_surface(pose, [dx * cos + dy * sin, dy * cos - dx * sin]);
                let cover = (0.5 - distance / pixel).clamp(0.0, 1.0);
                let nearness = (1.0 - distance / GLOW_WIDTH).clamp(0.0, 1.0);
                let glow = GLOW * nearness * nearness;
                let weight = cover * libm::exp2f(STEEPNESS * height) + glow;
                sum = std::array::from_fn(|nth| sum[nth] + weight * light * channels(cell)[nth]);
                (weights, opacity) = (weights + weight, opacity.max(cover.max(glow)));
            }
        }
        std::array::from_fn(|nth| {
            let (own, ground) = ((sum[nth] / weights).min(255.0), ground[nth] / ground_weights);
            (ground + opacity * (own - ground)).round() as u8
        })
    }
}

/// Each shape as a texture: alone and linked, and each of those straight and diagonal.
#[doc(hidden)]
pub struct BodySprites;

impl BodySprites {
    pub const SIDE: u32 = 96;
    pub const COUNT: u32 = 4 * Shape::NAMED.len() as u32;
    /// What a shader needs to read and blend them.
    pub const STYLE: [f32; 5] = [SPAN, GLOW_WIDTH, GLOW, STEEPNESS, BRIGHTEST];

    /// Red is the distance, from minus the glow's width to plus it. Green is the light, and blue
    /// the height.
    pub fn rgba() -> Vec<u8> {
        let place = |line: u32| SPAN * ((line as f32 + 0.5) / Self::SIDE as f32 - 0.5);
        let mut bytes = Vec::new();
        for nth in 0..Self::COUNT {
            let pose =
                Pose(0).with_shape(nth / 4).with_has_parent(nth / 2 % 2).with_facing(nth % 2);
            for texel in 0..Self::SIDE * Self::SIDE {
                let at = [texel % Self::SIDE, texel / Self::SIDE].map(place);
                let Surface { distance, light, height } = posed_surface(pose, at);
                let levels = [0.5 + 0.5 * distance / GLOW_WIDTH, light / BRIGHTEST, height, 1.0];
                bytes.extend(levels.map(|level| (255.0 * level + 0.5) as u8));
            }
        }
        bytes
    }
}
