//! Draws the engine's layers on the screen.
//!
//! The layers are in world coordinates, so each frame shows the latest ones through the current
//! camera, however old they are.

use bytemuck::{Pod, Zeroable};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use eframe::wgpu::{self, util::DeviceExt as _};
use egui::PaintCallbackInfo;
use gigaplate_engine::runtime::interop;
use gigaplate_engine::viewing::{BodySprites, Detail, Pixels};

use super::camera::Camera;
use super::layers::ZoomBlend;
use super::pipelines::Pipelines;
use super::sprites;
use crate::world::messages::Picture;

/// The overview, the fine layer, and a third: either a coarser level, or the ground and the cells'
/// poses.
const LAYERS: usize = 3;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Where the world is drawn. Each pane has its own uniform buffer.
#[derive(Clone, Copy)]
pub enum Pane {
    Map,
    Minimap,
}

/// This and `Uniforms` must match `map.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerUniform {
    corner: [f32; 2],
    size: [f32; 2],
    texel: [f32; 2],
    per_position: f32,
    sharpness: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniforms {
    origin: [f32; 2],
    per_pixel: f32,
    coarse: f32,
    organisms: f32,
    sprite_level: f32,
    body_style: [f32; 5],
    padding: f32,
    layers: [LayerUniform; LAYERS],
}

pub struct MapRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    sampler: wgpu::Sampler,
    /// Those of organisms, and those of the cells of bodies.
    sprites: [wgpu::TextureView; 2],
    uniform_buffers: [wgpu::Buffer; 2],
    textures: [wgpu::Texture; LAYERS],
    /// One for each pane. They are made again when a texture is replaced.
    groups: Option<[wgpu::BindGroup; 2]>,
    /// What the textures hold.
    layers: Vec<(LayerUniform, Detail)>,
}

pub fn texture_descriptor(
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

impl MapRenderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: wgpu::TextureFormat) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let atlas = |side, count, levels, bytes: &[u8]| {
            let descriptor = texture_descriptor("sprites", [side, side, count], levels);
            let order = wgpu::util::TextureDataOrder::LayerMajor;
            let texture = device.create_texture_with_data(queue, &descriptor, order, bytes);
            texture.create_view(&Default::default())
        };
        let sprites = [
            atlas(sprites::SIDE, sprites::COUNT, sprites::LEVELS, &sprites::atlas()),
            atlas(BodySprites::SIDE, BodySprites::COUNT, 1, &BodySprites::rgba()),
        ];
        let uniforms = wgpu::BufferDescriptor {
            label: Some("the map's uniforms"),
            size: size_of::<Uniforms>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(device, target),
            sampler,
            sprites,
            uniform_buffers: [(); 2].map(|()| device.create_buffer(&uniforms)),
            textures: [(); LAYERS]
                .map(|()| device.create_texture(&texture_descriptor("a layer", [1; 3], 1))),
            groups: None,
            layers: Vec::new(),
        }
    }

    pub fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn clear(&mut self) {
        self.layers.clear();
    }

    /// Copies a picture into the textures. Once this returns, the engine may reuse its buffer.
    pub fn upload(&mut self, Picture { spec, drawing, .. }: &Picture) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let max_side = self.max_texture_side();
        self.layers.clear();
        for ((layer, placement), texture) in
            spec.layers.iter().zip(&drawing.placements).zip(&mut self.textures)
        {
            let [width, height] = placement.size;
            if width > texture.width() || height > texture.height() {
                let grown = |side: u32, old: u32| side.next_multiple_of(256).max(old).min(max_side);
                let shape = [grown(width, texture.width()), grown(height, texture.height()), 1];
                *texture = self.device.create_texture(&texture_descriptor("a layer", shape, 1));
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
            let uniform = LayerUniform {
                corner: placement.corner.map(|line| line as f32),
                size: placement.size.map(|side| side as f32),
                texel: [texture.width(), texture.height()].map(|side| (side as f32).recip()),
                per_position: (layer.block() as f32).recip(),
                sharpness: 1.0,
            };
            self.layers.push((uniform, layer.detail));
        }
        self.queue.submit([encoder.finish()]);
    }

    fn bind(&self, uniforms: &wgpu::Buffer) -> wgpu::BindGroup {
        let views =
            self.textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let resources =
            [uniforms.as_entire_binding(), wgpu::BindingResource::Sampler(&self.sampler)]
                .into_iter()
                .chain(views.iter().chain(&self.sprites).map(wgpu::BindingResource::TextureView));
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
        if self.layers.is_empty() || !rect.is_positive() {
            return egui::Shape::Noop;
        }
        let shown = if matches!(pane, Pane::Map) { &self.layers[..] } else { &self.layers[..1] };
        let mut layers = [LayerUniform::default(); LAYERS];
        for (uniform, (uploaded, _)) in layers.iter_mut().zip(shown) {
            // Single positions get sharp edges, and blocks are interpolated.
            let sharpness = if uploaded.per_position == 1.0 { zoom.max(1.0) } else { 1.0 };
            *uniform = LayerUniform { sharpness, ..*uploaded };
        }
        let (blend, last) =
            (ZoomBlend::of(camera, pixels_per_point), shown.get(2).map(|uploaded| uploaded.1));
        let uniforms = Uniforms {
            origin: camera.to_world(egui::Pos2::ZERO).into(),
            per_pixel: zoom.recip(),
            coarse: if let Some(Detail::Blocks(block)) = last {
                blend.weight_of(block)
            } else {
                0.0
            },
            organisms: if matches!(last, Some(Detail::Ground | Detail::Poses)) {
                blend.organisms
            } else {
                0.0
            },
            sprite_level: (sprites::SIDE as f32 / zoom).log2().max(0.0),
            body_style: BodySprites::STYLE,
            padding: 0.0,
            layers,
        };
        self.queue.write_buffer(
            &self.uniform_buffers[pane as usize],
            0,
            bytemuck::bytes_of(&uniforms),
        );
        let groups = self
            .groups
            .take()
            .unwrap_or_else(|| self.uniform_buffers.each_ref().map(|uniforms| self.bind(uniforms)));
        let group = self.groups.insert(groups)[pane as usize].clone();
        let pipeline = match last {
            _ if uniforms.organisms == 0.0 => self.pipelines.blocks.clone(),
            Some(Detail::Poses) => self.pipelines.bodies.clone(),
            _ => self.pipelines.organisms.clone(),
        };
        Callback::new_paint_callback(rect, DrawCall { pipeline, group }).into()
    }
}

struct DrawCall {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl CallbackTrait for DrawCall {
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
