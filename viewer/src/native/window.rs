//! The window's event loop. If the device is lost, the window opens again on the world as it was.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Instant;

use eframe::egui_wgpu::{RenderState, WgpuSetupCreateNew};
use eframe::{UserEvent, wgpu};
use gigaplate_engine::Backend;
use gigaplate_engine::runtime::interop;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand as _;
use winit::window::WindowId;

use super::driver_thread::{SubmitLock, start_driver};
use super::error::Error;
use super::folders::FolderStorage;
use crate::app::device::{self, BackendChoice, LossCounter};
use crate::app::{App, controls};
use crate::render::map::MapRenderer;
use crate::storage::requests::{FileRequest, Storage as _};
use crate::ui::notices::Topic;
use crate::world::messages::{Connection, Update};
use crate::world::opening::Start;
use crate::world::timeline::Timeline;

const NO_DRIVER: &str = "no driver for Vulkan, Metal or Direct3D 12 can draw it \
    (on Linux, the package mesa-vulkan-drivers has one that needs no GPU)";

/// What the device's callbacks have seen.
#[derive(Default)]
struct DeviceStatus {
    lost: OnceLock<String>,
    /// Whether wgpu reported an error, as it does if a surface is configured while the driver
    /// submits.
    had_error: AtomicBool,
}

impl DeviceStatus {
    fn catch_loss(self: &Arc<Self>, call: impl FnOnce()) -> Option<()> {
        let status = Arc::clone(self);
        interop::catch_loss(move || status.lost.get().is_some(), call)
    }
}

/// Kept outside the app, so that the driver can be stopped after the app is dropped.
struct RunningDriver {
    connection: Connection,
    driver: JoinHandle<Option<Timeline>>,
}

/// Opens the window, and returns when it is closed. It must be called on the main thread, and once.
pub fn show(mut start: Start, choice: &BackendChoice) -> Result<(), Error> {
    let events = EventLoop::<UserEvent>::with_user_event().build();
    // winit's message starts with a place in its own source, and ends with a full stop.
    let cause = |error: &dyn ToString| {
        error.to_string().trim_end_matches('.').rsplit(": ").next().unwrap_or_default().to_owned()
    };
    let mut events = events.map_err(|error| Error::NoWindow(cause(&error)))?;
    let failure = (*choice == BackendChoice::Auto).then(|| pollster::block_on(Backend::try_auto()));
    let mut warning =
        failure.and_then(Result::err).map(|error| format!("This runs on the CPU, since {error}"));
    let choice = if warning.is_some() { &BackendChoice::Cpu } else { choice };
    let (mut losses, mut rescue_note) = (LossCounter::default(), String::new());
    loop {
        let (status, opened) = (Arc::<DeviceStatus>::default(), Instant::now());
        let mut folders = FolderStorage::new();
        let running = run_window(&mut events, (start.clone(), warning), choice, &status, &folders);
        let timeline = running.map(|running| stop_driver(running, &mut folders));
        let Some(cause) = status.lost.get() else { return timeline.and(folders.finish()) };
        if let Ok(Some(timeline)) = timeline {
            rescue_note = folders.rescue(&timeline);
            start = Start::rescued(timeline);
        }
        if losses.should_give_up(opened.elapsed()) {
            return Err(Error::Lost(format!("{cause}. {rescue_note}")));
        }
        warning = Some(format!("{} {rescue_note}", device::loss_notice(cause)));
    }
}

/// Stops the driver, stores its last autosave, and returns its timeline.
fn stop_driver(
    RunningDriver { connection, driver }: RunningDriver,
    folders: &mut FolderStorage,
) -> Option<Timeline> {
    connection.requests.close();
    let timeline = driver.join().ok().flatten();
    while let Ok(update) = connection.updates.try_recv() {
        if let Update::Autosave(autosave) = update {
            folders.request(FileRequest::Autosave(autosave));
        }
    }
    timeline
}

fn run_window(
    events: &mut EventLoop<UserEvent>,
    (start, warning): (Start, Option<String>),
    choice: &BackendChoice,
    status: &Arc<DeviceStatus>,
    folders: &FolderStorage,
) -> Result<RunningDriver, Error> {
    let (submit_lock, running) = (SubmitLock::default(), RefCell::new(None));
    let create = |context: &eframe::CreationContext<'_>| {
        let render_state = context.wgpu_render_state.as_ref().ok_or("wgpu did not start")?;
        let ctx = &context.egui_ctx;
        let backend = adopt_device(render_state, choice, status, ctx);
        let (connection, driver) = start_driver(backend, ctx, Arc::clone(&submit_lock));
        running.replace(Some(RunningDriver { connection: connection.clone(), driver }));
        let renderer =
            MapRenderer::new(&render_state.device, &render_state.queue, render_state.target_format);
        let mut app = App::new(ctx, connection, Box::new(folders.for_window(ctx)), Some(renderer));
        if let Some(warning) = warning {
            app.state.notices.warn(Topic::Other, warning);
            app.state.running = false;
        }
        app.open(start);
        export_controls(ctx);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    let adapter_error = Arc::default();
    let inner = eframe::create_native(
        "Gigaplate",
        options(choice, &adapter_error),
        Box::new(create),
        events,
    );
    let mut guard = EventGuard { inner: Some(inner), submit_lock: &submit_lock, status };
    events.run_app_on_demand(&mut guard).map_err(|error| Error::NoWindow(error.to_string()))?;
    guard.discard();
    drop(guard);
    let unknown = || NO_DRIVER.to_owned();
    running
        .take()
        .ok_or_else(|| Error::NoWindow(adapter_error.get().cloned().unwrap_or_else(unknown)))
}

