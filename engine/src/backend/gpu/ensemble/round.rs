//! A round: all that the members have asked for, done together.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use gigaplate_runtime::{Binding, Buffer, Gpu, Kernel, KernelDescriptor, Result};
use web_time::Instant;

use super::kernel::{SharedKernel, SharedResource};
use super::member::{Dispatch, Operation, Reads, Request, Source, Target, Turn};
use super::pool::Pool;
use super::{ALIGNMENT, Shared, lock};
use crate::backend::gpu::batch_length::BatchLength;
use crate::backend::gpu::shaders::THREADS;
use crate::common::size::Size;

/// The most words that one workgroup copies.
const STRETCH: usize = 1 << 14;

pub struct Rounds {
    shared: Arc<Shared>,
    members: usize,
    batch_length: BatchLength,
    copy: Kernel,
    /// A round's stretches, and the words that it writes.
    outgoing: Buffer<u32>,
    /// The words that it reads.
    incoming: Buffer<u32>,
    /// Kept between rounds, since a new allocation is slow to fill.
    interleaved: Vec<u32>,
}

/// A member's index, and its submission.
type Submission<'a> = (usize, &'a [Operation]);

/// One operation of several members.
enum Merged<'a> {
    /// With the index of its list of members, and their number.
    Dispatch { dispatch: Dispatch, list: usize, members: usize },
    /// Between pools, or else the round's own buffers. `stretches` are words of `outgoing`.
    Copy { pools: [Option<&'a Arc<Pool>>; 2], stretches: Range<usize> },
}

/// What a round is to do.
struct Plan<'a> {
    steps: Vec<Merged<'a>>,
    lists: Vec<u32>,
    /// Its first word is the zero that clears.
    outgoing: Vec<u32>,
    reads: Arc<Reads>,
    words_read: usize,
}

impl Request {
    fn turn(&self) -> Turn {
        if let Self::Submit(_, turn) = self { *turn } else { Turn::Now }
    }
}

fn pools((source, target): &(Source, Target)) -> [Option<&Arc<Pool>>; 2] {
    [
        if let Source::Device(span) = source { Some(&span.pool) } else { None },
        if let Target::Device(span) = target { Some(&span.pool) } else { None },
    ]
}

fn are_alike(ours: &[Operation], theirs: &[Operation]) -> bool {
    let addresses = |copy| pools(copy).map(|pool| pool.map(Arc::as_ptr));
    ours.len() == theirs.len()
        && ours.iter().zip(theirs).all(|pair| match pair {
            (Operation::Dispatch(ours), Operation::Dispatch(theirs)) => ours == theirs,
            (Operation::Repeat(_), Operation::Repeat(_)) => true,
            (Operation::Copy(ours), Operation::Copy(theirs)) => {
                addresses(ours) == addresses(theirs)
            }
            _ => false,
        })
}

/// How many times a submission runs its dispatches.
fn repeats((_, operations): &Submission<'_>) -> u32 {
    let times = |operation: &_| if let Operation::Repeat(times) = *operation { times } else { 1 };
    operations.iter().map(times).max().unwrap_or(1)
}

/// Pads words to where a binding may start, and gives their number.
fn align(words: &mut Vec<u32>) -> usize {
    words.resize(words.len().next_multiple_of(ALIGNMENT), 0);
    words.len()
}

impl<'a> Plan<'a> {
    fn new(shared: &Shared, submissions: impl Iterator<Item = Submission<'a>>) -> Self {
        let mut classes: Vec<Vec<Submission<'a>>> = Vec::new();
        for submission in submissions {
            match classes.iter_mut().find(|class| are_alike(class[0].1, submission.1)) {
                Some(class) => class.push(submission),
                None => classes.push(vec![submission]),
            }
        }
        let (steps, lists, reads) = Default::default();
        let mut plan = Self { steps, lists, outgoing: vec![0], reads, words_read: 0 };
        for mut class in classes {
            // So that those with ticks left are always at the start of the list.
            class.sort_by_key(|submission| Reverse(repeats(submission)));
            let (list, mut by_maps) = (align(&mut plan.lists), HashMap::new());
            plan.lists.extend(class.iter().map(|&(nth, _)| {
                let maps = lock(&shared.mailboxes[nth]).maps;
                (*by_maps.entry(maps).or_insert(nth) << 16 | nth) as u32
            }));
            let (operations, members) = (class[0].1, class.len());
            for (nth, operation) in operations.iter().enumerate() {
                match *operation {
                    Operation::Dispatch(dispatch) => {
                        plan.steps.push(Merged::Dispatch { dispatch, list, members });
                    }
                    Operation::Repeat(times) => {
                        let again = |slot| {
                            let members = class.partition_point(|member| repeats(member) > slot);
                            operations[..nth].iter().filter_map(move |earlier| {
                                let Operation::Dispatch(dispatch) = *earlier else { return None };
                                Some(Merged::Dispatch {
                                    dispatch: Dispatch { slot, ..dispatch },
                                    list,
                                    members,
                                })
                            })
                        };
                        plan.steps.extend((1..times).flat_map(again));
                    }
                    Operation::Copy(ref first) => {
                        let stretches = plan.add_copies(class.iter().map(|(_, own)| &own[nth]));
                        plan.steps.push(Merged::Copy { pools: pools(first), stretches });
                    }
                }
            }
        }
        plan
    }

