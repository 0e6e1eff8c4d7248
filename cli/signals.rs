//! Turning the signals that end a process into a request to save and stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` and job scripts signal a process and then its group. Two signals within this time count as one.
const SAME_SIGNAL: Duration = Duration::from_millis(500);

/// Gives a flag that is set on Ctrl-C, SIGTERM, SIGHUP or SIGUSR1. A later Ctrl-C exits at once.
pub fn watch() -> io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::<AtomicBool>::default();
    let exit_on_ctrl_c = Arc::<AtomicBool>::default();
    flag::register_conditional_default(SIGINT, Arc::clone(&exit_on_ctrl_c))?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(unix_signals()) {
        flag::register(signal, Arc::clone(&interrupted))?;
    }
    let watched = Arc::clone(&interrupted);
    std::thread::spawn(move || {
        while !watched.load(Relaxed) {
            std::thread::sleep(SAME_SIGNAL / 5);
        }
        std::thread::sleep(SAME_SIGNAL);
        exit_on_ctrl_c.store(true, Relaxed);
    });
    Ok(interrupted)
}

/// SIGUSR1, which `mpirun` passes on without ending the job. SIGHUP too, unless it is being ignored,
/// as it is under `nohup`.
#[cfg(unix)]
fn unix_signals() -> Vec<i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    #[expect(unsafe_code)]
    let handler = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current);
        current.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP).into_iter().chain([libc::SIGUSR1]).collect()
}

#[cfg(not(unix))]
fn unix_signals() -> Vec<i32> {
    Vec::new()
}
