//! Kernels that members share. One is compiled when a round first needs it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use gigaplate_runtime::{Binding, BoundKernel, Result};

use super::pool::Pool;
use super::rewrite::{Sharing, for_members};
use super::values::{Shape, Values};
use super::{Shared, lock};
use crate::backend::gpu::shaders::{Shader, Specialisation, compile};

/// Each command, and each buffer that is in no pool, may bring a kernel. Past this many, unused ones go.
const MAX_UNUSED: usize = 64;

pub enum SharedResource {
    Pool(Arc<Pool>),
    Values(Arc<Values>),
}

pub struct SharedKernel {
    pub id: u32,
    /// Its label and entry point.
    names: [&'static str; 2],
    identity: Vec<String>,
    specialisation: Specialisation,
    source: String,
    bindings: Vec<Binding>,
    pub(super) resources: Vec<SharedResource>,
    /// The bytes from one slot to the next, for each resource that has slots.
    pub(super) slot_strides: Vec<u32>,
    pub(super) bound: OnceLock<Result<BoundKernel>>,
}

#[derive(Default)]
pub struct SharedKernels {
    all: Vec<Arc<SharedKernel>>,
    made: u32,
}

impl SharedKernels {
    pub fn forget_unused(&mut self) {
        self.all.retain(|kernel| Arc::strong_count(kernel) > 1);
    }

    pub fn by_id(&self) -> HashMap<u32, Arc<SharedKernel>> {
        self.all.iter().map(|kernel| (kernel.id, kernel.clone())).collect()
    }
}

impl SharedResource {
    fn address(&self) -> usize {
        match self {
            Self::Pool(pool) => Arc::as_ptr(pool).addr(),
            Self::Values(values) => Arc::as_ptr(values).addr(),
        }
    }

    fn sharing(&self) -> Sharing {
        match self {
            Self::Pool(pool) => {
                pool.part.map_or(Sharing::Unchanged, |words| Sharing::Parts { words })
            }
            Self::Values(values) => match values.shape {
                Shape::Uniforms(_) if values.fits_a_uniform() => Sharing::Uniform,
                Shape::Uniforms(_) => Sharing::UniformInStorage,
                Shape::Constant(_) | Shape::Texture(_) => Sharing::Unchanged,
            },
        }
    }
}

impl Shared {
    pub(super) fn kernel(
        &self,
        shader: &Shader<'_>,
        specialisation: Specialisation,
        resources: Vec<SharedResource>,
    ) -> Arc<SharedKernel> {
        let is_same = |known: &&Arc<SharedKernel>| {
            let address = SharedResource::address;
            known.resources.iter().map(address).eq(resources.iter().map(address))
                && known.specialisation == specialisation
                && known.identity.iter().eq(shader.identity())
        };
        let mut kernels = lock(&self.kernels);
        if let Some(known) = kernels.all.iter().find(is_same) {
            return known.clone();
        }
        let (mut bindings, mut slot_strides, mut sharings) = (Vec::new(), Vec::new(), Vec::new());
        for ((name, mut binding), resource) in shader.resources().zip(&resources) {
            if let SharedResource::Values(values) = resource {
                let has_slots = binding == Binding::UNIFORM.dynamic_offset();
                slot_strides.extend(has_slots.then_some(4 * values.stride as u32));
                if resource.sharing() == Sharing::UniformInStorage {
                    binding =
                        if has_slots { Binding::READ.dynamic_offset() } else { Binding::READ };
                }
            }
            bindings.push(binding);
            sharings.push((name, resource.sharing()));
        }
        bindings.push(Binding::UNIFORM.dynamic_offset());
        if kernels.all.len() > MAX_UNUSED {
            kernels.forget_unused();
        }
        kernels.made += 1;
        let kernel = Arc::new(SharedKernel {
            id: kernels.made,
            names: [shader.label, shader.entry_point],
            identity: shader.identity().map(str::to_owned).collect(),
            specialisation,
            source: for_members(&shader.assemble(specialisation), &sharings, self.mailboxes.len()),
            bindings,
            resources,
            slot_strides,
            bound: OnceLock::new(),
        });
        kernels.all.push(kernel.clone());
        kernel
    }

    pub(super) async fn bind(&self, kernel: &SharedKernel) -> Result<BoundKernel> {
        let compiled = compile(&self.gpu, kernel.names, &kernel.source, &kernel.bindings).await?;
        let resources = kernel.resources.iter().map(|resource| match resource {
            SharedResource::Pool(pool) => pool.buffer.resource(),
            SharedResource::Values(values) => values.resource(),
        });
        let resources: Vec<_> = resources.chain([self.lists[1].resource()]).collect();
        self.gpu.bind(&compiled, &resources).await
    }
}