    fn add_copies(&mut self, operations: impl Iterator<Item = &'a Operation>) -> Range<usize> {
        let mut stretches = Vec::new();
        for operation in operations {
            let Operation::Copy(copy) = operation else { continue };
            let (from, length, step) = match &copy.0 {
                Source::Device(span) => (span.words.start, span.words.len(), 1),
                Source::Zeros(length) => (0, *length, 0),
                Source::Host(words) => {
                    self.outgoing.extend(words);
                    (self.outgoing.len() - words.len(), words.len(), 1)
                }
            };
            let to = match &copy.1 {
                Target::Device(span) => span.words.start,
                Target::Host(place) => {
                    let words = self.words_read..self.words_read + length;
                    self.words_read = words.end;
                    place.get_or_init(|| (self.reads.clone(), words)).1.start
                }
            };
            for done in (0..length).step_by(STRETCH) {
                let stretch = [from + done * step, to + done, STRETCH.min(length - done), step];
                stretches.extend(stretch.map(|word| word as u32));
            }
        }
        let start = align(&mut self.outgoing);
        self.outgoing.extend(stretches);
        start..self.outgoing.len()
    }
}

/// Replaces a buffer that is too short.
async fn reserve(gpu: &Gpu, buffer: &mut Buffer<u32>, words: usize) -> Result<()> {
    if buffer.len() < words {
        *buffer = gpu.buffer("the transfers of an ensemble", words + words / 2).await?;
    }
    Ok(())
}

impl Rounds {
    pub(super) async fn new(shared: Arc<Shared>, size: Size, members: usize) -> Result<Self> {
        let gpu = &shared.gpu;
        let source = format!("const THREADS = {THREADS}u;\n{}", include_str!("copy.wgsl"));
        let bindings = [Binding::READ, Binding::READ, Binding::READ_WRITE];
        Ok(Self {
            members,
            batch_length: BatchLength::new(gpu.report().kind, size.area() as u32 * members as u32),
            copy: gpu.kernel(&KernelDescriptor::new("copy", &source, &bindings)).await?,
            outgoing: gpu.buffer("the transfers of an ensemble", 0).await?,
            incoming: gpu.buffer("the transfers of an ensemble", 0).await?,
            interleaved: Vec::new(),
            shared,
        })
    }

    /// Answers the members whose turn it is. It returns false if none has asked for anything.
    pub async fn serve(&mut self) -> bool {
        let shared = self.shared.clone();
        let turns =
            shared.mailboxes.iter().filter_map(|own| Some(lock(own).request.as_ref()?.turn()));
        let Some(turn) = turns.min() else { return false };
        let take = |(nth, mailbox)| {
            Some((nth, lock::<super::Mailbox>(mailbox).request.take_if(|own| own.turn() == turn)?))
        };
        let requests: Vec<_> = shared.mailboxes.iter().enumerate().filter_map(take).collect();
        let outcome = self.carry_out(&requests, turn).await;
        for (nth, _) in requests {
            lock(&shared.mailboxes[nth]).answer = Some(outcome.clone());
        }
        true
    }

    async fn carry_out(&mut self, requests: &[(usize, Request)], turn: Turn) -> Result<()> {
        let submissions = requests.iter().filter_map(|(nth, request)| match request {
            Request::Submit(operations, _) => Some((*nth, &operations[..])),
            _ => None,
        });
        let plan = Plan::new(&self.shared, submissions);
        if !plan.steps.is_empty() {
            self.submit(&plan, turn).await?;
        }
        for (_, request) in requests {
            let Request::Collect(reads) = request else { continue };
            let pending = lock(&reads.pending).take();
            if let Some(readback) = pending {
                let words = readback.collect().await?;
                reads.words.get_or_init(|| words);
            }
        }
        match requests.iter().any(|(_, request)| matches!(request, Request::Finish)) {
            true => self.shared.gpu.finished().await,
            false => Ok(()),
        }
    }

