//! The strips of one process, which are adjacent. This is where ticks and exchanges take turns.

use std::sync::Arc;

use super::halo::{Edge, Parcel, outer_rows};
use super::request::{Answer, Order, Reply, Request, outputs};
use super::residents::Numbering;
use super::strip::Strip;
use super::team::Peers;
use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::common::error::Result;
use crate::model::rules::Ticks;
use crate::model::world::World;

pub struct Section {
    pub strips: Vec<Strip>,
    /// The number of the first of them.
    first: usize,
    /// The dimensions and the rank of every strip of the world.
    all: Vec<(World, usize)>,
    peers: Option<Arc<dyn Peers>>,
}

/// What a strip sends up and down.
type Parcels = [Option<Parcel>; 2];

impl Section {
    pub async fn new(
        (world, plan): (World, &Plan),
        rank: usize,
        backend: &Backend,
        peers: Option<Arc<dyn Peers>>,
    ) -> Result<Self> {
        let all: Vec<_> = plan.parts(world).zip(plan.shares.iter().map(|own| own.rank)).collect();
        let (first, mut strips) = (all.partition_point(|&(_, own)| own < rank), Vec::new());
        for nth in first..all.partition_point(|&(_, own)| own <= rank) {
            let (device, numbering) =
                (backend.devices()[plan.shares[nth].device], Numbering { strips: all.len() });
            strips.push(Strip::new(all[nth].0, plan.contents, device, (numbering, nth)).await?);
        }
        Ok(Self { strips, first, all, peers })
    }

    pub async fn carry_out(&mut self, order: Order) -> Result<Answer> {
        let mut replies = Vec::new();
        let outcome = match order {
            Order::Ask(requests) => {
                replies = self.ask(requests).await?;
                Ok(())
            }
            Order::Exchange { depth } => self.run_round(None, depth).await,
            Order::Run { ticks, reach } => self.run(&ticks, reach).await,
        };
        outcome.inspect_err(|_| self.peers.iter().for_each(|peers| peers.abandon()))?;
        let steppers = self.strips.iter().map(|strip| &strip.stepper);
        Ok(Answer {
            replies,
            slots: steppers.clone().map(|stepper| stepper.slots()).fold(0, usize::max),
            collection_due: steppers.into_iter().any(|stepper| stepper.collection_due()),
        })
    }

    async fn run(&mut self, ticks: &Ticks, reach: u32) -> Result<()> {
        let most = (self.all[0].0.own_top / reach) as usize;
        for first in (0..ticks.count).step_by(most) {
            let ticks = ticks.part(first..first + most);
            self.run_round(Some(&ticks), reach * ticks.count as u32).await?;
        }
        Ok(())
    }

    /// Runs ticks, and then exchanges as many rows as they have spoilt. The strips beside other ranks
    /// go first, so that a GPU has the rest to do while their rows travel.
    async fn run_round(&mut self, ticks: Option<&Ticks>, depth: u32) -> Result<()> {
        let numbers = self.first..self.first + self.strips.len();
        let ends = [numbers.start, numbers.end - 1];
        let is_alone = self.strips.len() == self.all.len();
        let (outer, inner): (Vec<_>, Vec<_>) =
            numbers.clone().partition(|nth| is_alone || ends.contains(nth));
        let mut sent: Vec<Parcels> = self.all.iter().map(|_| Parcels::default()).collect();
        self.run_in(&outer, ticks).await?;
        self.export(&outer, depth, &mut sent).await?;
        self.run_in(&inner, ticks).await?;
        if let Some(peers) = self.peers.as_ref().filter(|_| !is_alone) {
            let beyond = [0, 1].map(|side| self.neighbour(ends[side], side));
            let leaving = [0, 1]
                .map(|side| Some((self.all[beyond[side]?].1, sent[ends[side]][side].take()?)));
            for (side, parcel) in peers.swap(leaving).into_iter().enumerate() {
                if let Some(nth) = beyond[side] {
                    sent[nth][1 - side] = parcel;
                }
            }
        }
        self.export(&inner, depth, &mut sent).await?;
        let import = |nth: usize| {
            let world = &self.all[nth].0;
            let parcels = (0..2).filter_map(|side| {
                let parcel = sent[self.neighbour(nth, side)?][1 - side].take()?;
                Some((world.index_at([0, outer_rows(world, side, depth).start]), parcel))
            });
            (nth, Request::Import(parcels.collect()))
        };
        let requests = numbers.map(import).collect();
        self.ask(requests).await.map(drop)
    }

