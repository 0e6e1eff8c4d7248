//! Keeping the lineage in the background, so that ticks need not wait for it.
//!
//! A full world gains hundreds of thousands of species between censuses, and adding them takes
//! about as long as the ticks did. So natively a large collection gets a thread of its own. A page
//! has no threads, and gives the whole lineage to a [`Helper`].

use futures_channel::oneshot::{self, Receiver};

#[cfg(feature = "wire")]
use super::helper::{Connection, Helper};
use super::jobs::{Job, Update};
use super::{Collection, LineageTracker};
use crate::model::layout::NewSpecies;
use crate::scenario::Scenario;

/// With fewer new species than this, a thread is not worth starting.
const MIN_SPECIES_FOR_THREAD: usize = if cfg!(target_arch = "wasm32") { usize::MAX } else { 2000 };
const STOPPED: &str = "the lineage's thread has stopped";

pub(crate) struct LineageWorker {
    place: Place,
    /// The tick of the last collection that was submitted.
    pub collected_at: u64,
}

/// Where the tracker is.
enum Place {
    Here(Box<LineageTracker>),
    /// It comes back when the thread's job is done.
    Thread(Receiver<Box<LineageTracker>>),
    /// With the end of its last job, until that has been seen.
    #[cfg(feature = "wire")]
    Helper(Box<Connection>, Option<Receiver<()>>),
}

impl LineageWorker {
    pub fn new(tracker: LineageTracker) -> Self {
        Self { collected_at: tracker.collected_at, place: Place::Here(tracker.into()) }
    }

    /// Hands the tracker over for good.
    #[cfg(feature = "wire")]
    pub async fn move_to(&mut self, helper: Helper, scenario: &Scenario) {
        let new = self.ask(scenario, super::jobs::CopyTracker {}).await;
        self.place = Place::Helper(Connection::new(helper).into(), None);
        self.ask(scenario, super::jobs::ReplaceTracker { new }).await;
    }

    /// Whether every job is done.
    pub fn is_idle(&mut self) -> bool {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        std::pin::pin!(self.wait()).poll(&mut context).is_ready()
    }

    /// Waits until every job is done.
    pub async fn wait(&mut self) {
        match &mut self.place {
            Place::Here(_) => {}
            Place::Thread(tracker) => self.place = Place::Here(tracker.await.expect(STOPPED)),
            #[cfg(feature = "wire")]
            Place::Helper(_, last) => {
                if let Some(end) = last {
                    end.await.expect(STOPPED);
                }
                *last = None;
            }
        }
    }

    /// The output of a job, which is done after all the earlier ones.
    pub async fn ask<J: Job>(&mut self, scenario: &Scenario, job: J) -> J::Output {
        self.wait().await;
        match &mut self.place {
            Place::Here(tracker) => job.run(tracker, scenario),
            Place::Thread(_) => unreachable!("it has been waited for"),
            #[cfg(feature = "wire")]
            Place::Helper(connection, _) => {
                let (sender, output) = oneshot::channel();
                drop(connection.send(scenario, job, |output| drop(sender.send(output))));
                output.await.expect(STOPPED)
            }
        }
    }

    /// Starts an update, after waiting for the one before.
    pub async fn submit(
        &mut self,
        scenario: &Scenario,
        collection: Collection,
        new_species: Vec<NewSpecies>,
    ) {
        self.wait().await;
        match &mut self.place {
            Place::Here(tracker) if new_species.len() < MIN_SPECIES_FOR_THREAD => {
                tracker.update(scenario, &collection, &new_species);
                self.collected_at = collection.tick;
            }
            _ => self.queue_update(scenario, collection, new_species),
        }
    }

    /// Starts an update in the background, and waits for nothing.
    pub fn queue_update(
        &mut self,
        scenario: &Scenario,
        collection: Collection,
        new_species: Vec<NewSpecies>,
    ) {
        self.collected_at = collection.tick;
        self.start(scenario, Update { collection, new_species }, drop);
    }

    /// Starts a job in the background. It is done whether or not its output is waited for.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn queue<J: Job>(
        &mut self,
        scenario: &Scenario,
        job: J,
    ) -> impl Future<Output = J::Output> + use<J> {
        let (sender, output) = oneshot::channel();
        self.start(scenario, job, |output| drop(sender.send(output)));
        async { output.await.expect(STOPPED) }
    }

    fn start<J: Job>(
        &mut self,
        scenario: &Scenario,
        job: J,
        finish: impl FnOnce(J::Output) + Send + 'static,
    ) {
        #[cfg(feature = "wire")]
        if let Place::Helper(connection, last) = &mut self.place {
            *last = Some(connection.send(scenario, job, finish));
            return;
        }
        let ((sender, receiver), scenario) = (oneshot::channel(), scenario.clone());
        let mut earlier = Self { place: Place::Thread(receiver), ..*self };
        std::mem::swap(self, &mut earlier);
        std::thread::spawn(move || {
            finish(pollster::block_on(earlier.ask(&scenario, job)));
            if let Place::Here(tracker) = earlier.place {
                // The simulation may have been dropped.
                let _ = sender.send(tracker);
            }
        });
    }
}
