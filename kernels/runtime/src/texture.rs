//! Read-only grids of integers, for kernels that have run out of storage bindings.

use std::sync::Arc;

use crate::binding::{Resource, ResourceKind};
use crate::buffer::bytes_of;
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::memory::Allocation;

type Texel = [u32; 2];

/// A grid of two words a texel, which WGSL reads as a `texture_2d<u32>`.
pub struct Texture {
    raw: wgpu::Texture,
    view: wgpu::TextureView,
    label: &'static str,
    allocation: Arc<Allocation>,
}

impl Texture {
    /// The grid as a kernel's [`TEXTURE`](crate::Binding::TEXTURE) binding.
    pub fn resource(&self) -> Resource<'_> {
        Resource { kind: ResourceKind::Texture(&self.view), allocation: &self.allocation }
    }
}

impl Gpu {
    /// Allocates a zeroed grid.
    pub async fn texture(&self, label: &'static str, width: u32, height: u32) -> Result<Texture> {
        let (needed, limit) = (width.max(height).into(), self.report().limits.texture_side.into());
        if needed > limit {
            return Err(Error::TooLarge { label, needed, limit, unit: "texels a side" });
        }
        let bytes = bytes_of::<Texel>(width as usize) * u64::from(height);
        self.0.memory.check_budget(label, bytes)?;
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rg32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let create = |device: &wgpu::Device| {
            let raw = device.create_texture(&descriptor);
            (raw.create_view(&wgpu::TextureViewDescriptor::default()), raw)
        };
        let (view, raw) = self.catch_errors(label, create).await?;
        Ok(Texture { raw, view, label, allocation: Arc::new(self.0.memory.track(bytes)) })
    }

    /// Replaces every texel, row by row, in the same order as [`Gpu::upload`].
    pub async fn set_texture(&self, texture: &Texture, texels: &[Texel]) -> Result<()> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(texture.raw.width() * size_of::<Texel>() as u32),
            rows_per_image: None,
        };
        let (target, bytes) = (texture.raw.as_image_copy(), bytemuck::cast_slice(texels));
        let write = |_: &_| self.0.queue.write_texture(target, bytes, layout, texture.raw.size());
        self.catch_errors(texture.label, write).await
    }
}
