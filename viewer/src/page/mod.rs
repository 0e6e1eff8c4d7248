//! A page's edge, which `web/app` calls. If the device is lost, it starts again on the world as it was.
//!
//! A world on the GPU is driven on the page's own thread, beside the frames that share its buffers.
//! One on the CPU has a worker.

mod backlog;
mod host;
mod wire;
mod worker;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use async_channel::{Receiver, Sender};
use eframe::egui_wgpu::WgpuSetupCreateNew;
use gigaplate_engine::{Backend, Scenario};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use self::backlog::Backlog;
use self::host::Host;
use crate::app::App;
use crate::device::{self, BackendChoice, Losses};
use crate::files::{Answer, File};
use crate::render::Painter;
use crate::ui::Topic;
use crate::world::{self, Driver, Link, Order, Start, Timeline};

/// A panic ends the module, and only the page is left to say so.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(tell: js_sys::Function) {
    std::panic::set_hook(Box::new(move |panic| {
        _ = tell.call1(&JsValue::NULL, &panic.to_string().into());
    }));
}

/// What has happened to the page, for the next frame.
enum Event {
    Answer(Answer),
    /// The end of the address, which may be empty.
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
}

#[wasm_bindgen]
impl Page {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Self {
        Self { host, inbox: Rc::default() }
    }

    /// The first is the file itself, and the rest are its [companions](File::companions).
    pub fn open(&self, names: Vec<String>, contents: Vec<Uint8Array>) {
        let read = |(name, bytes)| match wire::copy(&bytes) {
            Some(bytes) => Ok(File::new(name, bytes)),
            None => Err(format!("{name}: there is not enough memory to open it")),
        };
        let answer = names.into_iter().zip(contents).map(read).collect::<Result<Vec<_>, _>>();
        self.tell(Event::Answer(answer.map_or_else(Answer::Failed, |mut companions| {
            let first = companions.remove(0);
            Answer::Opened(File { companions, ..first })
        })));
    }

    pub fn follow(&self, link: String) {
        self.tell(Event::Link(link));
    }

    pub fn say(&self, text: String) {
        self.tell(Event::Answer(Answer::Done(text)));
    }

    pub fn warn(&self, text: String) {
        self.tell(Event::Warning(text));
    }

    /// With the cause, if it failed.
    pub fn autosaved(&self, commands: Option<u32>, cause: Option<String>) {
        self.tell(Event::Answer(Answer::Autosaved(commands, cause.map_or(Ok(()), Err))));
    }

    /// Warns that something could not be opened.
    pub fn refuse(&self, cause: String) {
        self.tell(Event::Answer(Answer::Failed(cause)));
    }

    /// WebGL's losses are told to the page alone.
    pub fn lose(&self, cause: String) {
        self.inbox.borrow().losses.iter().for_each(|losses| _ = losses.try_send(cause.clone()));
    }

    /// It ends only by failing.
    pub async fn show(&self, backend: String) -> Result<(), JsValue> {
        let choice = match backend.as_str() {
            "gpu" => BackendChoice::Gpu(String::new()),
            "cpu" => BackendChoice::Cpu,
            _ => BackendChoice::Auto,
        };
        let mut losses = Losses::default();
        loop {
            let opened = Instant::now();
            let (cause, timeline) = self.visit(&choice).await?;
            if losses.are_too_many(opened.elapsed()) {
                return Err(format!("the GPU is lost again and again ({cause})").into());
            }
            self.tell(
                timeline.map(Start::rescued).map_or(Event::Link(String::new()), Event::Rescued),
            );
            self.warn(format!("The GPU was lost ({cause}), and this is the world as it was."));
        }
    }
}

impl Page {
    fn tell(&self, event: Event) {
        let mut inbox = self.inbox.borrow_mut();
        inbox.events.push_back(event);
        inbox.window.iter().for_each(egui::Context::request_repaint);
    }

