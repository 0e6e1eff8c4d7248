//! The error of the desktop window.

/// Why the window did not open, or did not end well.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no display, or no driver that can draw on it.
    #[error("no window can be opened: {0}")]
    NoWindow(String),
    /// The graphics device was lost again and again.
    #[error("the GPU was lost, and did not come back: {0}")]
    Lost(String),
    /// The engine failed, or a file could not be written as the window closed.
    #[error(transparent)]
    Engine(#[from] gigaplate_engine::Error),
}
