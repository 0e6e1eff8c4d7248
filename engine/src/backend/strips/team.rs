//! Giving orders to all the strips of a world, in this process and in others.

use std::sync::Arc;

use super::halo::Parcel;
use super::request::{Answer, Order, Reply, Request};
use super::section::Section;
use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::common::error::Result;
use crate::model::world::World;

/// The other ranks that hold strips of one world.
pub trait Peers: Send + Sync {
    fn send(&self, rank: usize, order: Order);
    fn receive(&self, rank: usize) -> Result<Answer>;
    /// Sends a parcel up and one down, each to a rank, and gives those that came back from there.
    fn swap(&self, parcels: [Option<(usize, Parcel)>; 2]) -> [Option<Parcel>; 2];
    /// Notes that this rank has dropped out of an exchange, so that the others will never answer.
    fn abandon(&self);
}

/// It lives on rank 0.
pub struct Team {
    pub section: Section,
    peers: Option<Arc<dyn Peers>>,
    /// The rank of each strip.
    ranks: Vec<usize>,
    /// The length of the longest species table.
    pub slots: usize,
    /// By rank.
    collections_due: Vec<bool>,
}

impl Team {
    pub async fn new(world: World, plan: &Plan, backend: &Backend) -> Result<Self> {
        let peers = match backend {
            #[cfg(feature = "ranks")]
            Backend::Ranks(ranks) => Some(ranks.open(world, plan)?),
            _ => None,
        };
        let section = Section::new((world, plan), 0, backend, peers.clone()).await?;
        let ranks: Vec<_> = plan.shares.iter().map(|share| share.rank).collect();
        let collections_due = vec![false; ranks.last().map_or(0, |last| last + 1)];
        let mut team = Self { section, peers, ranks, slots: 0, collections_due };
        team.order_all(&|| Order::Ask(Vec::new())).await.map(|()| team)
    }

    pub fn collection_due(&self) -> bool {
        self.collections_due.contains(&true)
    }

    /// Each request has the number of its strip, and they must be in that order. So are the replies.
    pub async fn ask(&mut self, requests: Vec<(usize, Request)>) -> Result<Vec<Reply>> {
        let mut by_rank: Vec<_> = self.collections_due.iter().map(|_| Vec::new()).collect();
        for request in requests {
            by_rank[self.ranks[request.0]].push(request);
        }
        let order = |requests: Vec<_>| (!requests.is_empty()).then_some(Order::Ask(requests));
        self.carry_out(by_rank.into_iter().map(order).collect()).await
    }

    pub async fn order_all(&mut self, order: &(dyn Fn() -> Order + Sync)) -> Result<()> {
        let orders = self.collections_due.iter().map(|_| Some(order())).collect();
        self.carry_out(orders).await.map(drop)
    }

    /// Takes an order, or none, for each rank.
    async fn carry_out(&mut self, mut orders: Vec<Option<Order>>) -> Result<Vec<Reply>> {
        let (own, mut busy, mut answers) = (orders[0].take(), Vec::new(), Vec::new());
        for (rank, order) in orders.into_iter().enumerate() {
            if let (Some(order), Some(peers)) = (order, &self.peers) {
                peers.send(rank, order);
                busy.push((rank, peers));
            }
        }
        if let Some(order) = own {
            answers.push((0, Box::pin(self.section.carry_out(order)).await));
        }
        // Every answer is taken, even after an error, or the next order would get it.
        answers.extend(busy.into_iter().map(|(rank, peers)| (rank, peers.receive(rank))));
        let mut replies = Vec::new();
        for (rank, answer) in answers {
            let answer = answer?;
            self.slots = self.slots.max(answer.slots);
            self.collections_due[rank] = answer.collection_due;
            replies.extend(answer.replies);
        }
        Ok(replies)
    }
}
