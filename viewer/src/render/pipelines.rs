//! Compiling `map.wgsl`.

use eframe::wgpu::{self, BindingType, TextureViewDimension};

pub struct Pipelines {
    /// Shared by all pipelines.
    pub layout: wgpu::BindGroupLayout,
    pub blocks: wgpu::RenderPipeline,
    pub organisms: wgpu::RenderPipeline,
    pub bodies: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("map.wgsl"));
        let layout = layout(device);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let names = ["paint_blocks", "paint_organisms", "paint_bodies"];
        let [blocks, organisms, bodies] = names.map(|name| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    targets: &[Some(target.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        });
        Self { layout, blocks, organisms, bodies }
    }
}

fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let uniforms = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let [layer, sprites] =
        [TextureViewDimension::D2, TextureViewDimension::D2Array].map(|view_dimension| {
            let sample_type = wgpu::TextureSampleType::Float { filterable: true };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        });
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> =
        (0..).zip([uniforms, sampler, layer, layer, layer, sprites, sprites]).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("the map"),
        entries: &entries,
    })
}
