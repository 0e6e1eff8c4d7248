//! The kernels that every world needs, bound to its buffers.

use gigaplate_runtime::{BoundKernel, Result};

use super::shaders::Shader;
use super::store::Store;
use crate::model::rules::Pass;

pub struct Kernels {
    /// In the order of [`Pass::TICK`]. Their source depends on which maps have patches, so they are
    /// compiled only when a tick needs them.
    pub passes: Vec<BoundKernel>,
    pub edit: BoundKernel,
    pub narrow_mask: BoundKernel,
    pub stir: BoundKernel,
    pub survey: BoundKernel,
    pub list_newcomers: BoundKernel,
    pub free_extinct: BoundKernel,
    pub list_free: BoundKernel,
    pub clear_heads: BoundKernel,
    pub hash_species: BoundKernel,
    pub hash_positions: BoundKernel,
}

impl Kernels {
    pub async fn bind(store: &Store) -> Result<Self> {
        Ok(Self {
            passes: Vec::new(),
            edit: store.bind(&Shader::EDIT).await?,
            narrow_mask: store.bind(&Shader::NARROW_MASK).await?,
            stir: store.bind(&Shader::STIR).await?,
            survey: store.bind(&Shader::SURVEY).await?,
            list_newcomers: store.bind(&Shader::LIST_NEWCOMERS).await?,
            free_extinct: store.bind(&Shader::FREE_EXTINCT).await?,
            list_free: store.bind(&Shader::LIST_FREE).await?,
            clear_heads: store.bind(&Shader::CLEAR_HEADS).await?,
            hash_species: store.bind(&Shader::HASH_SPECIES).await?,
            hash_positions: store.bind(&Shader::HASH_POSITIONS).await?,
        })
    }

    pub async fn bind_passes(&mut self, store: &Store) -> Result<()> {
        for &pass in &Pass::TICK[self.passes.len()..] {
            let shader = match pass {
                Pass::Intent => Shader::INTENT,
                Pass::Resolve => Shader::RESOLVE,
                Pass::Apply => Shader::APPLY,
                Pass::Speciate => Shader::SPECIATE,
            };
            self.passes.push(store.bind(&shader).await?);
        }
        Ok(())
    }
}
