//! Binding resources to a kernel.

use std::sync::Arc;

use crate::binding::Resource;
use crate::device::Gpu;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::memory::Allocation;

/// A kernel with its resources, which it keeps alive.
pub struct BoundKernel {
    pub(crate) label: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) group: wgpu::BindGroup,
    /// One for each binding that has a dynamic offset.
    pub(crate) slot_strides: Vec<u32>,
    _allocations: Vec<Arc<Allocation>>,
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
            group: self.catch_errors(kernel.label, create).await?,
            slot_strides: (kernel.bindings.iter().zip(resources))
                .filter(|(binding, _)| binding.dynamic_offset)
                .map(|(_, resource)| resource.slot_stride())
                .collect(),
            _allocations: resources
                .iter()
                .map(|resource| Arc::clone(resource.allocation))
                .collect(),
        })
    }
}
