//! Running the engine while Python's other threads go on.
//!
//! Each Python thread has a pool of its own. Rayon's global pool would hang in a child of
//! `multiprocessing`, which inherits the pool without its threads.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A value that relies on threads or a device, and so works only in the process that made it. A
/// forked child neither uses it nor drops it.
pub struct ProcessBound<T> {
    process: u32,
    value: Option<T>,
}

impl<T> ProcessBound<T> {
    pub fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    pub fn get(&mut self) -> Option<&mut T> {
        self.value.as_mut().filter(|_| self.process == std::process::id())
    }
}

impl<T> Drop for ProcessBound<T> {
    fn drop(&mut self) {
        if self.get().is_none() {
            let _ = ManuallyDrop::new(self.value.take());
        }
    }
}

fn own_pool() -> Result<Rc<ThreadPool>> {
    thread_local!(static POOL: RefCell<Option<ProcessBound<Rc<ThreadPool>>>> = const { RefCell::new(None) });
    POOL.with_borrow_mut(|kept| {
        if let Some(pool) = kept.as_mut().and_then(ProcessBound::get) {
            return Ok(pool.clone());
        }
        let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let pool = Rc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
        *kept = Some(ProcessBound::new(pool.clone()));
        Ok(pool)
    })
}

/// Runs a task that cannot be cancelled.
pub fn run<T: Send>(py: Python<'_>, task: impl AsyncFnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| own_pool()?.install(|| pollster::block_on(task())))
}

/// What a long task shares with the thread that waits for it.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// Says how far the task has come, and gives whether it should go on.
    pub fn report(&self, done: u64) -> ControlFlow<()> {
        self.done.store(done, Relaxed);
        match self.is_cancelled.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// Runs a long task, and meanwhile calls `on_progress` with what it reports. An exception from
/// that or from a signal's handler cancels the task, and is raised once the task has stopped.
pub fn run_with_progress<T: Send>(
    on_progress: &Bound<'_, PyAny>,
    task: impl AsyncFnOnce(&Progress) -> Result<T> + Send,
) -> Result<T> {
    let (py, on_progress) = (on_progress.py(), on_progress.as_unbound());
    let progress = &Progress::default();
    let show = |py: Python<'_>| {
        py.check_signals()?;
        on_progress.call1(py, (progress.done.load(Relaxed),)).map(drop)
    };
    let outcome = py.detach(|| {
        let (sender, outcomes) = mpsc::channel();
        own_pool()?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(pollster::block_on(task(progress)))));
            loop {
                match outcomes.recv_timeout(PROGRESS_INTERVAL) {
                    Ok(outcome) => return outcome,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the task panicked").into());
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        if let Err(exception) = Python::attach(show) {
                            progress.is_cancelled.store(true, Relaxed);
                            return Err(exception.into());
                        }
                    }
                }
            }
        })
    })?;
    show(py)?;
    Ok(outcome)
}
