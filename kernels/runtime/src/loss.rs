//! Turning the panics of a lost device into a result.
//!
//! wgpu has calls with no way to return a loss. `Device::poll` panics when the driver reports one,
//! and so does dropping a surface whose last frame could not be presented. The loss can come in the
//! middle of the call, so no check beforehand avoids that. But wgpu runs the device-lost callback
//! before it panics, which tells these panics from bugs.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

type IsLost = Box<dyn Fn() -> bool>;

thread_local! {
    /// Set while this thread is inside [`catch_loss`].
    static IS_LOST: RefCell<Option<IsLost>> = const { RefCell::new(None) };
}

/// Runs `call`, and returns None if it panics. The panic is printed as usual, unless `is_lost` says
/// that the device has been lost. Panics outside `call` are not affected.
pub fn catch_loss<T>(is_lost: impl Fn() -> bool + 'static, call: impl FnOnce() -> T) -> Option<T> {
    static INSTALL_HOOK: Once = Once::new();
    INSTALL_HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_lost = IS_LOST.try_with(|check| check.borrow().as_ref().is_some_and(|is| is()));
            if is_lost != Ok(true) {
                previous(panic);
            }
        }));
    });
    let outer = IS_LOST.replace(Some(Box::new(is_lost)));
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_LOST.set(outer);
    result.ok()
}
