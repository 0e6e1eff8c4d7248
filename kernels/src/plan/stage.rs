//! Compiling a pass, and dealing its workgroups out to dispatches of bounded length.

use std::sync::Arc;

use gigaplate_runtime::{AdapterKind, BoundKernel, Kernel, KernelDescriptor};

use super::pass::{Array, GROUPS_A_ROW, Job, Pass, Values};
use crate::error::elements;
use crate::{Gpu, Result};

/// About how many multiplications a dispatch, or a submission, may hold: about a tenth
/// of a second on the slowest device of its kind.
pub(super) fn budget(gpu: &Gpu) -> u64 {
    if gpu.report().kind == AdapterKind::Discrete { 1 << 37 } else { 1 << 32 }
}

#[derive(Clone)]
pub(super) struct Dispatch {
    pub offsets: Vec<u32>,
    pub groups: [u32; 3],
    pub cost: u64,
}

/// A pass, compiled and cut into dispatches.
#[derive(Clone)]
pub(super) struct Stage {
    shader: Shader,
    pub dispatches: Vec<Dispatch>,
}

#[derive(Clone)]
enum Shader {
    BuiltIn(Arc<Pass>, Kernel),
    Custom(Arc<BoundKernel>),
}

impl Stage {
    pub fn custom(bound: BoundKernel, offsets: Vec<u32>, groups: [u32; 3]) -> Self {
        Self {
            shader: Shader::Custom(Arc::new(bound)),
            dispatches: vec![Dispatch { offsets, groups, cost: 0 }],
        }
    }

    /// Its dispatches take the plan's jobs from `first_slot` on.
    pub async fn compile(
        gpu: &Gpu,
        mut pass: Pass,
        shared: &Values,
        first_slot: usize,
    ) -> Result<Self> {
        for Array { name, buffer, .. } in &mut pass.arrays {
            // WebGPU cannot bind an empty range, and the shader will not look.
            if elements(name, &[buffer.len()])? == 0 {
                *buffer = gpu.buffer("nothing", 16).await?;
            }
        }
        let (wgsl, bindings) = pass.source(shared);
        let mut descriptor = KernelDescriptor::new(pass.label, &wgsl, &bindings);
        if !pass.checked {
            // SAFETY: passes are private to this crate. Each planner method checks every buffer's
            // length against the counts that its shaders loop to and divide by, and a shader that
            // takes indices from the caller's data is marked `checked`. The tests run with
            // poisoned memory, and both with and without the checks.
            #[expect(unsafe_code)]
            unsafe {
                descriptor = descriptor.unchecked();
            }
        }
        let kernel = gpu.kernel(&descriptor).await?;
        let dispatch = |(slot, groups): (usize, [u32; 3])| {
            let offsets = vec![(slot * size_of::<Job>()) as u32];
            Dispatch { offsets, groups, cost: u64::from(groups[0] * groups[1]) * pass.cost }
        };
        let grids = deal(pass.groups, (budget(gpu) / pass.cost).max(1) as usize);
        let dispatches = (first_slot..).zip(grids).map(dispatch).collect();
        Ok(Self { shader: Shader::BuiltIn(Arc::new(pass), kernel), dispatches })
    }
}

/// Grids of at most `most` workgroups, and of about one size, so that none leaves the device idle.
fn deal(groups: usize, most: usize) -> impl Iterator<Item = [u32; 3]> {
    let (share, mut left) = (groups.div_ceil(groups.div_ceil(most)), groups);
    std::iter::from_fn(move || {
        let [across, down] = match share.min(left) {
            0 => return None,
            few if few < 2 * GROUPS_A_ROW => [few, 1],
            many => [GROUPS_A_ROW, many / GROUPS_A_ROW],
        };
        left -= across * down;
        Some([across as u32, down as u32, 1])
    })
}

/// Gives every dispatch a job of its own. They are never rewritten, since a queue's writes land
/// before a whole submission.
pub(super) async fn bind(
    gpu: &Gpu,
    stages: &[Stage],
    shared: &Values,
) -> Result<Vec<Arc<BoundKernel>>> {
    let mut jobs = Vec::new();
    for stage in stages {
        let Shader::BuiltIn(pass, _) = &stage.shader else { continue };
        let mut first_group = 0;
        for dispatch in &stage.dispatches {
            jobs.push(pass.job(shared, first_group));
            first_group += dispatch.groups[0] * dispatch.groups[1];
        }
    }
    let uniforms = gpu.uniforms("jobs", jobs.len()).await?;
    gpu.set_uniforms(&uniforms, &jobs).await?;
    let mut bound = Vec::new();
    for stage in stages {
        bound.push(match &stage.shader {
            Shader::BuiltIn(pass, kernel) => {
                let mut resources = vec![uniforms.resource()];
                resources.extend(pass.arrays.iter().map(|array| array.buffer.resource()));
                Arc::new(gpu.bind(kernel, &resources).await?)
            }
            Shader::Custom(bound) => Arc::clone(bound),
        });
    }
    Ok(bound)
}
