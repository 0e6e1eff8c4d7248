//! Running many worlds at once, on either backend.

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Backend;
use super::gpu::ensemble::group::Group;
use crate::common::error::{Error, Result};
use crate::common::size::Size;

/// Up to this many positions, CPU threads do better with a world each than with a share of one.
const SMALL_WORLD: u64 = 1 << 19;
const MANY_MEMBERS: usize = 512;

/// Places for worlds that run at once. On a GPU they share buffers and dispatches, and on the CPU they
/// share the threads. Each has the history that it would have alone.
#[doc(hidden)]
pub struct Ensemble {
    backend: Backend,
    /// Without groups, each world that runs has a share of the threads. With no pools it has them all.
    pools: Vec<ThreadPool>,
    groups: Vec<Group>,
}

fn join_all<T>(threads: Vec<thread::ScopedJoinHandle<'_, Vec<T>>>) -> Vec<T> {
    let outputs = threads.into_iter().map(thread::ScopedJoinHandle::join);
    outputs
        .flat_map(|outputs| outputs.unwrap_or_else(|cause| panic::resume_unwind(cause)))
        .collect()
}

impl Ensemble {
    /// How many worlds of this size keep a backend busy.
    pub fn enough_worlds(backend: &Backend, size: Size) -> usize {
        match backend.gpu().map(|gpu| Group::most_members(gpu, size)) {
            None if size.area() <= SMALL_WORLD && matches!(backend, Backend::Cpu) => {
                rayon::current_num_threads()
            }
            None | Some(1) => 1,
            // The device works for one group while the host does for another. With many members, the
            // host has more to do than the device.
            Some(members) => members * if members > MANY_MEMBERS { 4 } else { 2 },
        }
    }

    /// Places for this many worlds, of up to this size.
    pub async fn new(backend: &Backend, size: Size, worlds: usize) -> Result<Self> {
        let (mut groups, mut pools) = (Vec::new(), Vec::new());
        match (backend.gpu(), Self::enough_worlds(backend, size).min(worlds)) {
            (_, ..2) => {}
            (Some(gpu), _) => {
                let count = worlds.div_ceil(Group::most_members(gpu, size));
                for nth in 0..count {
                    groups.push(Group::new(gpu, size, (worlds + nth) / count).await?);
                }
            }
            (None, count) => {
                for _ in 0..count {
                    let threads = rayon::current_num_threads() / count;
                    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
                    pools.push(pool.map_err(|cause| Error::Thread(cause.to_string()))?);
                }
            }
        }
        Ok(Self { backend: backend.clone(), pools, groups })
    }

    /// Runs `task` on each item, with the backend of the place that has the same index, and gives the
    /// results in order. It blocks until all are done.
    ///
    /// A place holds one world at a time, and only a task in that place may use the world.
    pub fn run<I: Send, T: Send>(
        &mut self,
        items: Vec<I>,
        task: impl AsyncFn(I, &Backend) -> T + Sync,
    ) -> Vec<T> {
        if self.groups.is_empty() {
            return self.run_apart(items, &task);
        }
        let threads = rayon::current_num_threads();
        // Groups often wait, so together they may have more threads than there are cores.
        let threads = threads.min((3 * threads).div_ceil(2 * self.groups.len()));
        let (mut items, task) = (items.into_iter(), &task);
        thread::scope(|scope| {
            let running = self.groups.iter_mut().map(|group| {
                let items = items.by_ref().take(group.len()).collect();
                scope.spawn(move || {
                    group.run(items, threads, &async |item, member| {
                        task(item, &Backend::Member(member.clone())).await
                    })
                })
            });
            join_all(running.collect())
        })
    }

    fn run_apart<I: Send, T: Send>(
        &self,
        items: Vec<I>,
        task: &(impl AsyncFn(I, &Backend) -> T + Sync),
    ) -> Vec<T> {
        let (items, backend) = (Mutex::new(items.into_iter().enumerate()), &self.backend);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let run = |(nth, item)| (nth, pollster::block_on(Box::pin(task(item, backend))));
            std::iter::from_fn(next).map(run).collect::<Vec<_>>()
        };
        let mut outputs = match &self.pools[..] {
            [] => work(),
            pools => thread::scope(|scope| {
                join_all(pools.iter().map(|pool| scope.spawn(|| pool.install(work))).collect())
            }),
        };
        outputs.sort_by_key(|&(nth, _)| nth);
        outputs.into_iter().map(|(_, output)| output).collect()
    }
}