    /// Shows the app until its device is lost. Gives the cause, and what is left of the world.
    async fn visit(&self, choice: &BackendChoice) -> Result<(String, Option<Timeline>), JsValue> {
        let ((lose, lost), (started, running)) =
            (async_channel::bounded(1), async_channel::bounded(1));
        let (page, choice) = (self.clone(), choice.clone());
        self.inbox.borrow_mut().losses = Some(lose.clone());
        let create = move |context: &eframe::CreationContext<'_>| {
            let state = context.wgpu_render_state.as_ref().ok_or("wgpu did not start")?;
            let (ctx, host) = (&context.egui_ctx, &page.host);
            let backend = device::adopt(state, &choice, move |cause| _ = lose.try_send(cause));
            // On a lost WebGL context every call is refused, and wgpu would panic.
            state.device.on_uncaptured_error(Arc::new(|error| host::complain(&error.to_string())));
            let (link, left) = start_driver(backend, ctx, host);
            _ = started.try_send((link.orders.clone(), left));
            let painter = Painter::new(&state.device, &state.queue, state.target_format);
            let mut app = App::new(ctx, link, Box::new(host.clone()), Some(painter));
            app.desk.lacks_webgpu = device::is_webgl(state);
            app.desk.fallback = Some(Start::fitted(Scenario::built_in("genesis")?));
            page.inbox.borrow_mut().window = Some(ctx.clone());
            Ok(Box::new(Visit { app, page, backlog: Backlog::of(state) }) as Box<dyn eframe::App>)
        };
        let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
        let setup = WgpuSetupCreateNew {
            device_descriptor: Arc::new(device::descriptor),
            ..WgpuSetupCreateNew::without_display_handle()
        };
        options.wgpu_options.wgpu_setup = setup.into();
        let runner = eframe::WebRunner::new();
        runner.start(self.host.canvas(), options, Box::new(create)).await?;
        let (orders, left): (Sender<Order>, Receiver<Timeline>) =
            running.recv().await.map_err(JsError::from)?;
        let cause = lost.recv().await.map_err(JsError::from)?;
        runner.destroy();
        orders.close();
        Ok((cause, left.recv().await.ok()))
    }
}

/// Runs a driver until the link is closed, and then gives any timeline that it leaves.
fn start_driver(
    backend: Backend,
    window: &egui::Context,
    host: &Host,
) -> (Link, Receiver<Timeline>) {
    let ((link, orders, post), (leave, left)) = (world::connect(window), async_channel::bounded(1));
    let host = host.clone();
    wasm_bindgen_futures::spawn_local(async move {
        let timeline = match backend {
            // Each submission waits for the browser, so this needs no other breath.
            Backend::Gpu(_) => Driver::new(backend, orders, post).run(async || ()).await,
            _ => worker::employ(&host, orders, post).await,
        };
        timeline.into_iter().for_each(|timeline| _ = leave.try_send(timeline));
    });
    (link, left)
}

struct Visit {
    app: App,
    page: Page,
    backlog: Option<Backlog>,
}

impl Visit {
    /// For those who cannot see the canvas.
    fn description(&self) -> String {
        let (known, desk) = (&self.app.known, &self.app.desk);
        let Some(about) = &known.about else { return "No world yet".into() };
        let (name, size, tick) = (about.scenario.name(), about.scenario.size(), known.status.tick);
        let state = match known.status.target {
            Some(target) => format!("going to {target}"),
            None if known.status.stop.is_some() => "ended".into(),
            None => if desk.running { "running" } else { "paused" }.into(),
        };
        let inspected = known.inspection.as_ref().map(|inspection| inspection.at);
        let inspected = inspected.map_or(String::new(), |[x, y]| format!("; inspecting {x}, {y}"));
        let (backend, view) = (&about.backend, desk.view.name());
        let reason = if desk.lacks_webgpu { ", for lack of WebGPU" } else { "" };
        let horizon = known.status.horizon;
        format!(
            "{name}, {size}, on {backend}{reason}; {view} at tick {tick}, {state}{inspected}; the timeline reaches {horizon}"
        )
    }
}

impl eframe::App for Visit {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.backlog.iter().for_each(|backlog| backlog.hold_back(ctx, input));
    }

    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        let (app, events) =
            (&mut self.app, std::mem::take(&mut self.page.inbox.borrow_mut().events));
        for event in events {
            match event {
                Event::Answer(answer) => app.take_answer(answer),
                Event::Link(link) if link.is_empty() => app.desk.fall_back(),
                Event::Link(link) => app.desk.follow(&link),
                Event::Warning(text) => app.desk.notices.warn(Topic::Other, text),
                Event::Rescued(start) => app.open(start),
            }
        }
        app.take_news();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.app.show(ui);
        self.backlog.iter().for_each(Backlog::add_frame);
        let notices = self.app.desk.notices.texts().join("\n");
        let has_unsaved_work = self.app.has_unsaved_commands() || self.app.desk.has_unsaved_text();
        self.page.host.describe(&self.description(), &notices, has_unsaved_work);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.app.clear_color(visuals)
    }
}
