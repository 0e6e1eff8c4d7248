//! What a kernel expects at each binding, and the resources that fill them.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::memory::Charge;
use crate::{Gpu, Kernel, Result};

/// How a kernel uses one binding of group 0. Bindings are numbered in the order given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding {
    space: Space,
    dynamic_offset: bool,
    min_size: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Uniform,
    Storage { read_only: bool },
    Texture,
}

impl Binding {
    /// `var<uniform>`.
    pub const UNIFORM: Self = Self::of(Space::Uniform);
    /// `var<storage, read>`.
    pub const READ: Self = Self::of(Space::Storage { read_only: true });
    /// `var<storage, read_write>`.
    pub const READ_WRITE: Self = Self::of(Space::Storage { read_only: false });
    /// `texture_2d<u32>`.
    pub const TEXTURE: Self = Self::of(Space::Texture);

    const fn of(space: Space) -> Self {
        Self { space, dynamic_offset: false, min_size: 0 }
    }

    /// Lets each dispatch move the bound range further into its buffer.
    #[must_use]
    pub const fn dynamic_offset(self) -> Self {
        Self { dynamic_offset: true, ..self }
    }

    /// Refuses a range of fewer than `bytes` when it is bound.
    #[must_use]
    pub const fn min_size(self, bytes: u64) -> Self {
        Self { min_size: bytes, ..self }
    }

    pub(crate) fn layout(self) -> wgpu::BindingType {
        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: self.dynamic_offset,
            min_binding_size: NonZeroU64::new(self.min_size),
        };
        match self.space {
            Space::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Space::Storage { read_only } => buffer(wgpu::BufferBindingType::Storage { read_only }),
            Space::Texture => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        }
    }
}

/// A buffer, uniforms or a texture, ready to bind.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub(crate) kind: ResourceKind<'a>,
    pub(crate) charge: &'a Arc<Charge>,
}

#[derive(Clone, Copy)]
pub(crate) enum ResourceKind<'a> {
    Buffer { buffer: &'a wgpu::Buffer, offset: u64, size: u64, slot_stride: u32 },
    Texture(&'a wgpu::TextureView),
}

impl<'a> Resource<'a> {
    fn raw(&self) -> wgpu::BindingResource<'a> {
        match self.kind {
            ResourceKind::Buffer { buffer, offset, size, .. } => {
                let size = NonZeroU64::new(size);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            }
            ResourceKind::Texture(view) => wgpu::BindingResource::TextureView(view),
        }
    }

    fn slot_stride(&self) -> u32 {
        match self.kind {
            ResourceKind::Buffer { slot_stride, .. } => slot_stride,
            ResourceKind::Texture(_) => 0,
        }
    }
}

/// A kernel with its resources, which it keeps alive.
pub struct BoundKernel {
    pub(crate) label: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) group: wgpu::BindGroup,
    /// One for each binding that has a dynamic offset.
    pub(crate) slot_strides: Vec<u32>,
    _charges: Vec<Arc<Charge>>,
}

impl Gpu {
    /// Binds one resource to each of the kernel's bindings, in order.
    pub async fn bind(&self, kernel: &Kernel, resources: &[Resource<'_>]) -> Result<BoundKernel> {
        let create = |device: &wgpu::Device| {
            let entries: Vec<_> = ((0..).zip(resources))
                .map(|(binding, bound)| wgpu::BindGroupEntry { binding, resource: bound.raw() })
                .collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(kernel.label),
                layout: &kernel.layout,
                entries: &entries,
            })
        };
        Ok(BoundKernel {
            label: kernel.label,
            pipeline: kernel.pipeline.clone(),
            group: self.guarded(kernel.label, create).await?,
            slot_strides: (kernel.bindings.iter().zip(resources))
                .filter(|(binding, _)| binding.dynamic_offset)
                .map(|(_, resource)| resource.slot_stride())
                .collect(),
            _charges: resources.iter().map(|resource| Arc::clone(resource.charge)).collect(),
        })
    }
}
