//! Buffers with an equal part for each member.

use std::ops::Range;
use std::sync::Arc;

use gigaplate_runtime::{Buffer, Error, Result};

use super::{Shared, lock};

pub struct Pool {
    label: &'static str,
    pub buffer: Buffer<u32>,
    /// The words of a part. A buffer that one member has to itself is a pool with none.
    pub part: Option<usize>,
}

/// Words of a pool.
pub struct Span {
    pub pool: Arc<Pool>,
    pub words: Range<usize>,
}

impl Pool {
    pub fn private(buffer: Buffer<u32>) -> Self {
        Self { label: "", buffer, part: None }
    }

    /// The words of the nth member.
    pub fn words_of(&self, nth: usize) -> Range<usize> {
        self.part.map_or(0..self.buffer.len(), |part| nth * part..(nth + 1) * part)
    }
}

impl Shared {
    /// A pool of parts this long, other than those `held`, or none if there is no room for one.
    pub(super) fn pool(
        &self,
        label: &'static str,
        words: usize,
        held: &[Arc<Pool>],
    ) -> Result<Option<Arc<Pool>>> {
        let mut pools = lock(&self.pools);
        let is_held = |pool| held.iter().any(|own| Arc::ptr_eq(own, pool));
        let suits = |pool: &&Arc<Pool>| (pool.label, pool.part) == (label, Some(words));
        if let Some(pool) = pools.iter().filter(suits).find(|pool| !is_held(pool)) {
            return Ok(Some(pool.clone()));
        }
        lock(&self.kernels).forget_unused();
        pools.retain(|pool| Arc::strong_count(pool) > 1);
        // The lock is held meanwhile, since every member asks for the same pool at once.
        let all = words.saturating_mul(self.mailboxes.len());
        let buffer = match pollster::block_on(self.gpu.buffer(label, all)) {
            Err(Error::TooLarge { .. } | Error::OutOfMemory { .. }) => return Ok(None),
            buffer => buffer?,
        };
        pools.push(Arc::new(Pool { label, buffer, part: Some(words) }));
        Ok(pools.last().cloned())
    }
}
