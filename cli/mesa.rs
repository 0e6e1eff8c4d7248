//! A workaround for Mesa's Vulkan drivers.

/// Turns off Mesa's layer that picks the display's GPU, if there is no desktop session. The layer
/// would fail to reach Wayland, and print a harmless error.
pub fn disable_device_select_if_headless() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` calls this first, while the process has one thread.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
}
