//! Saving a world while it runs on. Its GPU copies it, and another thread drains the copy.

use std::io::Write;
use std::thread::{self, JoinHandle};

use futures_channel::oneshot;

use super::packing::{PackSpecies, SnapshotWriter};
use super::recording::Recording;
use crate::common::error::Result;
use crate::lineage::{LineageTracker, LineageWorker};
use crate::model::rules_1::RulesVersion;
use crate::simulation::Simulation;
use crate::simulation::state::{FrozenState, HostState, position_chunks};

const PANICKED: &str = "a thread panicked while it saved a world";

/// A world as it stood at one tick. It holds about as much of the GPU's memory as the world does.
pub struct Capture {
    recording: Recording,
    state: HostState,
    frozen: FrozenState,
}

impl Simulation {
    /// Copies the world on its GPU, which is much quicker than to [save](Self::save) it. `None` on
    /// the CPU, whose cores the ticks need, on a GPU that has no room, and for a world in strips.
    pub async fn capture(&mut self) -> Result<Option<Capture>> {
        if !self.is_whole_on_gpu() {
            return Ok(None);
        }
        let recording = self.recording().await?;
        let Some(frozen) = self.freeze().await? else { return Ok(None) };
        Ok(Some(Capture { recording, state: self.host_state().await?, frozen }))
    }
}

impl Capture {
    /// The run that led to it.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Writes the bytes that [`Simulation::save`] would have.
    pub async fn save(self, sink: impl Write) -> Result<()> {
        let Self { recording, state, frozen: FrozenState { populations, on_device, tracker } } =
            self;
        let (species, origins) = on_device.read_table().await?;
        let species = PackSpecies { populations, species, origins, rules: RulesVersion::CURRENT };
        let (mut worker, scenario) = (LineageWorker::new(tracker.await), recording.scenario());
        let mut file =
            SnapshotWriter::start(sink, (&recording, &state), species, (&mut worker, scenario))
                .await?;
        // The positions do not need the lineage, which is large.
        worker = LineageWorker::new(LineageTracker::default());
        for indices in position_chunks(scenario.world()) {
            file.positions(on_device.read_positions(indices).await?, &mut worker).await?;
        }
        file.finish()
    }

    /// Runs `save` on threads of its own, half as many as the current rayon pool has. In that pool
    /// it would keep a census waiting.
    pub fn drain<T: Send + 'static>(
        self,
        save: impl AsyncFnOnce(Self) -> T + Send + 'static,
    ) -> Draining<T> {
        let (threads, (sender, result)) =
            (rayon::current_num_threads().div_ceil(2), oneshot::channel());
        let thread = thread::spawn(move || {
            let save = || pollster::block_on(save(self));
            let saved = match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
                Ok(pool) => pool.install(save),
                Err(_) => save(),
            };
            // The result may not be wanted.
            let _ = sender.send(saved);
        });
        Draining { result, thread: Some(thread) }
    }
}

/// A [`Capture`] that is being saved. Dropping it waits for the end, since drivers crash if the
/// process exits while a thread is inside them.
pub struct Draining<T> {
    result: oneshot::Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

impl<T> Draining<T> {
    /// Whether [`Self::finish`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// The result, once it is saved.
    pub async fn finish(mut self) -> T {
        (&mut self.result).await.expect(PANICKED)
    }
}

impl<T> Drop for Draining<T> {
    fn drop(&mut self) {
        // A panic there has been printed already.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
