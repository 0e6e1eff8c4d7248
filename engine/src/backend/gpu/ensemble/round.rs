//! A round: all that the members have asked for, done together.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use gigaplate_runtime::{Binding, Buffer, Gpu, Kernel, KernelDescriptor, Result};
use web_time::Instant;

use super::kernel::{SharedKernel, SharedResource};
use super::member::{Dispatch, Mailbox, Request, Turn};
use super::plan::{Merged, Plan, Submission};
use super::{Shared, lock};
use crate::backend::gpu::batch_length::BatchLength;
use crate::backend::gpu::shaders::THREADS;
use crate::common::size::Size;

pub struct Rounds {
    shared: Arc<Shared>,
    members: usize,
    batch_length: BatchLength,
    copy: Kernel,
    /// A round's stretches, and the words that it writes.
    outgoing: Buffer<u32>,
    /// The words that it reads.
    incoming: Buffer<u32>,
}

impl Request {
    fn turn(&self) -> Turn {
        if let Self::Submit(_, turn) = self { *turn } else { Turn::Now }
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
            let mut mailbox = lock::<Mailbox>(mailbox);
            Some((nth, mailbox.maps, mailbox.request.take_if(|own| own.turn() == turn)?))
        };
        let requests: Vec<_> = shared.mailboxes.iter().enumerate().filter_map(take).collect();
        let outcome = self.carry_out(&requests, turn).await;
        for (nth, _, request) in requests {
            lock(&shared.mailboxes[nth]).answer = Some((outcome.clone(), request));
        }
        true
    }

    /// Each request comes with its member, and the digest of that member's maps.
    async fn carry_out(&mut self, requests: &[(usize, u64, Request)], turn: Turn) -> Result<()> {
        let plan = Plan::new(requests.iter().filter_map(|(nth, maps, request)| match request {
            Request::Submit(operations, _) => Some(Submission::new(*nth, *maps, operations)),
            _ => None,
        }));
        if !plan.steps.is_empty() {
            self.submit(&plan, turn).await?;
        }
        for (.., request) in requests {
            let Request::Collect(reads) = request else { continue };
            let pending = lock(&reads.pending).take();
            if let Some(readback) = pending {
                let words = readback.collect().await?;
                reads.words.get_or_init(|| words);
            }
        }
        match requests.iter().any(|(.., request)| matches!(request, Request::Finish)) {
            true => self.shared.gpu.finished().await,
            false => Ok(()),
        }
    }

    /// The kernels of a plan, compiled, and with their uniforms and textures up to date.
    async fn prepare_kernels(&self, plan: &Plan<'_>) -> Result<HashMap<u32, Arc<SharedKernel>>> {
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
                values.send_changes(&shared.gpu, &plan.members).await?;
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