/// For tests: keeps the list of controls in the file that `GIGAPLATE_CONTROLS_FILE` names, if any.
fn export_controls(ctx: &egui::Context) {
    if let Some(path) = std::env::var_os("GIGAPLATE_CONTROLS_FILE") {
        controls::watch(ctx, move |list| _ = std::fs::write(&path, list));
    }
}

fn options(choice: &BackendChoice, adapter_error: &Arc<OnceLock<String>>) -> eframe::NativeOptions {
    let name_filter =
        if let BackendChoice::Gpu(name) = choice { name.to_lowercase() } else { String::new() };
    let adapter_error = Arc::clone(adapter_error);
    let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface<'_>>| {
        let draws = |adapter: &&wgpu::Adapter| {
            surface.is_none_or(|surface| adapter.is_surface_supported(surface))
        };
        let named = |adapter: &&wgpu::Adapter| {
            interop::label(adapter).to_lowercase().contains(&name_filter)
        };
        let best = adapters
            .iter()
            .filter(draws)
            .filter(named)
            .min_by_key(|adapter| interop::kind(adapter));
        let cause = || format!("no adapter that can draw it is named \"{name_filter}\"");
        best.cloned().ok_or_else(|| {
            if name_filter.is_empty() {
                String::new()
            } else {
                adapter_error.get_or_init(cause).clone()
            }
        })
    };
    let setup = WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose)),
        ..device::wgpu_setup()
    };
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size([1440.0, 860.0]).with_drag_and_drop(true);
    options.wgpu_options.wgpu_setup = setup.into();
    options
}

/// Records the device's errors in `status`, and returns the backend for the world.
fn adopt_device(
    render_state: &RenderState,
    choice: &BackendChoice,
    status: &Arc<DeviceStatus>,
    ctx: &egui::Context,
) -> Backend {
    let (shared, window) = (Arc::clone(status), ctx.clone());
    let backend = device::adopt(render_state, choice, move |cause| {
        shared.lost.get_or_init(|| cause);
        window.request_repaint();
    });
    let (shared, window) = (Arc::clone(status), ctx.clone());
    render_state.device.on_uncaptured_error(Arc::new(move |_| {
        // At worst one frame is spoilt. The next is drawn under the submit lock.
        if !shared.had_error.swap(true, Relaxed) {
            window.request_repaint();
        }
    }));
    backend
}

/// Passes winit's events on to eframe. It takes the submit lock when the surface is configured, and
/// ends the event loop when the device is lost.
struct EventGuard<'a> {
    inner: Option<eframe::EframeWinitApplication<'a>>,
    submit_lock: &'a SubmitLock,
    status: &'a Arc<DeviceStatus>,
}

impl<'a> EventGuard<'a> {
    fn forward(
        &mut self,
        events: &ActiveEventLoop,
        call: impl FnOnce(&mut eframe::EframeWinitApplication<'a>),
    ) {
        let Some(inner) = &mut self.inner else { return };
        // wgpu and egui panic in several calls on a lost device.
        if self.status.catch_loss(|| call(inner)).is_none() {
            self.status.lost.get_or_init(|| "a frame could not be drawn".to_owned());
        }
        if self.status.lost.get().is_some() {
            self.discard();
            events.exit();
        }
    }

    fn discard(&mut self) {
        // A lost device cannot present its last frame, and wgpu panics on dropping a surface with one.
        self.status.catch_loss(|| self.inner = None);
    }
}

impl ApplicationHandler<UserEvent> for EventGuard<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let configures = match event {
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => true,
            WindowEvent::RedrawRequested => self.status.had_error.swap(false, Relaxed),
            _ => false,
        };
        let _held = configures.then(|| self.submit_lock.lock());
        self.forward(events, |inner| inner.window_event(events, window, event));
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.forward(events, |inner| inner.resumed(events));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.forward(events, |inner| inner.new_events(events, cause));
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.forward(events, |inner| inner.user_event(events, event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.forward(events, |inner| inner.about_to_wait(events));
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.forward(events, |inner| inner.exiting(events));
    }
}
