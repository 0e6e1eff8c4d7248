//! A scenario's `[lineage]` table.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::input::InputValue;
use crate::common::error::Result;

/// Which extinct species the lineage tree keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pruning {
    /// A species with no descendants is kept only if a census counted this many cells of it.
    pub established: u32,
    /// The tree holds at most this many more extinct species than living ones.
    pub budget: u32,
}

impl Pruning {
    pub const BUDGETS: RangeInclusive<u32> = 100..=100_000_000;
}

impl Default for Pruning {
    fn default() -> Self {
        Self { established: 100, budget: 100_000 }
    }
}

pub fn read(table: &InputValue) -> Result<Pruning> {
    table.check_keys(&["established", "budget"])?;
    let default = Pruning::default();
    Ok(Pruning {
        established: table
            .optional("established", |input| input.whole(0..=u32::MAX))?
            .unwrap_or(default.established),
        budget: table
            .optional("budget", |input| input.whole(Pruning::BUDGETS))?
            .unwrap_or(default.budget),
    })
}
