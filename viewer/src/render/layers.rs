//! Which layers a camera needs, and how much of each shows.

use egui::emath::{ease_in_ease_out, remap_clamp};
use gigaplate_engine::{Detail, Layer};

use crate::camera::Camera;

/// The most pixels along a side of the backdrop, which is also the minimap.
const BACKDROP_SIDE: f32 = 512.0;
/// Of the fine layer. Larger screens get a coarser one.
const MOST_PIXELS: f32 = 20e6;
/// Layers end on multiples of this many pixels, so that a small move needs no new drawing.
const SNAP: u32 = 32;
/// A level gives way to the next over these sizes of its texels, in pixels. Smaller ones would shimmer.
const FADING: [f32; 2] = [1.0, 0.78];
/// Squares turn into organisms over these zooms, in points to a position.
const HATCHING: [f32; 2] = [5.0, 10.0];

#[derive(Clone, Copy)]
pub struct Scale {
    /// Pixels to a position.
    zoom: f32,
    pub organisms: f32,
}

impl Scale {
    pub fn of(zoom: f32, pixels_per_point: f32) -> Self {
        let hatched = remap_clamp(zoom, HATCHING[0]..=HATCHING[1], 0.0..=1.0);
        Self { zoom: zoom * pixels_per_point, organisms: ease_in_ease_out(hatched) }
    }

    /// How much the level of this block shows, over the one beneath it.
    pub fn weight_of(self, block: u32) -> f32 {
        let beneath = self.zoom * block as f32 / 2.0;
        ease_in_ease_out(remap_clamp(beneath, FADING[0]..=FADING[1], 0.0..=1.0))
    }
}

/// The backdrop, then the fine layer if the world is in view, and then any third.
pub fn needed(camera: &Camera, pixels_per_point: f32, largest_side: u32) -> Vec<Layer> {
    let (whole, seen) = (camera.world().size(), camera.in_view());
    let sides = [whole.x as u32, whole.y as u32];
    let backdrop = ((whole.max_elem() / BACKDROP_SIDE).ceil() as u32).next_power_of_two();
    let mut layers = vec![Layer::new(0..sides[0], 0..sides[1], Detail::Blocks(backdrop))];
    if !seen.is_positive() {
        return layers;
    }
    let (scale, mut block) = (Scale::of(camera.zoom, pixels_per_point), 1);
    let too_large = |block: u32| {
        let size = seen.size() / block as f32 + egui::Vec2::splat(2.0 * SNAP as f32);
        size.x * size.y > MOST_PIXELS || size.max_elem() > largest_side as f32
    };
    while block < Layer::LARGEST_BLOCK && (scale.weight_of(2 * block) == 1.0 || too_large(block)) {
        block *= 2;
    }
    let [columns, rows] = [0, 1].map(|axis| {
        let step = SNAP * block;
        let end = (seen.max[axis].ceil() as u32).next_multiple_of(step).min(sides[axis]);
        (seen.min[axis] as u32).min(end - 1) / step * step..end
    });
    let details = match block {
        1 if scale.organisms > 0.0 => vec![Detail::Vigour, Detail::Anatomy],
        _ if block < Layer::LARGEST_BLOCK && scale.weight_of(2 * block) > 0.0 => {
            vec![Detail::Blocks(block), Detail::Blocks(2 * block)]
        }
        _ => vec![Detail::Blocks(block)],
    };
    layers.extend(
        details.into_iter().map(|detail| Layer::new(columns.clone(), rows.clone(), detail)),
    );
    layers
}
