//! Counting the bytes that a device holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Bytes held by buffers, textures and readbacks. The driver's own overhead is not included, nor
/// up to 64 MiB that is kept for later readbacks and 24 MiB for uploads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Held now.
    pub in_use: u64,
    /// The most ever held at once.
    pub peak: u64,
    /// The bound from [`GpuOptions::memory_budget`](crate::GpuOptions::memory_budget).
    pub budget: Option<u64>,
    /// The total of all readbacks so far.
    pub read_back: u64,
}

pub(crate) struct MemoryTracker {
    in_use: AtomicU64,
    peak: AtomicU64,
    pub read_back: AtomicU64,
    budget: Option<u64>,
}

impl MemoryTracker {
    pub fn new(budget: Option<u64>) -> Self {
        Self {
            in_use: AtomicU64::new(0),
            peak: AtomicU64::new(0),
            read_back: AtomicU64::new(0),
            budget,
        }
    }

    pub fn read(&self) -> MemoryUse {
        MemoryUse {
            in_use: self.in_use.load(Relaxed),
            peak: self.peak.load(Relaxed),
            budget: self.budget,
            read_back: self.read_back.load(Relaxed),
        }
    }

    pub fn check_budget(&self, label: &'static str, bytes: u64) -> Result<()> {
        let in_use = self.in_use.load(Relaxed);
        match self.budget {
            Some(budget) if in_use.saturating_add(bytes) > budget => {
                Err(Error::OutOfMemory { label, in_use })
            }
            _ => Ok(()),
        }
    }

    pub fn track(self: &Arc<Self>, bytes: u64) -> Allocation {
        let before = self.in_use.fetch_add(bytes, Relaxed);
        self.peak.fetch_max(before + bytes, Relaxed);
        Allocation { tracker: Arc::clone(self), bytes }
    }
}

/// Counts its bytes as in use until it is dropped.
pub(crate) struct Allocation {
    tracker: Arc<MemoryTracker>,
    bytes: u64,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.tracker.in_use.fetch_sub(self.bytes, Relaxed);
    }
}
