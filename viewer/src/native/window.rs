//! The window's life. If its device is lost, it opens again on the world as it was.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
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

use super::folders::Folders;
use super::{Error, Gate, start_driver};
use crate::app::App;
use crate::device::{self, BackendChoice, Losses};
use crate::files::{Files as _, Wish};
use crate::render::Painter;
use crate::ui::Topic;
use crate::world::{Link, News, Start, Timeline};

const NO_DRIVER: &str = "no driver for Vulkan, Metal or Direct3D 12 can draw it \
    (on Linux, the package mesa-vulkan-drivers has one that needs no GPU)";

/// What the device's callbacks have seen.
#[derive(Default)]
struct Health {
    lost: OnceLock<String>,
    /// Whether a call was refused, as a surface is while the driver submits.
    troubled: AtomicBool,
}

/// What outlasts the app.
struct Running {
    link: Link,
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
    let (mut losses, mut kept) = (Losses::default(), String::new());
    loop {
        let (health, opened) = (Arc::<Health>::default(), Instant::now());
        let mut folders = Folders::new();
        let running = visit(&mut events, (start.clone(), warning), choice, &health, &folders);
        let timeline = running.map(|running| wind_up(running, &mut folders));
        let Some(cause) = health.lost.get() else { return timeline.and(folders.finish()) };
        if let Ok(Some(timeline)) = timeline {
            kept = folders.rescue(&timeline);
            start = Start::rescued(timeline);
        }
        if losses.are_too_many(opened.elapsed()) {
            return Err(Error::Lost(format!("{cause}. {kept}")));
        }
        warning =
            Some(format!("The GPU was lost ({cause}), and this is the world as it was. {kept}"));
    }
}

/// Ends the driver, and keeps its last autosave.
fn wind_up(Running { link, driver }: Running, folders: &mut Folders) -> Option<Timeline> {
    link.orders.close();
    let timeline = driver.join().ok().flatten();
    while let Ok(news) = link.news.try_recv() {
        if let News::Autosave(autosave) = news {
            folders.ask(Wish::Autosave(autosave));
        }
    }
    timeline
}

fn visit(
    events: &mut EventLoop<UserEvent>,
    (start, warning): (Start, Option<String>),
    choice: &BackendChoice,
    health: &Arc<Health>,
    folders: &Folders,
) -> Result<Running, Error> {
    let (gate, running) = (Gate::default(), RefCell::new(None));
    let create = |context: &eframe::CreationContext<'_>| {
        let state = context.wgpu_render_state.as_ref().ok_or("wgpu did not start")?;
        let ctx = &context.egui_ctx;
        let backend = watch(state, choice, health, ctx);
        let (link, driver) = start_driver(backend, ctx, Arc::clone(&gate));
        let twin = Link { orders: link.orders.clone(), news: link.news.clone() };
        running.replace(Some(Running { link: twin, driver }));
        let painter = Painter::new(&state.device, &state.queue, state.target_format);
        let mut app = App::new(ctx, link, Box::new(folders.for_window(ctx)), Some(painter));
        if let Some(warning) = warning {
            app.desk.notices.warn(Topic::Other, warning);
            app.desk.running = false;
        }
        app.open(start);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    let refusal = Arc::default();
    let inner =
        eframe::create_native("Gigaplate", options(choice, &refusal), Box::new(create), events);
    let mut guard = Guard { inner: Some(inner), gate: &gate, health };
    events.run_app_on_demand(&mut guard).map_err(|error| Error::NoWindow(error.to_string()))?;
    guard.discard();
    drop(guard);
    let unknown = || NO_DRIVER.to_owned();
    running.take().ok_or_else(|| Error::NoWindow(refusal.get().cloned().unwrap_or_else(unknown)))
}

fn options(choice: &BackendChoice, refusal: &Arc<OnceLock<String>>) -> eframe::NativeOptions {
    let wanted =
        if let BackendChoice::Gpu(name) = choice { name.to_lowercase() } else { String::new() };
    let refusal = Arc::clone(refusal);
    let choose = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface<'_>>| {
        let draws = |adapter: &&wgpu::Adapter| {
            surface.is_none_or(|surface| adapter.is_surface_supported(surface))
        };
        let named =
            |adapter: &&wgpu::Adapter| interop::label(adapter).to_lowercase().contains(&wanted);
        let best = adapters
            .iter()
            .filter(draws)
            .filter(named)
            .min_by_key(|adapter| interop::kind(adapter));
        let cause = || format!("no adapter that can draw it is named \"{wanted}\"");
        best.cloned().ok_or_else(|| {
            if wanted.is_empty() { String::new() } else { refusal.get_or_init(cause).clone() }
        })
    };
    let setup = WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(choose)),
        device_descriptor: Arc::new(device::descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size([1440.0, 860.0]).with_drag_and_drop(true);
    options.wgpu_options.wgpu_setup = setup.into();
    options
}

/// Watches the window's device, and gives the backend for the world.
fn watch(
    state: &RenderState,
    choice: &BackendChoice,
    health: &Arc<Health>,
    ctx: &egui::Context,
) -> Backend {
    let (seen, window) = (Arc::clone(health), ctx.clone());
    let backend = device::adopt(state, choice, move |cause| {
        seen.lost.get_or_init(|| cause);
        window.request_repaint();
    });
    let (seen, window) = (Arc::clone(health), ctx.clone());
    state.device.on_uncaptured_error(Arc::new(move |_| {
        // A frame is spoilt at worst, and the next is tried with the driver held back.
        if !seen.troubled.swap(true, Relaxed) {
            window.request_repaint();
        }
    }));
    backend
}

/// Stands between winit and eframe, which knows neither the gate nor a lost device.
struct Guard<'a> {
    inner: Option<eframe::EframeWinitApplication<'a>>,
    gate: &'a Gate,
    health: &'a Health,
}

impl<'a> Guard<'a> {
    fn pass(
        &mut self,
        events: &ActiveEventLoop,
        call: impl FnOnce(&mut eframe::EframeWinitApplication<'a>),
    ) {
        let Some(inner) = &mut self.inner else { return };
        // wgpu panics in several calls on a lost device.
        let outcome = catch_unwind(AssertUnwindSafe(|| call(inner)));
        if outcome.is_err() {
            self.health.lost.get_or_init(|| "a frame could not be drawn".to_owned());
        }
        if self.health.lost.get().is_some() {
            self.discard();
            events.exit();
        }
    }

    fn discard(&mut self) {
        let _ = catch_unwind(AssertUnwindSafe(|| self.inner = None));
    }
}

impl ApplicationHandler<UserEvent> for Guard<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let configures = match event {
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => true,
            WindowEvent::RedrawRequested => self.health.troubled.swap(false, Relaxed),
            _ => false,
        };
        let _held = configures.then(|| self.gate.lock());
        self.pass(events, |inner| inner.window_event(events, window, event));
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |inner| inner.resumed(events));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.pass(events, |inner| inner.new_events(events, cause));
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.pass(events, |inner| inner.user_event(events, event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |inner| inner.about_to_wait(events));
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.pass(events, |inner| inner.exiting(events));
    }
}
