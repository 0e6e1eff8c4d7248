//! Many worlds in one set of buffers and dispatches.
//!
//! Each world keeps its own stepper, which works as it does alone, on a [`Member`](member::Member) in place of the whole
//! device. A member's buffer is its part of a *pool*, which has an equal part for every member. What it
//! submits waits until all members are waiting. A *round* then runs alike submissions as one, with the
//! members along the third axis of each dispatch.
//!
//! So sharing decides only how work is packed. Members need not be at the same tick, or even run the
//! same model. A page has no threads, and so no groups.

#![cfg_attr(target_arch = "wasm32", allow(dead_code, clippy::arc_with_non_send_sync))]

#[cfg(not(target_arch = "wasm32"))]
pub mod group;
pub mod kernel;
pub mod member;
#[cfg(not(target_arch = "wasm32"))]
mod plan;
mod pool;
pub mod rewrite;
#[cfg(not(target_arch = "wasm32"))]
mod round;
pub mod values;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gigaplate_runtime::{Buffer, Gpu};

use self::kernel::SharedKernels;
use self::member::Mailbox;
use self::pool::Pool;
use self::values::Values;

/// Every device can bind a buffer from a multiple of this many words.
const ALIGNMENT: usize = 64;

/// What the members share.
struct Shared {
    gpu: Gpu,
    /// One for each member. Their number is a power of two, so that few sizes of shader are compiled.
    mailboxes: Vec<Mutex<Mailbox>>,
    pools: Mutex<Vec<Arc<Pool>>>,
    values: Mutex<Vec<Arc<Values>>>,
    kernels: Mutex<SharedKernels>,
    /// The members of each of a round's dispatches, and a view of the first such list.
    lists: [Buffer<u32>; 2],
    /// The most that any member's model adds to a tick.
    operations: AtomicUsize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
