//! Putting the engine's layers on the screen. It needs a device, and no window.
//!
//! The layers are in the world's coordinates, so every frame shows the latest through the camera
//! as it is now, however old they are.

pub mod layers;
mod pipelines;
pub mod sprites;

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use eframe::wgpu::{self, util::DeviceExt as _};
use egui::PaintCallbackInfo;
use gigaplate_engine::runtime::interop;
use gigaplate_engine::{Detail, Pixels};

use self::layers::Scale;
use self::pipelines::Pipelines;
use crate::camera::Camera;
use crate::world::Shot;

/// The backdrop, the fine layer, and the coarse or anatomical one.
const LAYERS: usize = 3;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Where a picture of the world goes. Each has its own uniform.
#[derive(Clone, Copy)]
pub enum Pane {
    Map,
    Minimap,
}

/// As in `map.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Sheet {
    corner: [f32; 2],
    size: [f32; 2],
    texel: [f32; 2],
    per_position: f32,
    sharpness: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Look {
    origin: [f32; 2],
    per_pixel: f32,
    coarse: f32,
    organisms: f32,
    sprite_level: f32,
    padding: [f32; 2],
    sheets: [Sheet; LAYERS],
}

pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    sampler: wgpu::Sampler,
    sprites: wgpu::TextureView,
    looks: [wgpu::Buffer; 2],
    textures: [wgpu::Texture; LAYERS],
    /// For each pane, until a texture is replaced.
    groups: Option<[wgpu::BindGroup; 2]>,
    /// What the textures hold.
    sheets: Vec<(Sheet, Detail)>,
}

pub fn describe(
    label: &str,
    [width, height, layers]: [u32; 3],
    levels: u32,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: wgpu::TextureFormat) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let shape = [sprites::SIDE, sprites::SIDE, sprites::COUNT];
        let sprites = device.create_texture_with_data(
            queue,
            &describe("the sprites", shape, sprites::LEVELS),
            wgpu::util::TextureDataOrder::LayerMajor,
            &sprites::atlas(),
        );
        let look = wgpu::BufferDescriptor {
            label: Some("a look"),
            size: size_of::<Look>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, target),
            sampler,
            sprites: sprites.create_view(&Default::default()),
            looks: [(); 2].map(|()| device.create_buffer(&look)),
            textures: [(); LAYERS].map(|()| device.create_texture(&describe("a layer", [1; 3], 1))),
            groups: None,
            sheets: Vec::new(),
        }
    }

    pub fn largest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn forget(&mut self) {
        self.sheets.clear();
    }

    /// Copies a shot into the textures. Once this returns, the engine may draw over its buffer.
    pub fn take(&mut self, Shot { sight, drawing, .. }: &Shot) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let largest = self.largest_side();
        self.sheets.clear();
        for ((layer, placement), texture) in
            sight.layers.iter().zip(&drawing.placements).zip(&mut self.textures)
        {
            let [width, height] = placement.size;
            if width > texture.width() || height > texture.height() {
                let grown = |side: u32, old: u32| side.next_multiple_of(256).max(old).min(largest);
                let shape = [grown(width, texture.width()), grown(height, texture.height()), 1];
                *texture = self.device.create_texture(&describe("a layer", shape, 1));
                self.groups = None;
            }
            let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            let mut layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(4 * placement.pitch as u32),
                rows_per_image: None,
            };
            match &drawing.pixels {
                Pixels::Host(pixels) => {
                    let bytes = bytemuck::cast_slice(&pixels[placement.start..]);
                    self.queue.write_texture(texture.as_image_copy(), bytes, layout, extent);
                }
                Pixels::Device(_, pixels) => {
                    let (buffer, offset) = interop::buffer(pixels);
                    layout.offset = offset + 4 * placement.start as u64;
                    let source = wgpu::TexelCopyBufferInfo { buffer, layout };
                    encoder.copy_buffer_to_texture(source, texture.as_image_copy(), extent);
                }
            }
            let sheet = Sheet {
                corner: placement.corner.map(|line| line as f32),
                size: placement.size.map(|side| side as f32),
                texel: [texture.width(), texture.height()].map(|side| (side as f32).recip()),
                per_position: (layer.block() as f32).recip(),
                sharpness: 1.0,
            };
            self.sheets.push((sheet, layer.detail));
        }
        self.queue.submit([encoder.finish()]);
    }

    fn bind(&self, look: &wgpu::Buffer) -> wgpu::BindGroup {
        let views =
            self.textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let resources = [look.as_entire_binding(), wgpu::BindingResource::Sampler(&self.sampler)]
            .into_iter()
            .chain(views.iter().chain([&self.sprites]).map(wgpu::BindingResource::TextureView));
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("the map"),
            layout: &self.pipelines.layout,
            entries: &(0..).zip(resources).map(entry).collect::<Vec<_>>(),
        })
    }

    /// The world through a camera, as a shape for this frame.
    pub fn paint(&mut self, pane: Pane, camera: &Camera, pixels_per_point: f32) -> egui::Shape {
        let (zoom, rect) = (camera.zoom * pixels_per_point, camera.on_screen());
        if self.sheets.is_empty() || !rect.is_positive() {
            return egui::Shape::Noop;
        }
        let shown = if matches!(pane, Pane::Map) { &self.sheets[..] } else { &self.sheets[..1] };
        let mut sheets = [Sheet::default(); LAYERS];
        for (sheet, (held, _)) in sheets.iter_mut().zip(shown) {
            // Single positions have edges, and blocks are blended.
            let sharpness = if held.per_position == 1.0 { zoom.max(1.0) } else { 1.0 };
            *sheet = Sheet { sharpness, ..*held };
        }
        let (scale, last) =
            (Scale::of(camera.zoom, pixels_per_point), shown.get(2).map(|held| held.1));
        let look = Look {
            origin: camera.to_world(egui::Pos2::ZERO).into(),
            per_pixel: zoom.recip(),
            coarse: if let Some(Detail::Blocks(block)) = last {
                scale.weight_of(block)
            } else {
                0.0
            },
            organisms: if last == Some(Detail::Anatomy) { scale.organisms } else { 0.0 },
            sprite_level: (sprites::SIDE as f32 / zoom).log2().max(0.0),
            padding: [0.0; 2],
            sheets,
        };
        self.queue.write_buffer(&self.looks[pane as usize], 0, bytemuck::bytes_of(&look));
        let groups =
            self.groups.take().unwrap_or_else(|| self.looks.each_ref().map(|look| self.bind(look)));
        let group = self.groups.insert(groups)[pane as usize].clone();
        let Pipelines { blocks, organisms, .. } = &self.pipelines;
        let pipeline = if look.organisms > 0.0 { organisms } else { blocks }.clone();
        Callback::new_paint_callback(rect, Stroke { pipeline, group }).into()
    }
}

struct Stroke {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl CallbackTrait for Stroke {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}
