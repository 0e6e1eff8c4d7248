//! Turning the signals that end a process into a request to save and stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` and job scripts signal a process and then its group. Within this, two count as one.
const SAME_SIGNAL: Duration = Duration::from_millis(500);

/// Sets `interrupted` on Ctrl-C, SIGTERM or SIGHUP. A later Ctrl-C exits at once.
pub fn watch(interrupted: &Arc<AtomicBool>) -> io::Result<()> {
    let impatient = Arc::<AtomicBool>::default();
    flag::register_conditional_default(SIGINT, Arc::clone(&impatient))?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        flag::register(signal, Arc::clone(interrupted))?;
    }
    let interrupted = Arc::clone(interrupted);
    std::thread::spawn(move || {
        while !interrupted.load(Relaxed) {
            std::thread::sleep(SAME_SIGNAL / 5);
        }
        std::thread::sleep(SAME_SIGNAL);
        impatient.store(true, Relaxed);
    });
    Ok(())
}

/// Under `nohup` it is ignored, and must stay so.
#[cfg(unix)]
fn hangup() -> Option<i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    #[expect(unsafe_code)]
    let handler = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current);
        current.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}
