//! Whether the device lives. Everything that waits for it waits here, so a loss wakes all of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_channel::oneshot;

use crate::lock::lock;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    lost: Option<Error>,
    waiting: HashMap<u64, oneshot::Sender<Result<()>>>,
    next_id: u64,
}

impl Health {
    pub fn check(&self) -> Result<()> {
        lock(&self.0).lost.clone().map_or(Ok(()), Err)
    }

    pub fn lose(&self, reason: &str) {
        let mut state = lock(&self.0);
        let error = state.lost.get_or_insert(Error::DeviceLost(reason.to_owned())).clone();
        for (_, sender) in state.waiting.drain() {
            // Nobody may be listening any more.
            let _ = sender.send(Err(error.clone()));
        }
    }

    /// The two ends of something that the device will finish.
    pub fn expect(self: &Arc<Self>) -> (Signal, Pending) {
        let (sender, receiver) = oneshot::channel();
        let mut state = lock(&self.0);
        let id = state.next_id;
        state.next_id += 1;
        state.waiting.insert(id, sender);
        (Signal { health: Arc::clone(self), id }, Pending(receiver))
    }
}

pub(crate) struct Signal {
    health: Arc<Health>,
    id: u64,
}

impl Signal {
    pub fn done(self) {
        self.send(Ok(()));
    }

    /// An adopted device has no loss callback of ours, so a failed read is how we learn of it.
    pub fn lost(self, reason: &str) {
        self.health.lose(reason);
    }

    fn send(&self, outcome: Result<()>) {
        let mut state = lock(&self.health.0);
        if let Some(sender) = state.waiting.remove(&self.id) {
            let _ = sender.send(state.lost.clone().map_or(outcome, Err));
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        self.send(Err(Error::NotSubmitted));
    }
}

pub(crate) struct Pending(oneshot::Receiver<Result<()>>);

impl Pending {
    pub async fn wait(self) -> Result<()> {
        self.0.await.unwrap_or(Err(Error::NotSubmitted))
    }
}
