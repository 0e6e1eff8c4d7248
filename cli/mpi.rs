//! Running as one rank of an MPI job. Rank 0 carries the command out, and the others hold strips for it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use gigaplate_engine::{Backend, Ranks, Transport};
use mpi::Threading;
use mpi::environment::{Universe, processor_name};
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::backend::BackendFlags;
use crate::{failure, signals};

/// A launcher that speaks MPI sets one of these: Open MPI's own, one with PMIx, or one with PMI.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"];
/// MPI counts in 31 bits, so a message goes in parts. A part that is not full ends it.
const PART_BYTES: usize = 1 << 30;
/// Messages have tag 0. Those of a swap have these, for the first and the second that a rank sends.
const SWAP_TAGS: [mpi::Tag; 2] = [1, 2];

const SPIN_TIME: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_micros(250);

struct Mpi {
    ranks_here: usize,
}

fn world() -> SimpleCommunicator {
    SimpleCommunicator::world()
}

fn parts(message: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (full, rest) = message.split_at(message.len() / PART_BYTES * PART_BYTES);
    full.chunks(PART_BYTES).chain([rest])
}

/// Polls until there is a result. MPI's own waits never sleep, and so would slow a busy rank or thread
/// that shares a core with this one.
fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match (poll(), start.elapsed()) {
            (Some(result), _) => return result,
            (None, waited) if waited > SPIN_TIME => {
                std::thread::sleep((waited / 32).min(LONGEST_SLEEP))
            }
            (None, _) => {}
        }
    }
}

fn receive(rank: usize, tag: mpi::Tag) -> Vec<u8> {
    let probe = || world().process_at_rank(rank as i32).immediate_matched_probe_with_tag(tag);
    let next = || wait_for(probe).matched_receive_vec::<u8>().0;
    let (mut message, mut parts) = (next(), 1);
    while message.len() == parts * PART_BYTES {
        message.extend(next());
        parts += 1;
    }
    message
}

impl Transport for Mpi {
    fn rank(&self) -> usize {
        world().rank() as usize
    }

    fn ranks(&self) -> usize {
        world().size() as usize
    }

    fn ranks_here(&self) -> usize {
        self.ranks_here
    }

    fn send(&self, rank: usize, message: &[u8]) {
        parts(message).for_each(|part| world().process_at_rank(rank as i32).send_with_tag(part, 0));
    }

    fn receive(&self, rank: usize) -> Vec<u8> {
        receive(rank, 0)
    }

    fn swap(&self, messages: [Option<(usize, Vec<u8>)>; 2]) -> [Option<Vec<u8>>; 2] {
        mpi::request::scope(|scope| {
            let (world, mut sending) = (world(), Vec::new());
            for (message, tag) in messages.iter().zip(SWAP_TAGS) {
                let Some((rank, message)) = message else { continue };
                let peer = world.process_at_rank(*rank as i32);
                sending.extend(
                    parts(message).map(|part| peer.immediate_send_with_tag(scope, part, tag)),
                );
            }
            let answer = |nth: usize| Some(receive(messages[nth].as_ref()?.0, SWAP_TAGS[1 - nth]));
            let received = [answer(0), answer(1)];
            wait_for(|| {
                sending = std::mem::take(&mut sending)
                    .into_iter()
                    .filter_map(|own| own.test().err())
                    .collect();
                sending.is_empty().then_some(())
            });
            received
        })
    }
}

/// Of the ranks on this machine that give the same `resource`: how many come before this one, and how
/// many there are. Every rank must call it.
fn sharing(resource: &str) -> [usize; 2] {
    let own =
        BuildHasherDefault::<DefaultHasher>::new().hash_one((processor_name().ok(), resource));
    let mut all = vec![0_u64; world().size() as usize];
    world().all_gather_into(&own, &mut all[..]);
    [&all[..world().rank() as usize], &all]
        .map(|keys| keys.iter().filter(|&&key| key == own).count())
}

/// Ranks that may run on the same cores divide them, unless the user has chosen a number of threads.
fn share_cores() -> anyhow::Result<()> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let allowed = status.lines().find(|line| line.starts_with("Cpus_allowed:"));
    let [_, ranks] = sharing(allowed.unwrap_or_default());
    if std::env::var_os("RAYON_NUM_THREADS").is_none() {
        let threads = (std::thread::available_parallelism()?.get() / ranks).max(1);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    Ok(())
}

/// This process's part in a job.
pub struct Job {
    ranks: Ranks,
    /// Dropping it ends MPI.
    _universe: Universe,
}

/// Reports an error, and ends every rank.
fn abort(error: &anyhow::Error) -> ! {
    world().abort(failure::report(error).into())
}

impl Job {
    /// Joins the job, if an MPI launcher started this process and others.
    pub async fn join(flags: &BackendFlags) -> anyhow::Result<Option<Self>> {
        if LAUNCHER_VARIABLES.iter().all(|name| std::env::var_os(name).is_none()) {
            return Ok(None);
        }
        let (universe, threading) =
            mpi::initialize_with_threading(Threading::Serialized).context("MPI does not start")?;
        if world().size() == 1 {
            return Ok(None);
        }
        let join = async {
            ensure!(threading >= Threading::Serialized, "this MPI library does not allow threads");
            share_cores()?;
            let own = flags.open_in_turn(async |adapters| {
                sharing(&adapters.iter().map(|adapter| adapter.label()).collect::<String>())[0]
            });
            let own = own.await?;
            Ok(Ranks::join(Arc::new(Mpi { ranks_here: sharing("")[1] }), own))
        };
        let ranks = join.await.unwrap_or_else(|error| abort(&error.context(rank_name())));
        Ok(Some(Self { ranks, _universe: universe }))
    }

    /// On rank 0 it runs the command, with all the ranks as its backend.
    pub async fn run(
        self,
        command: impl AsyncFnOnce(Backend) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if world().rank() != 0 {
            // A signal goes to every rank, and rank 0 needs the others to save the world.
            let serve = async {
                signals::watch()?;
                anyhow::Ok(self.ranks.serve().await?)
            };
            serve.await.unwrap_or_else(|error| abort(&error.context(rank_name())));
            return Ok(());
        }
        match (command(Backend::Ranks(self.ranks.clone())).await, self.ranks.stop()) {
            (Err(error), false) => abort(&error),
            (outcome, _) => outcome,
        }
    }
}

fn rank_name() -> String {
    format!("rank {}", world().rank())
}
