//! What a kernel expects at each binding, and the resources that fill them.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::memory::Allocation;

/// How a kernel uses one binding of group 0. Bindings are numbered in the order given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding {
    space: AddressSpace,
    pub(crate) dynamic_offset: bool,
    min_size: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum AddressSpace {
    Uniform,
    Storage { read_only: bool },
    Texture,
}

impl Binding {
    /// `var<uniform>`.
    pub const UNIFORM: Self = Self::of(AddressSpace::Uniform);
    /// `var<storage, read>`.
    pub const READ: Self = Self::of(AddressSpace::Storage { read_only: true });
    /// `var<storage, read_write>`.
    pub const READ_WRITE: Self = Self::of(AddressSpace::Storage { read_only: false });
    /// `texture_2d<u32>`.
    pub const TEXTURE: Self = Self::of(AddressSpace::Texture);

    const fn of(space: AddressSpace) -> Self {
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
            AddressSpace::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            AddressSpace::Storage { read_only } => {
                buffer(wgpu::BufferBindingType::Storage { read_only })
            }
            AddressSpace::Texture => wgpu::BindingType::Texture {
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
    pub(crate) allocation: &'a Arc<Allocation>,
}

#[derive(Clone, Copy)]
pub(crate) enum ResourceKind<'a> {
    Buffer { buffer: &'a wgpu::Buffer, offset: u64, size: u64, slot_stride: u32 },
    Texture(&'a wgpu::TextureView),
}

impl<'a> Resource<'a> {
    pub(crate) fn raw(&self) -> wgpu::BindingResource<'a> {
        match self.kind {
            ResourceKind::Buffer { buffer, offset, size, .. } => {
                let size = NonZeroU64::new(size);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            }
            ResourceKind::Texture(view) => wgpu::BindingResource::TextureView(view),
        }
    }

    pub(crate) fn slot_stride(&self) -> u32 {
        match self.kind {
            ResourceKind::Buffer { slot_stride, .. } => slot_stride,
            ResourceKind::Texture(_) => 0,
        }
    }
}
