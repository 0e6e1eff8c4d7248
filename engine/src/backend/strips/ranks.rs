//! Strips in several processes, called ranks. Rank 0 runs the simulation, and the others serve it.
//!
//! The engine only says what goes to whom. A [`Transport`] carries it.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use serde::{Deserialize, Serialize};

use super::halo::Parcel;
use super::request::{Answer, Order};
use super::section::Section;
use super::team::Peers;
use crate::backend::Backend;
use crate::backend::capacity::Processor;
use crate::backend::plan::Plan;
use crate::common::error::{Error, Result};
use crate::common::wire::{decode, encode};
use crate::model::world::World;

/// Carries messages between ranks, in order. Each call blocks until it is done.
pub trait Transport: Send + Sync {
    /// The number of this rank.
    fn rank(&self) -> usize;
    /// How many ranks there are.
    fn ranks(&self) -> usize;
    /// How many of them share this machine's memory.
    fn ranks_here(&self) -> usize;
    /// Sends a message that [`Self::receive`] takes.
    fn send(&self, rank: usize, message: &[u8]);
    /// The next message from a rank.
    fn receive(&self, rank: usize) -> Vec<u8>;
    /// Sends up to two messages at once, and gives those that the same ranks swapped for them. The first
    /// here is the second there, and both may be for one rank.
    fn swap(&self, messages: [Option<(usize, Vec<u8>)>; 2]) -> [Option<Vec<u8>>; 2];
}

/// From rank 0. Worlds have numbers, since there can be several at once.
#[derive(Serialize, Deserialize)]
enum Message {
    Open(u64, Box<(World, Plan)>),
    Order(u64, Order),
    Close(u64),
    Stop,
}

struct Shared {
    transport: Arc<dyn Transport>,
    /// The devices of rank 0, and those of all ranks.
    own: Backend,
    processors: Vec<Processor>,
    worlds: AtomicU64,
    /// Set once this rank has dropped out of an exchange.
    is_abandoned: AtomicBool,
}

/// All the ranks of a job, as one [`Backend`].
#[derive(Clone)]
pub struct Ranks(Arc<Shared>);

/// One world's use of the ranks.
struct WorldLink {
    ranks: Ranks,
    number: u64,
    /// The ranks that this one has to tell when the world is closed.
    opened: Vec<usize>,
}

impl Ranks {
    /// Every rank calls this, with its own devices. Then rank 0 uses the result as a backend, and the
    /// others [serve](Self::serve).
    pub fn join(transport: Arc<dyn Transport>, own: Backend) -> Self {
        let (rank, mut processors) = (transport.rank(), own.processors());
        for processor in &mut processors {
            processor.rank = rank;
            processor.memory /=
                if processor.has_own_memory { 1 } else { transport.ranks_here() as u64 };
        }
        match rank {
            0 => processors.extend(
                (1..transport.ranks())
                    .flat_map(|rank| decode::<Vec<Processor>>(&transport.receive(rank))),
            ),
            _ => transport.send(0, &encode(&processors)),
        }
        let (worlds, is_abandoned) = Default::default();
        Self(Arc::new(Shared { transport, own, processors, worlds, is_abandoned }))
    }

    /// Holds strips for rank 0 until it [stops](Self::stop). After an error the other ranks are waiting
    /// for this one, so the job must be ended.
    pub async fn serve(&self) -> Result<()> {
        let (Shared { transport, own, .. }, mut worlds) = (&*self.0, HashMap::new());
        loop {
            let answer = match decode(&transport.receive(0)) {
                Message::Stop => return Ok(()),
                Message::Close(number) => {
                    worlds.remove(&number);
                    continue;
                }
                Message::Open(number, opening) => {
                    let link =
                        Arc::new(WorldLink { ranks: self.clone(), number, opened: Vec::new() });
                    let section =
                        Section::new((opening.0, &opening.1), transport.rank(), own, Some(link));
                    section.await.map(|section| {
                        worlds.insert(number, section);
                        Answer::default()
                    })
                }
                Message::Order(number, order) => {
                    worlds.get_mut(&number).expect("it is open").carry_out(order).await
                }
            };
            match answer {
                Err(error) if self.0.is_abandoned.load(Relaxed) => return Err(error),
                answer => transport.send(0, &encode(&answer.map_err(|error| error.to_string()))),
            }
        }
    }

    /// Lets the other ranks end, once every world has been dropped. It gives `false` if they are stuck
    /// in an exchange, and the job must be ended for them.
    #[must_use]
    pub fn stop(&self) -> bool {
        (1..self.0.transport.ranks()).for_each(|rank| self.send(rank, &Message::Stop));
        !self.0.is_abandoned.load(Relaxed)
    }

    pub(crate) fn own(&self) -> &Backend {
        &self.0.own
    }

    pub(crate) fn processors(&self) -> Vec<Processor> {
        self.0.processors.clone()
    }

    fn send(&self, rank: usize, message: &Message) {
        if !self.0.is_abandoned.load(Relaxed) {
            self.0.transport.send(rank, &encode(message));
        }
    }

    /// Has the other ranks set their strips up.
    pub(super) fn open(&self, world: World, plan: &Plan) -> Result<Arc<dyn Peers>> {
        let opened = (1..=plan.shares.last().map_or(0, |share| share.rank)).collect();
        let link =
            WorldLink { ranks: self.clone(), number: self.0.worlds.fetch_add(1, Relaxed), opened };
        let message = Message::Open(link.number, Box::new((world, plan.clone())));
        link.opened.iter().for_each(|&rank| self.send(rank, &message));
        let answers: Vec<_> = link.opened.iter().map(|&rank| link.receive(rank)).collect();
        answers.into_iter().try_for_each(|answer| answer.map(drop))?;
        Ok(Arc::new(link))
    }
}

impl Peers for WorldLink {
    fn send(&self, rank: usize, order: Order) {
        self.ranks.send(rank, &Message::Order(self.number, order));
    }

    fn receive(&self, rank: usize) -> Result<Answer> {
        let answer: Result<Answer, String> = match self.ranks.0.is_abandoned.load(Relaxed) {
            true => Err("it is waiting for rank 0, which has failed".to_owned()),
            false => decode(&self.ranks.0.transport.receive(rank)),
        };
        answer.map_err(|cause| Error::Rank { rank, cause })
    }

    fn swap(&self, parcels: [Option<(usize, Parcel)>; 2]) -> [Option<Parcel>; 2] {
        let messages = parcels.map(|parcel| parcel.map(|(rank, parcel)| (rank, encode(&parcel))));
        self.ranks.0.transport.swap(messages).map(|message| message.map(|bytes| decode(&bytes)))
    }

    fn abandon(&self) {
        self.ranks.0.is_abandoned.store(true, Relaxed);
    }
}

impl Drop for WorldLink {
    fn drop(&mut self) {
        self.opened.iter().for_each(|&rank| self.ranks.send(rank, &Message::Close(self.number)));
    }
}

/// Such as `4 ranks, with 2 GPUs and 16 CPU threads`.
impl fmt::Display for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (gpus, cpus): (Vec<&Processor>, Vec<_>) =
            self.0.processors.iter().partition(|own| own.is_gpu);
        let counts =
            [(gpus.len() as u64, "GPU"), (cpus.iter().map(|cpu| cpu.speed).sum(), "CPU thread")];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        let counts: Vec<_> = counts
            .map(|(count, what)| format!("{count} {what}{}", if count > 1 { "s" } else { "" }))
            .collect();
        write!(f, "{} ranks, with {}", self.0.transport.ranks(), counts.join(" and "))
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
