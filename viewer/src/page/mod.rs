//! The browser front end, which `web/app` calls. If the device is lost, the app starts again on the
//! world as it was.
//!
//! A world on the GPU runs on the page's own thread, since the frames share its buffers, and a
//! worker helps it. A world on the CPU runs in a worker.

mod frame_limiter;
mod helper;
mod host;
mod wire;
mod worker;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use async_channel::{Receiver, Sender};
use gigaplate_engine::{Backend, Scenario};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use self::frame_limiter::FrameLimiter;
use self::host::Host;
use crate::app::device::{self, BackendChoice, LossCounter};
use crate::app::{App, controls};
use crate::render::map::MapRenderer;
use crate::storage::file::File;
use crate::storage::requests::FileResponse;
use crate::ui::notices::Topic;
use crate::world::driver::Driver;
use crate::world::messages::{Connection, Request, connect};
use crate::world::opening::Start;
use crate::world::timeline::Timeline;

/// A panic kills the WebAssembly module, so the page has to report it.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: js_sys::Function) {
    std::panic::set_hook(Box::new(move |panic| {
        _ = report.call1(&JsValue::NULL, &panic.to_string().into());
    }));
}

/// An event from the page, which waits for the next frame.
enum Event {
    FileResponse(FileResponse),
    /// The fragment of the address, which may be empty.
    Link(String),
    Warning(String),
    Rescued(Start),
}

#[derive(Default)]
struct Inbox {
    events: VecDeque<Event>,
    window: Option<egui::Context>,
    losses: Option<Sender<String>>,
}

#[wasm_bindgen]
#[derive(Clone)]
pub struct Page {
    host: Host,
    inbox: Rc<RefCell<Inbox>>,
    controls: Arc<Mutex<String>>,
}

#[wasm_bindgen]
impl Page {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Self {
        Self { host, inbox: Rc::default(), controls: Arc::default() }
    }

    /// Opens the first file. The rest are its [attachments](File::attachments).
    pub fn open(&self, names: Vec<String>, contents: Vec<Uint8Array>) {
        let read = |(name, bytes)| match wire::copy(&bytes) {
            Some(bytes) => Ok(File::new(name, bytes)),
            None => Err(format!("{name}: there is not enough memory to open it")),
        };
        let response = names.into_iter().zip(contents).map(read).collect::<Result<Vec<_>, _>>();
        self.push_event(Event::FileResponse(response.map_or_else(
            FileResponse::Failed,
            |mut attachments| {
                let first = attachments.remove(0);
                FileResponse::Opened(File { attachments, ..first })
            },
        )));
    }

    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(&self, link: String) {
        self.push_event(Event::Link(link));
    }

    pub fn inform(&self, text: String) {
        self.push_event(Event::FileResponse(FileResponse::Done(text)));
    }

    pub fn warn(&self, text: String) {
        self.push_event(Event::Warning(text));
    }

    /// Reports that an autosave has finished, with the cause if it failed.
    pub fn autosaved(&self, commands: Option<u32>, cause: Option<String>) {
        self.push_event(Event::FileResponse(FileResponse::Autosaved(
            commands,
            cause.map_or(Ok(()), Err),
        )));
    }

    /// Warns that something could not be opened.
    #[wasm_bindgen(js_name = reportFailure)]
    pub fn report_failure(&self, cause: String) {
        self.push_event(Event::FileResponse(FileResponse::Failed(cause)));
    }

    /// Reports a lost WebGL context, which wgpu does not notice.
    #[wasm_bindgen(js_name = reportLoss)]
    pub fn report_loss(&self, cause: String) {
        self.inbox.borrow().losses.iter().for_each(|losses| _ = losses.try_send(cause.clone()));
    }

    /// For tests: the [list of controls](controls::watch), from the frame after the first call on.
    pub fn controls(&self) -> String {
        if let Some(window) = &self.inbox.borrow().window {
            let latest = Arc::clone(&self.controls);
            controls::watch(window, move |list| *latest.lock().unwrap_throw() = list.to_owned());
        }
        self.controls.lock().unwrap_throw().clone()
    }

    /// Runs the app. It returns only with an error.
    pub async fn show(&self, backend: String) -> Result<(), JsValue> {
        let choice = match backend.as_str() {
            "gpu" => BackendChoice::Gpu(String::new()),
            "cpu" => BackendChoice::Cpu,
            _ => BackendChoice::Auto,
        };
        let mut losses = LossCounter::default();
        loop {
            let opened = Instant::now();
            let (cause, timeline) = self.run_app(&choice).await?;
            if losses.should_give_up(opened.elapsed()) {
                return Err(format!("the GPU is lost again and again ({cause})").into());
            }
            self.push_event(
                timeline.map(Start::rescued).map_or(Event::Link(String::new()), Event::Rescued),
            );
            self.warn(device::loss_notice(&cause));
        }
    }
}

impl Page {
    fn push_event(&self, event: Event) {
        let mut inbox = self.inbox.borrow_mut();
        inbox.events.push_back(event);
        inbox.window.iter().for_each(egui::Context::request_repaint);
    }