    async fn run_in(&mut self, strips: &[usize], ticks: Option<&Ticks>) -> Result<()> {
        let Some(ticks) = ticks else { return Ok(()) };
        let requests = strips.iter().map(|&nth| (nth, Request::Run(ticks.clone()))).collect();
        self.ask(requests).await.map(drop)
    }

    async fn export(&mut self, strips: &[usize], depth: u32, sent: &mut [Parcels]) -> Result<()> {
        let edge = |nth: usize, side: usize| {
            let receiver = self.neighbour(nth, side)?;
            let world = &self.all[receiver].0;
            let rows = outer_rows(world, 1 - side, depth);
            let first = self.all[nth].0.local_row(world.whole_row(rows.start));
            let gpu = |nth: usize| self.strips.get(nth.wrapping_sub(self.first))?.gpu();
            let is_on_same_gpu = gpu(nth).is_some() && gpu(nth) == gpu(receiver);
            Some(Edge { rows: first..first + rows.len() as u32, is_on_same_gpu })
        };
        let request = |&nth: &usize| (nth, Request::Export([edge(nth, 0), edge(nth, 1)]));
        let requests = strips.iter().map(request).collect();
        for (&nth, parcels) in strips.iter().zip(outputs!(self.ask(requests).await?, Parcels)) {
            sent[nth] = *parcels;
        }
        Ok(())
    }

    /// The strip above (side 0) or below (side 1), unless a walled edge is there.
    fn neighbour(&self, nth: usize, side: usize) -> Option<usize> {
        let (count, is_walled) = (self.all.len(), self.all[nth].0.walled != 0);
        let is_at_edge = nth == [0, count - 1][side];
        (!(is_walled && is_at_edge)).then_some((nth + [count - 1, 1][side]) % count)
    }

    async fn ask(&mut self, requests: Vec<(usize, Request)>) -> Result<Vec<Reply>> {
        let (mut requests, mut work) = (requests.into_iter().peekable(), Vec::new());
        for (nth, strip) in (self.first..).zip(&mut self.strips) {
            work.extend(requests.next_if(|own| own.0 == nth).map(|(_, request)| (strip, request)));
        }
        #[cfg(not(target_arch = "wasm32"))]
        if work.len() > 1 && work.iter().any(|(strip, _)| strip.gpu().is_some()) {
            return serve_on_threads(work);
        }
        let mut replies = Vec::new();
        for (strip, request) in work {
            replies.push(Box::pin(strip.serve(request)).await?);
        }
        Ok(replies)
    }
}

/// So that one strip's host work is done while a GPU runs another's.
#[cfg(not(target_arch = "wasm32"))]
fn serve_on_threads(work: Vec<(&mut Strip, Request)>) -> Result<Vec<Reply>> {
    use std::{panic, thread};

    use crate::common::error::Error;

    thread::scope(|scope| {
        let mut threads = Vec::new();
        for (strip, request) in work {
            let serve = move || pollster::block_on(Box::pin(strip.serve(request)));
            let thread = thread::Builder::new().spawn_scoped(scope, serve);
            threads.push(thread.map_err(|cause| Error::Thread(cause.to_string()))?);
        }
        let outcomes = threads.into_iter().map(thread::ScopedJoinHandle::join);
        outcomes
            .map(|outcome| outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}
