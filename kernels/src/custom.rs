//! Your own WGSL, on the same device and buffers.
//!
//! Runtime checks stay on, so a wrong index cannot reach other memory. A shader that does not
//! compile gives [`runtime::Error::Shader`](crate::runtime::Error::Shader), with the line and
//! column of each message.
//!
//! ```
//! use gigaplate_kernels::custom::{Binding, Dispatch, KernelDescriptor, Usage};
//! use gigaplate_kernels::{Gpu, GpuOptions, Planner};
//!
//! const SCALE: &str = "
//!     @group(0) @binding(0) var<uniform> factor: f32;
//!     @group(0) @binding(1) var<storage, read_write> values: array<f32>;
//!     @compute @workgroup_size(64)
//!     fn main(@builtin(global_invocation_id) id: vec3<u32>) {
//!         if id.x < arrayLength(&values) { values[id.x] *= factor; }
//!     }";
//!
//! # pollster::block_on(async {
//! let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).await?;
//! let factor = gpu.buffer_for("factor", 1, Usage::UNIFORM | Usage::COPY_DST).await?;
//! gpu.upload(&factor, 0, &[10.0_f32]).await?;
//! let values = gpu.buffer_from("values", &[1.0_f32, 2.0]).await?;
//!
//! let bindings = [Binding::UNIFORM.min_size(4), Binding::READ_WRITE];
//! let shader = KernelDescriptor::new("scale", SCALE, &bindings);
//! let resources = [factor.resource(), values.resource()];
//! let planner = Planner::new(gpu.clone());
//! let warnings = planner.run_custom(&shader, &resources, Dispatch::new([1, 1, 1])).await?;
//! assert!(warnings.is_empty());
//! assert_eq!(gpu.read(&values).await?, [10.0, 20.0]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

pub use gigaplate_runtime::{
    Binding, Diagnostic, Kernel, KernelDescriptor, Resource, Severity, Usage,
};

use crate::error::Result;
use crate::plan::{Plan, Planner};

/// The workgroups and the dynamic offsets of one dispatch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dispatch {
    groups: [u32; 3],
    offsets: Vec<u32>,
}

impl Dispatch {
    /// A grid of workgroups.
    pub fn new(groups: [u32; 3]) -> Self {
        Self { groups, offsets: Vec::new() }
    }

    /// An offset in bytes for each binding that has a dynamic one. It moves the bound
    /// [slice](crate::Buffer::slice) along its buffer, and is a multiple of 256 to suit any device.
    #[must_use]
    pub fn offsets(self, offsets: &[u32]) -> Self {
        Self { offsets: offsets.to_vec(), ..self }
    }
}

impl Planner {
    /// Plans one dispatch of a kernel from [`Gpu::kernel`](crate::Gpu::kernel). Whatever the
    /// device would refuse is an error here, so recording the plan cannot fail.
    pub async fn custom(
        &self,
        kernel: &Kernel,
        resources: &[Resource<'_>],
        dispatch: Dispatch,
    ) -> Result<Plan> {
        let bound = self.gpu().bind(kernel, resources).await?;
        let plan = Plan::custom(self.gpu(), bound, dispatch.offsets, dispatch.groups).await?;
        for batch in plan.work.batches() {
            batch.validate().await?;
        }
        Ok(plan)
    }

    /// Compiles a shader, runs it to the end, and gives the compiler's warnings.
    pub async fn run_custom(
        &self,
        shader: &KernelDescriptor<'_>,
        resources: &[Resource<'_>],
        dispatch: Dispatch,
    ) -> Result<Vec<Diagnostic>> {
        let kernel = self.gpu().kernel(shader).await?;
        self.custom(&kernel, resources, dispatch).await?.run().await?;
        Ok(kernel.warnings().to_vec())
    }
}
