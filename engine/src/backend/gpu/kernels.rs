//! The kernels of a world, bound to its buffers.

use std::collections::HashMap;

use gigaplate_runtime::Result;

use super::buffers::Buffers;
use super::device::BoundKernel;
use super::jobs::Job;
use super::shaders::Shader;

/// Each is compiled and bound on first use, so a world pays only for those that it needs.
#[derive(Default)]
pub struct Kernels {
    /// Those that are the same for any model, by label.
    fixed: Vec<(&'static str, BoundKernel)>,
    /// What the model needs.
    pub jobs: HashMap<Job, BoundKernel>,
}

impl Kernels {
    /// Makes these ready for [`Self::get`].
    pub async fn bind(&mut self, buffers: &Buffers, shaders: &[Shader<'_>]) -> Result<()> {
        for shader in shaders {
            if !self.fixed.iter().any(|(label, _)| *label == shader.label) {
                self.fixed.push((shader.label, buffers.bind(shader).await?));
            }
        }
        Ok(())
    }

    /// Call it after replacing a buffer that only these use.
    pub fn forget(&mut self, shaders: &[Shader<'_>]) {
        self.fixed.retain(|(label, _)| shaders.iter().all(|shader| shader.label != *label));
    }

    pub fn get(&self, shader: &Shader<'_>) -> &BoundKernel {
        let found = self.fixed.iter().find(|(label, _)| *label == shader.label);
        &found.expect("a kernel is bound before it is dispatched").1
    }
}
