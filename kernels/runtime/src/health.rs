//! Tracking device loss. Every wait for the device is registered here, so that a loss wakes them
//! all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_channel::oneshot;

use crate::error::{Error, Result};
use crate::lock::lock;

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

    pub fn mark_lost(&self, reason: &str) {
        let mut state = lock(&self.0);
        let error = state.lost.get_or_insert(Error::DeviceLost(reason.to_owned())).clone();
        for (_, sender) in state.waiting.drain() {
            // The receiver may have been dropped.
            let _ = sender.send(Err(error.clone()));
        }
    }

    /// A one-shot channel for work on the device. The `Pending` resolves when the `Signal` fires or
    /// is dropped, or when the device is lost.
    pub fn channel(self: &Arc<Self>) -> (Signal, Pending) {
        let (sender, receiver) = oneshot::channel();
        let mut state = lock(&self.0);
        let id = state.next_id;
        state.next_id += 1;
        state.waiting.insert(id, sender);
        (Signal { health: Arc::clone(self), id }, Pending(receiver))
    }
}

/// The sending end of [`Health::channel`].
pub(crate) struct Signal {
    health: Arc<Health>,
    id: u64,
}

impl Signal {
    pub fn done(self) {
        self.send(Ok(()));
    }

    /// Marks the device as lost. An adopted device keeps its owner's loss callback, so a failed
    /// read is how its loss is noticed.
    pub fn lost(self, reason: &str) {
        self.health.mark_lost(reason);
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

/// The receiving end of [`Health::channel`].
pub(crate) struct Pending(oneshot::Receiver<Result<()>>);

impl Pending {
    pub async fn wait(self) -> Result<()> {
        self.0.await.unwrap_or(Err(Error::NotSubmitted))
    }
}
