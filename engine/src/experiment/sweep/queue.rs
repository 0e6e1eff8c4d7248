//! Handing a sweep's runs to the places of an ensemble, and saving their rows as they finish.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gigaplate_runtime as runtime;

use super::finished::RunRows;
use super::folder::SweepFolder;
use super::options::SweepEvent;
use super::rows::do_run;
use crate::backend::Backend;
use crate::backend::ensemble::Ensemble;
use crate::common::error::Error as EngineError;
use crate::experiment::error::{Error, Result};
use crate::experiment::pace::PROGRESS_INTERVAL;

pub struct RunQueue<'a> {
    folder: &'a SweepFolder,
    backend: &'a Backend,
    /// Those that no place has taken.
    runs: Mutex<VecDeque<u64>>,
    cancelled: &'a AtomicBool,
}

/// Whether a run might succeed with fewer others beside it.
fn is_out_of_memory(error: &Error) -> bool {
    use EngineError::{Gpu, TooLarge, TooManySpecies};
    matches!(
        error,
        Error::Engine(
            Gpu(runtime::Error::OutOfMemory { .. }) | TooLarge { .. } | TooManySpecies { .. }
        )
    )
}

impl<'a> RunQueue<'a> {
    pub fn new(
        folder: &'a SweepFolder,
        backend: &'a Backend,
        runs: Vec<u64>,
        cancelled: &'a AtomicBool,
    ) -> Self {
        Self { folder, backend, runs: Mutex::new(runs.into()), cancelled }
    }

    fn runs(&self) -> MutexGuard<'_, VecDeque<u64>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// After a failure no run starts, and those under way still finish and are saved.
    pub fn run_all(&self, report: impl FnMut(SweepEvent)) -> Result<()> {
        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            let running = scope.spawn(move || self.fill_ensembles(&sender));
            let saved = self.save_as_they_finish(&finished, report);
            self.cancelled.fetch_or(saved.is_err(), Relaxed);
            saved.and(running.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)))
        })
    }

    fn save_as_they_finish(
        &self,
        finished: &Receiver<RunRows>,
        mut report: impl FnMut(SweepEvent),
    ) -> Result<()> {
        let mut done = 0;
        loop {
            let (mut runs, deadline) = (Vec::new(), Instant::now() + PROGRESS_INTERVAL);
            let is_over = loop {
                match finished.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(rows) => runs.push(rows),
                    Err(error) => break error == RecvTimeoutError::Disconnected,
                }
                if !self.folder.shares_files() || Instant::now() >= deadline {
                    runs.extend(finished.try_iter());
                    break false;
                }
            };
            match runs.len() {
                0 if !is_over => report(SweepEvent::Running),
                0 => {}
                _ => self.folder.save_rows(&mut runs)?,
            }
            for _ in runs {
                done += 1;
                report(SweepEvent::RunFinished { done });
            }
            if is_over {
                return Ok(());
            }
        }
    }

    /// A GPU does not say how much memory it has. So runs that find too little are put back, and done
    /// with fewer at once.
    fn fill_ensembles(&self, finished: &Sender<RunRows>) -> Result<()> {
        let size = self.folder.plan.largest_size;
        let mut places = Ensemble::enough_worlds(self.backend, size);
        while let left @ 1.. = { self.runs().len() }
            && !self.cancelled.load(Relaxed)
        {
            places = places.min(left);
            let (may_retry, gave_up) =
                (places > 1 && self.backend.gpu().is_some(), AtomicBool::new(false));
            let mut ensemble = pollster::block_on(Ensemble::new(self.backend, size, places))?;
            let outcomes = ensemble.run(vec![(); places], async |(), backend| {
                while !self.cancelled.load(Relaxed) && !gave_up.load(Relaxed) {
                    let Some(run) = self.runs().pop_front() else { break };
                    match Box::pin(do_run(self.folder, run, backend, self.cancelled)).await {
                        Ok(rows) => drop(rows.map(|rows| finished.send(rows))),
                        Err(error) => {
                            gave_up.store(true, Relaxed);
                            if !(may_retry && is_out_of_memory(&error)) {
                                return Err(Error::SweepRun {
                                    number: run + 1,
                                    source: Box::new(error),
                                });
                            }
                            self.runs().push_front(run);
                        }
                    }
                }
                Ok(())
            });
            outcomes.into_iter().collect::<Result<()>>()?;
            places = places.div_ceil(4);
        }
        Ok(())
    }
}
