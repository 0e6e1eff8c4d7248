//! Compiling a pass, and splitting its workgroups into dispatches of bounded cost.

use std::sync::Arc;

use gigaplate_runtime::{AdapterKind, BoundKernel, Gpu, Kernel, KernelDescriptor};

use super::pass::{Array, GROUPS_PER_ROW, ParamBlock, Pass, UniformFields};
use crate::error::{Result, elements};

/// The most work in one dispatch or submission, roughly in multiplications. It takes about a tenth
/// of a second on the slowest device of its kind.
pub(super) fn cost_budget(gpu: &Gpu) -> u64 {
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

    /// Its dispatches use the plan's uniform slots from `first_slot` on.
    pub async fn compile(
        gpu: &Gpu,
        mut pass: Pass,
        shared: &UniformFields,
        first_slot: usize,
    ) -> Result<Self> {
        for Array { name, buffer, .. } in &mut pass.arrays {
            // WebGPU cannot bind an empty range, so bind a placeholder that the shader never uses.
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
            let offsets = vec![(slot * size_of::<ParamBlock>()) as u32];
            Dispatch { offsets, groups, cost: u64::from(groups[0] * groups[1]) * pass.cost }
        };
        let affordable = (cost_budget(gpu) / pass.cost).max(1) as usize;
        let grids = split_into_grids(pass.groups, affordable.min(pass.max_groups));
        let dispatches = (first_slot..).zip(grids).map(dispatch).collect();
        Ok(Self { shader: Shader::BuiltIn(Arc::new(pass), kernel), dispatches })
    }
}

/// Splits `groups` into grids of at most `max` workgroups. They are of similar size, so that none
/// leaves the device mostly idle.
fn split_into_grids(groups: usize, max: usize) -> impl Iterator<Item = [u32; 3]> {
    let (per_dispatch, mut left) = (groups.div_ceil(groups.div_ceil(max)), groups);
    std::iter::from_fn(move || {
        let [width, height] = match per_dispatch.min(left) {
            0 => return None,
            few if few < 2 * GROUPS_PER_ROW => [few, 1],
            many => [GROUPS_PER_ROW, many / GROUPS_PER_ROW],
        };
        left -= width * height;
        Some([width as u32, height as u32, 1])
    })
}

/// Binds each stage, with a uniform slot for every dispatch. A slot cannot be rewritten between
/// dispatches, since a queue's writes land before the whole submission.
pub(super) async fn bind(
    gpu: &Gpu,
    stages: &[Stage],
    shared: &UniformFields,
) -> Result<Vec<Arc<BoundKernel>>> {
    let mut blocks = Vec::new();
    for stage in stages {
        let Shader::BuiltIn(pass, _) = &stage.shader else { continue };
        let mut first_group = 0;
        for dispatch in &stage.dispatches {
            blocks.push(pass.param_block(shared, first_group));
            first_group += dispatch.groups[0] * dispatch.groups[1];
        }
    }
    let uniforms = gpu.uniforms("the parameters of a plan", blocks.len()).await?;
    gpu.set_uniforms(&uniforms, &blocks).await?;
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
