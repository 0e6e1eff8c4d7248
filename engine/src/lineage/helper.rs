//! Keeping the lineage in a page's worker, which shares no memory with the world's thread.

use std::sync::Arc;

use futures_channel::oneshot;

use super::LineageTracker;
use super::jobs::Job;
use crate::common::wire::{decode, encode};
use crate::scenario::Scenario;

/// Takes the answer to a [`Call`].
pub type Reply = Box<dyn FnOnce(Vec<u8>) + Send>;

/// A job on its way to a [`HelperState`](crate::viewing::HelperState).
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Call {
    pub(crate) job: String,
    #[serde(with = "crate::common::wire::array")]
    pub(crate) bytes: Vec<u8>,
    /// Only if it has changed since the last call.
    pub(crate) scenario: Option<Scenario>,
}

/// Where a world keeps its lineage and packs its snapshots. It serves one world at a time.
#[derive(Clone)]
pub struct Helper(Arc<dyn Fn(Call, Reply) + Send + Sync>);

impl Helper {
    /// `send` must have the calls answered in their order.
    pub fn new(send: impl Fn(Call, Reply) + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }
}

/// A world's side of its helper.
pub(super) struct Connection {
    helper: Helper,
    /// The one that the helper has.
    scenario: Option<Scenario>,
}

impl Connection {
    pub fn new(helper: Helper) -> Self {
        Self { helper, scenario: None }
    }

    /// Gives the job's output to `finish`. What it returns is ready once that is done.
    pub fn send<J: Job>(
        &mut self,
        scenario: &Scenario,
        job: J,
        finish: impl FnOnce(J::Output) + Send + 'static,
    ) -> oneshot::Receiver<()> {
        let is_new = self.scenario.as_ref() != Some(scenario);
        let scenario = is_new.then(|| self.scenario.insert(scenario.clone()).clone());
        let (sender, finished) = oneshot::channel();
        let reply = move |answer: Vec<u8>| {
            finish(decode(&answer));
            // A later job may be waited for in its place.
            let _ = sender.send(());
        };
        self.helper.0(Call { job: J::NAME.into(), bytes: encode(&job), scenario }, Box::new(reply));
        finished
    }
}

/// Runs one kind of job, from its bytes to those of its output.
pub(crate) struct Handler {
    pub job: &'static str,
    pub run: fn(&[u8], &mut LineageTracker, &Scenario) -> Vec<u8>,
}

impl Handler {
    pub const fn of<J: Job>() -> Self {
        Self {
            job: J::NAME,
            run: |job, tracker, scenario| encode(&decode::<J>(job).run(tracker, scenario)),
        }
    }
}
