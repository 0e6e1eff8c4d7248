//! Making the members of an ensemble, and running their tasks between rounds.

use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::task::Poll;
use std::{future, thread};

use gigaplate_runtime::{AdapterKind, Gpu, Result, Usage};

use super::member::Member;
use super::round::Rounds;
use super::values::UNIFORM_BYTES;
use super::{ALIGNMENT, Shared};
use crate::backend::gpu::shaders::PATCH_TEXELS_PER_ROW;
use crate::common::size::Size;
use crate::model::rules::Context;
use crate::model::world::World;

/// A member's tables and counters take as much memory as this many positions.
const LEAST_AREA: u64 = 1 << 13;
/// The storage buffers that a pass needs if the members' uniforms are among them.
const STORAGE_BUFFERS_WITH_UNIFORMS: u32 = 12;

/// Worlds that share a GPU's dispatches.
pub struct Group {
    members: Vec<Member>,
    rounds: Rounds,
}

/// A member's future, and then its result.
enum Task<F: Future> {
    Running(Pin<Box<F>>),
    Done(F::Output),
}

impl<F: Future> Task<F> {
    /// Runs it until it is done, or waits for a round.
    fn advance(&mut self, member: &Member) {
        let Self::Running(running) = self else { return };
        let step = future::poll_fn(|cx| match running.as_mut().poll(cx) {
            Poll::Pending if member.is_waiting() => Poll::Ready(None),
            polled => polled.map(Some),
        });
        if !member.is_waiting()
            && let Some(output) = pollster::block_on(step)
        {
            *self = Self::Done(output);
        }
    }
}

impl Group {
    /// How many worlds of this size a group should have. More would gain no speed, or not fit.
    pub fn most_members(gpu: &Gpu, size: Size) -> usize {
        let (report, world) = (gpu.report(), World::new(size, false));
        let positions: u64 = match report.kind {
            AdapterKind::Discrete => 1 << 24,
            AdapterKind::Software => 1 << 20,
            _ => 1 << 22,
        };
        let blocks = world.map_size();
        let patch_rows = (32 * blocks.area()).next_power_of_two() / u64::from(PATCH_TEXELS_PER_ROW);
        let by_textures =
            u64::from(report.limits.texture_side) / patch_rows.max(blocks.height().into());
        let mut most = (positions / size.area().max(LEAST_AREA)).min(by_textures) as usize;
        if report.limits.storage_buffers < STORAGE_BUFFERS_WITH_UNIFORMS {
            let Context { heredity, rates, .. } = Context::default();
            most = most.min(UNIFORM_BYTES / size_of_val(&heredity).max(size_of_val(&rates)));
        }
        1 << most.max(1).ilog2()
    }

    /// `size` is that of its largest world.
    pub async fn new(gpu: &Gpu, size: Size, members: usize) -> Result<Self> {
        let places = members.next_power_of_two();
        let window = places.next_multiple_of(4);
        let usage = Usage::UNIFORM | Usage::COPY_DST;
        let lists = gpu.buffer_for("the members", places * ALIGNMENT + window, usage).await?;
        let shared = Arc::new(Shared {
            gpu: gpu.clone(),
            mailboxes: (0..places).map(|_| Mutex::default()).collect(),
            pools: Mutex::default(),
            values: Mutex::default(),
            kernels: Mutex::default(),
            lists: [lists.clone(), lists.slice(0..window)?],
            operations: AtomicUsize::new(0),
        });
        let members: Vec<_> = (0..members).map(|nth| Member::new(&shared, nth)).collect();
        Ok(Self { rounds: Rounds::new(shared, size, members.len()).await?, members })
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Runs `task` on each item with the member of the same index, and gives the results in order.
    ///
    /// The tasks have threads of their own. In rayon's pool, one could start on top of another that
    /// holds what it needs.
    pub fn run<I: Send, T: Send>(
        &mut self,
        items: Vec<I>,
        threads: usize,
        task: &(impl AsyncFn(I, &Member) -> T + Sync),
    ) -> Vec<T> {
        let (share, mut items) = (items.len().div_ceil(threads).max(1), items.into_iter());
        thread::scope(|scope| {
            let mut workers = Vec::new();
            for members in self.members.chunks(share) {
                let items: Vec<_> = items.by_ref().take(share).collect();
                let ((start, started), (stop, stopped)) = (mpsc::channel(), mpsc::channel());
                let worker = scope.spawn(move || {
                    let begin = |(item, member)| Task::Running(Box::pin(task(item, member)));
                    let mut tasks: Vec<_> = items.into_iter().zip(members).map(begin).collect();
                    for () in started {
                        tasks
                            .iter_mut()
                            .zip(members)
                            .for_each(|(task, member)| task.advance(member));
                        let _ = stop.send(());
                    }
                    let output =
                        |task| if let Task::Done(output) = task { Some(output) } else { None };
                    tasks.into_iter().filter_map(output).collect::<Vec<_>>()
                });
                workers.push((start, stopped, worker));
            }
            // A channel fails only if its worker has panicked, which joining passes on.
            let advance_all = || {
                workers.iter().all(|(start, ..)| start.send(()).is_ok())
                    && workers.iter().all(|(_, stopped, _)| stopped.recv().is_ok())
            };
            while advance_all() && pollster::block_on(self.rounds.serve()) {}
            let workers: Vec<_> = workers.into_iter().map(|(.., worker)| worker).collect();
            let outputs = workers.into_iter().map(|worker| worker.join());
            outputs
                .flat_map(|outputs| {
                    outputs.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        })
    }
}
