//! Keeping the graphics stack's false alarms off standard error.

/// With no desktop session, Mesa's layer for choosing a display's GPU prints errors that mean nothing.
pub fn mesa() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: this runs first, while the process has one thread.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
}

/// wgpu panics when it meets a lost device. The runtime and the window catch that, and say it better.
pub fn wgpu() {
    const SIGNS: [&str; 3] =
        ["Error in Device::poll", "device is lost", "SwapchainAcquireSemaphore"];
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_loss = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
        if !panic.payload_as_str().is_some_and(is_loss) {
            usual(panic);
        }
    }));
}
