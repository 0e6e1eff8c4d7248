//! Which layers a camera needs, and how they are blended.
//!
//! A layer is an image of part of the world, which the engine draws at one level of detail.

use egui::emath::{ease_in_ease_out, remap_clamp};
use gigaplate_engine::viewing::{Detail, Layer};

use super::camera::{Camera, CellStyle};

/// The most pixels along a side of the overview: the layer of the whole world, which is also the
/// minimap.
const OVERVIEW_SIDE: f32 = 512.0;
/// The most pixels in the fine layer. A larger screen gets a coarser level.
const MAX_PIXELS: f32 = 20e6;
/// A layer's edges are at multiples of this many pixels, so that a small move needs no new picture.
const ALIGNMENT: u32 = 32;
/// A level fades into the coarser one as its texels shrink between these sizes, in pixels. Smaller
/// texels would shimmer.
const FADE_TEXEL_SIZES: [f32; 2] = [1.0, 0.78];
/// Squares fade into sprites between these zooms, in points per position.
const SPRITE_ZOOMS: [f32; 2] = [5.0, 10.0];
/// And into bodies, which are larger.
const BODY_ZOOMS: [f32; 2] = [2.0, 3.5];

#[derive(Clone, Copy)]
pub struct ZoomBlend {
    /// In pixels per position.
    zoom: f32,
    /// The opacity of the sprites or bodies.
    pub organisms: f32,
}

impl ZoomBlend {
    pub fn of(camera: &Camera, pixels_per_point: f32) -> Self {
        let fade =
            |[from, to]: [f32; 2]| ease_in_ease_out(remap_clamp(camera.zoom, from..=to, 0.0..=1.0));
        let organisms = match camera.cell_style {
            CellStyle::Squares => 0.0,
            CellStyle::Sprites => fade(SPRITE_ZOOMS),
            CellStyle::Bodies => fade(BODY_ZOOMS),
        };
        Self { zoom: camera.zoom * pixels_per_point, organisms }
    }

    /// The opacity of the level with this block size, over the next finer level.
    pub fn weight_of(self, block: u32) -> f32 {
        let finer_texel = self.zoom * block as f32 / 2.0;
        ease_in_ease_out(remap_clamp(
            finer_texel,
            FADE_TEXEL_SIZES[0]..=FADE_TEXEL_SIZES[1],
            0.0..=1.0,
        ))
    }
}

/// The overview, then the fine layer if the world is in view, then any third layer to blend with
/// it.
pub fn needed(camera: &Camera, pixels_per_point: f32, max_texture_side: u32) -> Vec<Layer> {
    let (whole, visible) = (camera.bounds().size(), camera.in_view());
    let sides = [whole.x as u32, whole.y as u32];
    let overview = ((whole.max_elem() / OVERVIEW_SIDE).ceil() as u32).next_power_of_two();
    let mut layers = vec![Layer::new(0..sides[0], 0..sides[1], Detail::Blocks(overview))];
    if !visible.is_positive() {
        return layers;
    }
    let (blend, mut block) = (ZoomBlend::of(camera, pixels_per_point), 1);
    let too_large = |block: u32| {
        let size = visible.size() / block as f32 + egui::Vec2::splat(2.0 * ALIGNMENT as f32);
        size.x * size.y > MAX_PIXELS || size.max_elem() > max_texture_side as f32
    };
    while block < Layer::LARGEST_BLOCK && (blend.weight_of(2 * block) == 1.0 || too_large(block)) {
        block *= 2;
    }
    let [columns, rows] = [0, 1].map(|axis| {
        let step = ALIGNMENT * block;
        let end = (visible.max[axis].ceil() as u32).next_multiple_of(step).min(sides[axis]);
        (visible.min[axis] as u32).min(end - 1) / step * step..end
    });
    let details = match block {
        1 if blend.organisms > 0.0 => match camera.cell_style {
            CellStyle::Bodies => vec![Detail::Cells, Detail::Poses],
            _ => vec![Detail::Cells, Detail::Ground],
        },
        _ if block < Layer::LARGEST_BLOCK && blend.weight_of(2 * block) > 0.0 => {
            vec![Detail::Blocks(block), Detail::Blocks(2 * block)]
        }
        _ => vec![Detail::Blocks(block)],
    };
    layers.extend(
        details.into_iter().map(|detail| Layer::new(columns.clone(), rows.clone(), detail)),
    );
    layers
}