    /// Runs the app until its device is lost. Returns the cause, and the world's timeline.
    async fn run_app(&self, choice: &BackendChoice) -> Result<(String, Option<Timeline>), JsValue> {
        let ((loss_sender, lost), (started, running)) =
            (async_channel::bounded(1), async_channel::bounded(1));
        let (page, choice) = (self.clone(), choice.clone());
        self.inbox.borrow_mut().losses = Some(loss_sender.clone());
        let create = move |context: &eframe::CreationContext<'_>| {
            let render_state = context.wgpu_render_state.as_ref().ok_or("wgpu did not start")?;
            let (ctx, host) = (&context.egui_ctx, &page.host);
            let backend =
                device::adopt(render_state, &choice, move |cause| _ = loss_sender.try_send(cause));
            // On a lost WebGL context every call fails, and wgpu's default handler would panic.
            render_state
                .device
                .on_uncaptured_error(Arc::new(|error| host::log_error(&error.to_string())));
            let (connection, timelines) = start_driver(backend, ctx, host);
            _ = started.try_send((connection.requests.clone(), timelines));
            let renderer = MapRenderer::new(
                &render_state.device,
                &render_state.queue,
                render_state.target_format,
            );
            let mut app = App::new(ctx, connection, Box::new(host.clone()), Some(renderer));
            app.state.lacks_webgpu = device::is_webgl(render_state);
            app.state.fallback = Some(Start::fitted(Scenario::built_in("genesis")?));
            page.inbox.borrow_mut().window = Some(ctx.clone());
            Ok(Box::new(PageApp { app, page, frame_limiter: FrameLimiter::of(render_state) })
                as Box<dyn eframe::App>)
        };
        let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
        options.wgpu_options.wgpu_setup = device::wgpu_setup().into();
        let runner = eframe::WebRunner::new();
        runner.start(self.host.canvas(), options, Box::new(create)).await?;
        let (requests, timelines): (Sender<Request>, Receiver<Timeline>) =
            running.recv().await.map_err(JsError::from)?;
        let cause = lost.recv().await.map_err(JsError::from)?;
        runner.destroy();
        requests.close();
        Ok((cause, timelines.recv().await.ok()))
    }
}

/// Runs a driver until the connection is closed. The receiver then gets its timeline, if it has
/// one.
fn start_driver(
    backend: Backend,
    window: &egui::Context,
    host: &Host,
) -> (Connection, Receiver<Timeline>) {
    let ((connection, requests, updates), (timeline_sender, timelines)) =
        (connect(window), async_channel::bounded(1));
    let host = host.clone();
    wasm_bindgen_futures::spawn_local(async move {
        let timeline = match backend {
            Backend::Gpu(_) => {
                let mut driver = Driver::new(backend, requests, updates);
                driver.helper = Some(helper::start(host));
                // Each submission already yields to the browser.
                driver.run(async || ()).await
            }
            _ => worker::run_in_worker(&host, requests, updates).await,
        };
        timeline.into_iter().for_each(|timeline| _ = timeline_sender.try_send(timeline));
    });
    (connection, timelines)
}

struct PageApp {
    app: App,
    page: Page,
    frame_limiter: Option<FrameLimiter>,
}

impl PageApp {
    /// For screen readers.
    fn description(&self) -> String {
        let (world, state) = (&self.app.world, &self.app.state);
        let Some(info) = &world.info else { return "No world yet".into() };
        let (name, size, tick) = (info.scenario.name(), info.scenario.size(), world.status.tick);
        let activity = match world.status.target {
            Some(target) => format!("going to {target}"),
            None if world.status.stop.is_some() => "ended".into(),
            None => if state.running { "running" } else { "paused" }.into(),
        };
        let inspected = world.inspection.as_ref().map(|inspection| inspection.at);
        let inspected = inspected.map_or(String::new(), |[x, y]| format!("; inspecting {x}, {y}"));
        let (backend, view) = (&info.backend, state.view.name());
        let reason = if state.lacks_webgpu { ", for lack of WebGPU" } else { "" };
        let last_tick = world.status.last_tick;
        format!(
            "{name}, {size}, on {backend}{reason}; {view} at tick {tick}, {activity}{inspected}; the timeline reaches {last_tick}"
        )
    }
}

impl eframe::App for PageApp {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.frame_limiter.iter().for_each(|frame_limiter| frame_limiter.hold_back(ctx, input));
    }

    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        let (app, events) =
            (&mut self.app, std::mem::take(&mut self.page.inbox.borrow_mut().events));
        for event in events {
            match event {
                Event::FileResponse(response) => app.handle_response(response),
                Event::Link(link) if link.is_empty() => app.state.open_fallback(),
                Event::Link(link) => app.state.open_link(&link),
                Event::Warning(text) => app.state.notices.warn(Topic::Other, text),
                Event::Rescued(start) => app.open(start),
            }
        }
        app.poll();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.app.show(ui);
        self.frame_limiter.iter().for_each(FrameLimiter::add_frame);
        let notices = self.app.state.notices.texts().join("\n");
        let has_unsaved_work = self.app.has_unsaved_commands() || self.app.state.has_unsaved_text();
        self.page.host.describe(&self.description(), &notices, has_unsaved_work);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.app.clear_color(visuals)
    }
}
