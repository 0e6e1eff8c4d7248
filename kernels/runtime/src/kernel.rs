//! Compute pipelines from one descriptor, and their bindings.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::device::lock;
use crate::memory::Charge;
use crate::{Gpu, Result};

/// The cache starts afresh past this many pipelines, so generated shaders cannot grow it forever.
const CACHED_KERNELS: usize = 256;

/// How a kernel uses one binding of group 0. Bindings are numbered in the order given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binding {
    /// `var<uniform>`.
    Uniform,
    /// `var<uniform>`, with the slot chosen by each dispatch.
    Slotted,
    /// `var<storage, read>`.
    Read,
    /// `var<storage, read_write>`.
    ReadWrite,
    /// `texture_2d<u32>`.
    Texture,
}

impl Binding {
    fn layout(self) -> wgpu::BindingType {
        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: self == Self::Slotted,
            min_binding_size: None,
        };
        match self {
            Self::Uniform | Self::Slotted => buffer(wgpu::BufferBindingType::Uniform),
            Self::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Self::ReadWrite => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Self::Texture => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        }
    }
}

/// Everything that makes a [`Kernel`].
#[derive(Debug, Clone, Copy)]
pub struct KernelDescriptor<'a> {
    label: &'static str,
    wgsl: &'a str,
    entry_point: Option<&'a str>,
    bindings: &'a [Binding],
    checked: bool,
}

impl<'a> KernelDescriptor<'a> {
    /// Describes a shader with one compute entry point.
    pub fn new(label: &'static str, wgsl: &'a str, bindings: &'a [Binding]) -> Self {
        Self { label, wgsl, entry_point: None, bindings, checked: true }
    }

    /// Names the entry point, in a shader that has several.
    #[must_use]
    pub fn entry_point(self, name: &'a str) -> Self {
        Self { entry_point: Some(name), ..self }
    }

    /// Leaves out the shader's runtime checks, except under browser conditions.
    ///
    /// # Safety
    ///
    /// For everything that will be bound to it, the shader must index within bounds, end every
    /// loop, never divide by zero, and write workgroup memory before it reads it.
    #[expect(unsafe_code, reason = "the caller takes over the checks")]
    #[must_use]
    pub unsafe fn unchecked(self) -> Self {
        Self { checked: false, ..self }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct KernelKey(&'static str, String, Option<String>, Vec<Binding>, bool);

/// A compiled shader.
#[derive(Clone)]
pub struct Kernel {
    label: &'static str,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    bindings: Arc<[Binding]>,
}

/// A buffer, uniforms or a texture, ready to bind.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub(crate) kind: ResourceKind<'a>,
    pub(crate) charge: &'a Arc<Charge>,
}

#[derive(Clone, Copy)]
pub(crate) enum ResourceKind<'a> {
    Buffer(&'a wgpu::Buffer),
    Slots { buffer: &'a wgpu::Buffer, size: u64, stride: u32 },
    Texture(&'a wgpu::TextureView),
}

/// A kernel with its resources, which it keeps alive.
pub struct BoundKernel {
    pub(crate) label: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) group: wgpu::BindGroup,
    pub(crate) slot_strides: Vec<u32>,
    _charges: Vec<Arc<Charge>>,
}

impl Gpu {
    /// Compiles a kernel, or finds it compiled already.
    pub async fn kernel(&self, descriptor: &KernelDescriptor<'_>) -> Result<Kernel> {
        let checked = descriptor.checked || self.0.always_check;
        let descriptor = KernelDescriptor { checked, ..*descriptor };
        let KernelDescriptor { label, wgsl, entry_point, bindings, .. } = descriptor;
        let entry_point = entry_point.map(str::to_owned);
        let key = KernelKey(label, wgsl.to_owned(), entry_point, bindings.to_vec(), checked);
        if let Some(kernel) = lock(&self.0.kernels).get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = self.guarded(label, |device| compile(device, &descriptor)).await?;
        let mut kernels = lock(&self.0.kernels);
        if kernels.len() == CACHED_KERNELS {
            kernels.clear();
        }
        kernels.insert(key, kernel.clone());
        Ok(kernel)
    }

    /// Binds one resource to each of the kernel's bindings, in order.
    pub async fn bind(&self, kernel: &Kernel, resources: &[Resource<'_>]) -> Result<BoundKernel> {
        let entry = |(binding, resource): (u32, &_)| wgpu::BindGroupEntry {
            binding,
            resource: binding_resource(resource),
        };
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some(kernel.label),
            layout: &kernel.layout,
            entries: &(0..).zip(resources).map(entry).collect::<Vec<_>>(),
        };
        let slot_stride = |(binding, resource): (&Binding, &Resource<'_>)| match resource.kind {
            ResourceKind::Slots { stride, .. } if *binding == Binding::Slotted => Some(stride),
            _ => None,
        };
        Ok(BoundKernel {
            label: kernel.label,
            pipeline: kernel.pipeline.clone(),
            group: self.guarded(kernel.label, |d| d.create_bind_group(&descriptor)).await?,
            slot_strides: kernel.bindings.iter().zip(resources).filter_map(slot_stride).collect(),
            _charges: resources.iter().map(|resource| Arc::clone(resource.charge)).collect(),
        })
    }
}

fn binding_resource<'a>(resource: &Resource<'a>) -> wgpu::BindingResource<'a> {
    match resource.kind {
        ResourceKind::Buffer(buffer) => buffer.as_entire_binding(),
        ResourceKind::Slots { buffer, size, .. } => {
            let size = NonZeroU64::new(size);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
        }
        ResourceKind::Texture(view) => wgpu::BindingResource::TextureView(view),
    }
}

fn compile(device: &wgpu::Device, descriptor: &KernelDescriptor<'_>) -> Kernel {
    let label = Some(descriptor.label);
    let source = wgpu::ShaderSource::Wgsl(descriptor.wgsl.into());
    let source = wgpu::ShaderModuleDescriptor { label, source };
    let module = if descriptor.checked {
        device.create_shader_module(source)
    } else {
        // SAFETY: only `KernelDescriptor::unchecked` clears the flag, and its caller vouches.
        #[expect(unsafe_code)]
        unsafe {
            device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked())
        }
    };
    let entry = |(binding, kind): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: kind.layout(),
        count: None,
    };
    let entries: Vec<_> = (0..).zip(descriptor.bindings).map(entry).collect();
    let layout = device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        })),
        module: &module,
        entry_point: descriptor.entry_point,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: descriptor.checked,
        },
        cache: None,
    });
    Kernel { label: descriptor.label, pipeline, layout, bindings: descriptor.bindings.into() }
}
