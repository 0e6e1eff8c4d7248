//! A workaround for Mesa's Vulkan drivers.

/// An environment variable to set before any GPU is opened, if there is no desktop session. It turns
/// off Mesa's layer that picks the display's GPU, which would fail to reach Wayland and print an error.
pub fn variable_to_set() -> Option<(&'static str, &'static str)> {
    std::env::var_os("XDG_RUNTIME_DIR").is_none().then_some(("NODEVICE_SELECT", "1"))
}