    /// The kernels of a plan, compiled, and with their uniforms and textures up to date.
    async fn prepare_kernels(
        &mut self,
        plan: &Plan<'_>,
    ) -> Result<HashMap<u32, Arc<SharedKernel>>> {
        let (shared, mut unused) = (&*self.shared, lock(&self.shared.kernels).by_id());
        let used = plan.steps.iter().filter_map(|step| match step {
            Merged::Dispatch { dispatch, .. } => unused.remove_entry(&dispatch.kernel),
            Merged::Copy { .. } => None,
        });
        let kernels: HashMap<_, _> = used.collect();
        let new: Vec<_> = kernels.values().filter(|kernel| kernel.bound.get().is_none()).collect();
        for kernels in new.chunks(rayon::current_num_threads()) {
            thread::scope(|scope| {
                for kernel in kernels {
                    scope.spawn(|| {
                        kernel.bound.get_or_init(|| pollster::block_on(shared.bind(kernel)))
                    });
                }
            });
        }
        for resource in kernels.values().flat_map(|kernel| &kernel.resources) {
            if let SharedResource::Values(values) = resource {
                values.send_changes(&shared.gpu, &mut self.interleaved).await?;
            }
        }
        Ok(kernels)
    }

    async fn submit(&mut self, plan: &Plan<'_>, turn: Turn) -> Result<()> {
        let kernels = self.prepare_kernels(plan).await?;
        let Self { shared, batch_length, outgoing, incoming, .. } = self;
        let gpu = &shared.gpu;
        reserve(gpu, outgoing, plan.outgoing.len()).await?;
        reserve(gpu, incoming, plan.words_read).await?;
        gpu.upload(outgoing, 0, &plan.outgoing).await?;
        gpu.upload(&shared.lists[0], 0, &plan.lists).await?;
        let mut copies = Vec::new();
        for step in &plan.steps {
            if let Merged::Copy { pools: [from, to], stretches } = step
                && !stretches.is_empty()
            {
                let list = outgoing.slice(stretches.clone())?;
                let source = from.map_or(&*outgoing, |pool| &pool.buffer);
                let target = to.map_or(&*incoming, |pool| &pool.buffer);
                let resources = [&list, source, target].map(Buffer::resource);
                copies.push(gpu.bind(&self.copy, &resources).await?);
            }
        }

        batch_length.allow_for(shared.operations.load(Relaxed));
        let (mut batch, mut copies) = (gpu.batch(), copies.iter());
        // The ticks of single worlds in the batch, and the list and slot of the latest.
        let (mut work, mut latest) = (0, None);
        for step in &plan.steps {
            match *step {
                Merged::Copy { ref stretches, .. } => {
                    let groups = [stretches.len() as u32 / 4, 1, 1];
                    copies
                        .by_ref()
                        .take(stretches.len().min(1))
                        .for_each(|copy| batch.dispatch(copy, groups));
                }
                Merged::Dispatch {
                    dispatch: Dispatch { kernel, slot, groups: [x, y] },
                    list,
                    members,
                } => {
                    if turn != Turn::Now && latest.replace((list, slot)) != Some((list, slot)) {
                        if work >= batch_length.ticks * self.members {
                            let (start, full) =
                                (Instant::now(), std::mem::replace(&mut batch, gpu.batch()));
                            full.submit().await?;
                            if batch_length.wants_timing(batch_length.ticks) {
                                gpu.finished().await?;
                                batch_length.took(start.elapsed());
                            }
                            work = 0;
                        }
                        work += members;
                    }
                    let kernel = &kernels[&kernel];
                    let slots = kernel.slot_strides.iter().map(|stride| slot * stride);
                    let bound = kernel.bound.wait().as_ref().map_err(Clone::clone)?;
                    batch.dispatch_at(
                        bound,
                        slots.chain([4 * list as u32]).collect(),
                        [x, y, members as u32],
                    );
                }
            }
        }
        match plan.words_read {
            0 => drop(plan.reads.words.set(Vec::new())),
            words => *lock(&plan.reads.pending) = Some(batch.read(incoming, 0..words)),
        }
        batch.submit().await
    }
}
