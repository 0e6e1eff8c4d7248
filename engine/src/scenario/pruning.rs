//! A scenario's `[lineage]` table.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::document::Node;
use crate::common::error::Result;

/// How much of the past is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pruning {
    /// The cells that a census must have found, for a species to be kept with no descendants.
    pub established: u32,
    /// By how many the extinct species in the tree may outnumber the living.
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

pub fn read(table: &Node) -> Result<Pruning> {
    table.only(&["established", "budget"])?;
    let usual = Pruning::default();
    Ok(Pruning {
        established: table
            .optional("established", |node| node.whole(0..=u32::MAX))?
            .unwrap_or(usual.established),
        budget: table
            .optional("budget", |node| node.whole(Pruning::BUDGETS))?
            .unwrap_or(usual.budget),
    })
}
