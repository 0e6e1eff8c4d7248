//! The one place that blocks on the GPU, on a thread of its own.
//!
//! A browser runs wgpu's callbacks by itself. Natively someone must poll the device, and doing
//! it here lets the runtime's futures finish under any executor.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use crate::health::{Health, Signal};
use crate::loss::catch_loss;

type Submission = (wgpu::SubmissionIndex, Signal);

pub(crate) struct Waiter {
    running: Option<(mpsc::Sender<Submission>, JoinHandle<()>)>,
}

impl Waiter {
    pub fn start(device: wgpu::Device, health: Arc<Health>) -> Self {
        let (sender, submissions) = mpsc::channel::<Submission>();
        let thread = thread::spawn(move || {
            for (index, finished) in submissions {
                let wait = wgpu::PollType::Wait { submission_index: Some(index), timeout: None };
                // wgpu panics when it polls a device that the driver has lost.
                let checked = Arc::clone(&health);
                match catch_loss(move || checked.check().is_err(), || device.poll(wait)) {
                    Some(Ok(_)) => finished.done(),
                    Some(Err(error)) => health.mark_lost(&error.to_string()),
                    None => health.mark_lost("the driver stopped answering"),
                }
            }
        });
        Self { running: Some((sender, thread)) }
    }

    /// Fires `finished` when `submission` has run. `Queue::on_submitted_work_done` cannot do this:
    /// it attaches to the latest submission, which may be another thread's and may never be polled.
    pub fn watch(&self, submission: wgpu::SubmissionIndex, finished: Signal) {
        if let Some((sender, _)) = &self.running {
            // The thread outlives the sender, so this cannot fail.
            let _ = sender.send((submission, finished));
        }
    }
}

impl Drop for Waiter {
    /// Joins the thread, since drivers crash if the process exits while another thread is inside
    /// them.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            if thread.thread().id() != thread::current().id() {
                let _ = thread.join();
            }
        }
    }
}
