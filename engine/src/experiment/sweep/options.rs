//! What a caller tells a sweep, and what the sweep reports while it runs.

use std::fmt;
use std::path::Path;

/// How to run a sweep. The default does every run that the folder lacks.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The part of the runs to do.
    pub shard: Shard,
    /// Whether to remove the results of any sweep in the folder first. It does not go with a shard.
    pub overwrite: bool,
}

/// One of several equal parts of a sweep, which processes can run at once in the same folder.
///
/// The default is the whole sweep. It prints like `2/8`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(super) number: u64,
    count: u64,
}

impl Shard {
    /// Part `number` of `count`, or `None` unless `number` is from 1 to `count`.
    pub fn new(number: u64, count: u64) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    /// Whether it does the run of this index, counted from zero.
    pub(super) fn contains(self, run: u64) -> bool {
        run % self.count + 1 == self.number
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { number: 1, count: 1 }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// What a sweep reports to its callback, in this order.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum SweepEvent<'a> {
    /// The folder held runs under an earlier version of the rules. They were moved aside, and will be
    /// done again.
    #[non_exhaustive]
    OldRunsMoved {
        /// How many had finished.
        runs: u64,
        /// The version of their rules.
        rules: u32,
        /// Where they are kept.
        folder: &'a Path,
    },
    /// The folder is claimed, and the first run is about to start.
    #[non_exhaustive]
    Started {
        /// How many runs this call has to do. Finished runs and those of other shards do not count.
        runs: u64,
    },
    /// One of those runs has finished.
    #[non_exhaustive]
    RunFinished {
        /// How many have, with this one.
        done: u64,
    },
    /// Sent a few times a second while no run finishes, so that the callback can cancel.
    Running,
}
