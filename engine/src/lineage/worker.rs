//! Updating the lineage in the background, so that ticks need not wait for it.
//!
//! A full world gains hundreds of thousands of species between censuses, and adding them takes
//! about as long as the ticks did. So natively a large collection gets a thread of its own.

use futures_channel::oneshot;

use super::{Collection, LineageTracker};
use crate::model::layout::NewSpecies;
use crate::scenario::Scenario;

/// With fewer new species than this, a thread is not worth starting.
const MIN_SPECIES_FOR_THREAD: usize = if cfg!(target_arch = "wasm32") { usize::MAX } else { 2000 };
const PANICKED: &str = "the lineage thread panicked";

pub(crate) struct LineageWorker {
    tracker: LineageTracker,
    /// Set while a thread is updating the tracker. Meanwhile the field above is a placeholder.
    in_progress: Option<oneshot::Receiver<LineageTracker>>,
}

impl LineageWorker {
    pub fn new(tracker: LineageTracker) -> Self {
        Self { tracker, in_progress: None }
    }

    /// Whether [`Self::tracker`] would return without waiting.
    pub fn is_idle(&mut self) -> bool {
        if let Some(Ok(Some(updated))) = self.in_progress.as_mut().map(oneshot::Receiver::try_recv)
        {
            (self.tracker, self.in_progress) = (updated, None);
        }
        self.in_progress.is_none()
    }

    /// Waits until every submitted collection has been taken in.
    pub async fn tracker(&mut self) -> &mut LineageTracker {
        if let Some(in_progress) = &mut self.in_progress {
            self.tracker = in_progress.await.expect(PANICKED);
            self.in_progress = None;
        }
        &mut self.tracker
    }

    /// Starts an update, after waiting for the one before.
    pub async fn submit(
        &mut self,
        scenario: &Scenario,
        collection: Collection,
        new_species: Vec<NewSpecies>,
    ) {
        let tracker = self.tracker().await;
        if new_species.len() < MIN_SPECIES_FOR_THREAD {
            return tracker.update(scenario, &collection, &new_species);
        }
        let scenario = scenario.clone();
        self.queue(move |tracker| tracker.update(&scenario, &collection, &new_species));
    }

    /// Does `work` on a thread, after all that was submitted before, and waits for neither.
    pub fn queue(&mut self, work: impl FnOnce(&mut LineageTracker) + Send + 'static) {
        let (sender, receiver) = oneshot::channel();
        let (earlier, idle) =
            (self.in_progress.replace(receiver), std::mem::take(&mut self.tracker));
        std::thread::spawn(move || {
            let updated = earlier.map(|earlier| pollster::block_on(earlier).expect(PANICKED));
            let mut tracker = updated.unwrap_or(idle);
            work(&mut tracker);
            // The simulation may have been dropped.
            let _ = sender.send(tracker);
        });
    }
}
