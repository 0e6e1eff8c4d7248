//! One world's side of a group: its parts of the pools, and what it asks of the next round.

use std::fmt;
use std::future::poll_fn;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::Poll;

use bytemuck::{Pod, pod_collect_to_vec};
use gigaplate_runtime::{Buffer, Error, Gpu, Readback, Result};

use super::kernel::{SharedKernel, SharedResource};
use super::pool::{Pool, Span};
use super::values::{MemberValues, Shape};
use super::{Shared, lock};
use crate::backend::gpu::shaders::{Shader, Specialisation};

/// A place in an ensemble. It holds one world at a time.
#[derive(Clone)]
pub struct Member {
    shared: Arc<Shared>,
    nth: usize,
    /// A page has no members. This lets its compiler drop all their code.
    #[cfg(target_arch = "wasm32")]
    never: std::convert::Infallible,
}

/// What passes between a member and the rounds.
#[derive(Default)]
pub(super) struct Mailbox {
    pub request: Option<Request>,
    /// The request comes back with it, so that the members' threads share the work of freeing them.
    pub answer: Option<(Result<()>, Request)>,
    /// The digest of its maps. Members with equal maps read one copy, which then stays in the cache.
    pub maps: u64,
    /// The pools whose part it uses. Its part of any other is zero.
    pools: Vec<Arc<Pool>>,
}

pub(super) enum Request {
    Submit(Vec<Operation>, Turn),
    /// Waits for the reads of a round.
    Collect(Arc<Reads>),
    /// Waits for all work.
    Finish,
}

/// A round serves only the earliest turn that any member asks for. So members wait for one another
/// to finish a census, and start their ticks together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    Now,
    LaterTicks,
    FirstTicks,
}

pub enum Operation {
    Dispatch(Dispatch),
    /// Does the dispatches so far again in each later slot, until they have run this many times.
    Repeat(u32),
    Copy(Box<(Source, Target)>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dispatch {
    /// The id of a [`SharedKernel`].
    pub kernel: u32,
    pub slot: u32,
    pub groups: [u32; 2],
}

pub enum Source {
    Device(Span),
    Host(Vec<u32>),
    Zeros(usize),
}

pub enum Target {
    Device(Span),
    Host(Arc<ReadPlace>),
}

/// Where among a round's reads one lies, once it is submitted.
pub type ReadPlace = OnceLock<(Arc<Reads>, Range<usize>)>;

/// All that a round reads back.
#[derive(Default)]
pub struct Reads {
    pub(super) pending: Mutex<Option<Readback<u32>>>,
    pub(super) words: OnceLock<Vec<u32>>,
}

pub struct MemberRead(Member, pub Arc<ReadPlace>);

impl Operation {
    pub fn copy(source: Source, target: Target) -> Self {
        Self::Copy(Box::new((source, target)))
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Member({} of {:?})", self.nth, self.gpu())
    }
}

impl Member {
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn new(shared: &Arc<Shared>, nth: usize) -> Self {
        Self { shared: shared.clone(), nth }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.shared.gpu
    }

    /// How many members the group has room for.
    pub(crate) fn group_size(&self) -> u32 {
        self.shared.mailboxes.len() as u32
    }

    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        lock(&self.shared.mailboxes[self.nth])
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.mailbox().request.is_some()
    }

    async fn ask(&self, request: Request) -> Result<()> {
        self.mailbox().request = Some(request);
        poll_fn(|_| self.mailbox().answer.take().map_or(Poll::Pending, Poll::Ready)).await.0
    }

    pub(crate) async fn submit(&self, operations: Vec<Operation>, turn: Turn) -> Result<()> {
        self.ask(Request::Submit(operations, turn)).await
    }

    pub(crate) async fn finished(&self) -> Result<()> {
        self.ask(Request::Finish).await
    }

    /// Takes back the buffers of its last world, and clears them for the next.
    pub(crate) async fn begin_world(&self) -> Result<()> {
        let clear = |pool: Arc<Pool>| {
            let words = pool.words_of(self.nth);
            Operation::copy(Source::Zeros(words.len()), Target::Device(Span { pool, words }))
        };
        let pools = std::mem::take(&mut self.mailbox().pools);
        self.submit(pools.into_iter().map(clear).collect(), Turn::Now).await
    }

    pub(crate) fn note_maps(&self, digest: u64) {
        self.mailbox().maps = digest;
    }

    /// Notes the operations that its model adds to a tick.
    pub(crate) fn allow_for(&self, operations: usize) {
        self.shared.operations.fetch_max(operations, Relaxed);
    }

    /// Zeroed words, in a pool if there is room for one.
    pub(crate) async fn buffer(&self, label: &'static str, words: usize) -> Result<Buffer<u32>> {
        // No binding can be empty.
        let found = self.shared.pool(label, words.max(4), &self.mailbox().pools)?;
        let Some(pool) = found else { return self.gpu().buffer(label, words).await };
        self.mailbox().pools.push(pool.clone());
        let start = pool.words_of(self.nth).start;
        pool.buffer.slice(start..start + words)
    }

    pub(crate) fn pool_of<T: Pod>(&self, buffer: &Buffer<T>) -> Arc<Pool> {
        let mailbox = self.mailbox();
        let pool = mailbox.pools.iter().find(|pool| pool.buffer.shares_buffer(buffer));
        pool.cloned().unwrap_or_else(|| Arc::new(Pool::private(buffer.cast())))
    }

    /// These elements of one of its buffers, which must not be a slice of one.
    pub(crate) fn span<T: Pod>(&self, buffer: &Buffer<T>, elements: Range<usize>) -> Span {
        assert!(elements.end <= buffer.len(), "{elements:?} would reach past {buffer:?}");
        let pool = self.pool_of(buffer);
        let word = |element| pool.words_of(self.nth).start + element * size_of::<T>() / 4;
        Span { words: word(elements.start)..word(elements.end), pool }
    }

    pub(crate) fn values(&self, label: &'static str, shape: Shape) -> Result<MemberValues> {
        Ok(MemberValues { all: self.shared.values(label, shape)?, nth: self.nth })
    }

    pub(crate) fn kernel(
        &self,
        shader: &Shader<'_>,
        specialisation: Specialisation,
        resources: Vec<SharedResource>,
    ) -> Arc<SharedKernel> {
        self.shared.kernel(shader, specialisation, resources)
    }
}

impl MemberRead {
    pub fn new(member: &Member) -> Self {
        Self(member.clone(), Arc::default())
    }

    pub async fn collect<T: Pod>(self) -> Result<Vec<T>> {
        let (reads, place) = self.1.get().ok_or(Error::NotSubmitted)?;
        if reads.words.get().is_none() {
            self.0.ask(Request::Collect(reads.clone())).await?;
        }
        Ok(pod_collect_to_vec(&reads.words.get().ok_or(Error::NotSubmitted)?[place.clone()]))
    }
}
