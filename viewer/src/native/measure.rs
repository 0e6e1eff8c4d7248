//! What the window costs, measured without one.

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use eframe::wgpu;
use gigaplate_engine::runtime::{self, Gpu, GpuOptions, interop};
use gigaplate_engine::{Backend, Highlight, Simulation, Size};

use super::offscreen::Offscreen;
use super::{Error, start_driver};
use crate::camera::middle_of;
use crate::render::layers;
use crate::world::{About, Count, FRAME, Link, News, Shot, Sight, Start, finish};

/// Pixels to a position. Between them they use each kind of layer, at its largest.
const ZOOMS: [f32; 11] = [0.12, 0.196, 0.24, 0.391, 0.48, 0.781, 1.0, 2.0, 7.0, 12.0, 96.0];
const SAMPLES: usize = 15;
/// Frames that are timed together. An odd number, so that the last has no highlight.
const RUN: u32 = 9;
/// A slow device gets fewer samples, and shorter runs.
const PATIENCE: Duration = Duration::from_millis(400);

/// A frame at one zoom, after a tick: from the world's planes to the screen.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FrameCost {
    /// Pixels to a position.
    pub zoom: f32,
    /// The median for the map alone, on the whole screen, among frames that follow one another.
    pub map: Duration,
    /// The median with the panels, less the time to lay them out.
    pub window: Duration,
    /// The median for one frame of the map on an idle device, with the host's part and the wait.
    pub lone: Duration,
    /// The bytes that all of these frames read from the GPU.
    pub read_back: u64,
}

/// What [`measure`] finds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Measurements {
    /// At each zoom.
    pub frames: Vec<FrameCost>,
    /// With no window.
    pub headless_ticks_per_second: f64,
    /// From the same state, with the window drawing and its camera moving.
    pub watched_ticks_per_second: f64,
    /// Frames that were drawn then.
    pub frames_per_second: f64,
    /// Those of them with a new picture of the world.
    pub pictures_per_second: f64,
    /// The 95th percentile of the time from any moment to the end of the next frame that begins.
    pub input_delay: Duration,
}

/// Times frames of `world`, then `ticks` of it with no window, and then the same in one of
/// `screen` pixels, up to 8,192 a side. It blocks.
pub fn measure(
    mut world: Simulation,
    backend: &Backend,
    screen: Size,
    ticks: u64,
) -> Result<Measurements, Error> {
    let measured = pollster::block_on(async {
        let gpu = match backend {
            Backend::Gpu(gpu) => gpu.clone(),
            _ => Gpu::request(&GpuOptions::default().allow_software(true)).await?,
        };
        if screen.width().max(screen.height()) > 8192 {
            return Err(failure("it may have 8192 pixels a side"));
        }
        let frames = time_frames(&mut world, &gpu, screen).await?;
        let mut snapshot = Vec::new();
        world.save(&mut snapshot).await?;
        let (start, first) = (Instant::now(), world.tick());
        world.step(ticks).await?;
        finish(backend).await?;
        let headless = (world.tick() - first) as f64 / start.elapsed().as_secs_f64();
        let last = world.tick();
        drop(world);
        let watched = watch(Start::file("the world", snapshot), (backend, &gpu), screen, last)?;
        Ok(Measurements { frames, headless_ticks_per_second: headless, ..watched })
    });
    measured.map_err(Error::Engine)
}

fn failure(message: &str) -> gigaplate_engine::Error {
    runtime::Error::Invalid { label: "the window", message: message.to_owned() }.into()
}

async fn time_frames(
    world: &mut Simulation,
    gpu: &Gpu,
    size: Size,
) -> gigaplate_engine::Result<Vec<FrameCost>> {
    let ((orders, _unread), (tell, news)) =
        (async_channel::unbounded(), async_channel::unbounded());
    let mut screen = Offscreen::new(gpu, egui::Context::default(), Link { orders, news }, size);
    let about = About {
        scenario: world.scenario().clone(),
        backend: String::new(),
        shrunk_from: None,
        next_seed: None,
        outlook: None,
        running: None,
        wanted: Vec::new(),
    };
    let statistics = world.statistics().await?;
    let count = Count { statistics, parameters: Vec::new(), cautions: Vec::new() };
    for news in [
        News::Opened(about.into()),
        News::Count(count.into()),
        News::Outline(world.outline().await?.into()),
    ] {
        let _ = tell.try_send(news);
    }
    screen.lay_out(Vec::new());
    let thickest = world.locate(&Highlight::Everything).await?.map(middle_of);
    let leader = world.statistics().await?.whole.leader;
    let (Some(thickest), Some(leader)) = (thickest, leader) else {
        return Err(failure("there are no cells to draw"));
    };
    // Each change of highlight has the pyramid built again, as a tick does.
    let highlights = [Highlight::Everything, Highlight::Species(leader.id)];
    let mut easel = Easel { world, gpu, screen, tell, highlights };

    let mut costs = Vec::new();
    for zoom in ZOOMS {
        let camera = &mut easel.screen.app.desk.camera;
        // From afar the world fills the screen, and from near by cells do.
        camera.look_at(if zoom < 10.0 { camera.world().center() } else { thickest });
        camera.zoom = zoom;
        let read = gpu.memory().read_back;
        let (window, lone) = (easel.median(false, RUN).await?, easel.median(true, 1).await?);
        let (map, read_back) = (easel.median(true, RUN).await?, gpu.memory().read_back - read);
        if easel.screen.pixels().await?.chunks(4).collect::<HashSet<_>>().len() < 8 {
            return Err(failure("its frame is blank"));
        }
        costs.push(FrameCost { zoom, map, window, lone, read_back });
    }
    Ok(costs)
}

/// Stands in for the driver, so that nothing else is timed.
struct Easel<'a> {
    world: &'a mut Simulation,
    gpu: &'a Gpu,
    screen: Offscreen,
    tell: async_channel::Sender<News>,
    highlights: [Highlight; 2],
}

impl Easel<'_> {
    async fn frame(&mut self, nth: u32) -> gigaplate_engine::Result<wgpu::SubmissionIndex> {
        let (desk, highlight) = (&self.screen.app.desk, self.highlights[nth as usize % 2].clone());
        let layers = layers::needed(&desk.camera, 1.0, self.gpu.report().limits.texture_side);
        let sight = Sight { view: desk.view, highlight, layers };
        let drawing = self.world.draw(sight.view, &sight.highlight, &sight.layers).await?;
        let legend = self.world.legend(sight.view);
        let _ = self.tell.try_send(News::Shot(Shot { sight, drawing, legend }.into()));
        self.screen.app.take_news();
        Ok(self.screen.render())
    }

    /// Of a frame, in runs of so many.
    async fn median(&mut self, bare: bool, run: u32) -> gigaplate_engine::Result<Duration> {
        self.screen.app.desk.bare = bare;
        let (mut times, began) = (Vec::new(), Instant::now());
        while times.len() < SAMPLES && began.elapsed() < PATIENCE {
            self.screen.lay_out(Vec::new());
            self.frame(1).await?;
            self.screen.lay_out(Vec::new());
            self.gpu.finished().await?;
            let run = if times.is_empty() && began.elapsed() > PATIENCE / 10 { 1 } else { run };
            let (start, mut last) = (Instant::now(), None);
            for nth in 0..run {
                last = Some(self.frame(nth).await?);
            }
            let wait = wgpu::PollType::Wait { submission_index: last, timeout: None };
            interop::device(self.gpu).poll(wait).map_err(|error| failure(&error.to_string()))?;
            times.push(start.elapsed() / run);
        }
        times.sort();
        Ok(times[times.len() / 2])
    }
}

/// Draws 60 frames a second until the world has reached tick `last`.
fn watch(
    start: Start,
    (backend, gpu): (&Backend, &Gpu),
    size: Size,
    last: u64,
) -> gigaplate_engine::Result<Measurements> {
    let ctx = egui::Context::default();
    let (link, driver) = start_driver(backend.clone(), &ctx, Default::default());
    let mut screen = Offscreen::new(gpu, ctx, link, size);
    screen.app.desk.running = false;
    screen.app.open(start);
    while screen.app.taken < 2 && !screen.app.desk.notices.has_warning() {
        screen.lay_out(Vec::new());
        std::thread::sleep(FRAME);
    }
    screen.app.desk.running = true;

    // As with a swap chain, one frame can be laid out while the last is drawn.
    let (submitted, in_flight) = mpsc::sync_channel(0);
    let device = interop::device(gpu).clone();
    let ends = std::thread::spawn(move || {
        let finish = |index| {
            let _ =
                device.poll(wgpu::PollType::Wait { submission_index: Some(index), timeout: None });
            Instant::now()
        };
        in_flight.into_iter().map(finish).collect::<Vec<_>>()
    });
    let (began, first, taken) = (Instant::now(), screen.app.known.status.tick, screen.app.taken);
    let (mut starts, mut due) = (Vec::new(), began);
    while screen.app.known.status.tick < last && screen.app.known.status.stop.is_none() {
        if screen.app.desk.notices.has_warning() {
            return Err(failure("the world failed in it"));
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        starts.push(Instant::now());
        due = (due + FRAME).max(Instant::now() - FRAME);
        // In to single cells and out again, every eight seconds.
        let inward = if began.elapsed().as_secs() % 8 < 4 { 1.02 } else { 1.0 / 1.02 };
        let middle = egui::pos2(size.width() as f32 / 3.0, size.height() as f32 / 2.0);
        screen.lay_out(vec![egui::Event::PointerMoved(middle), egui::Event::Zoom(inward)]);
        let _ = submitted.send(screen.render());
    }
    let (seconds, app) = (began.elapsed().as_secs_f64(), &screen.app);
    let (ticks, pictures) = (app.known.status.tick - first, app.taken - taken);
    drop((screen, submitted));
    let (Ok(ends), Ok(_)) = (ends.join(), driver.join()) else {
        return Err(failure("a thread of it failed"));
    };

    let moments = (0..).map(|millisecond| began + Duration::from_millis(millisecond));
    let delay = |moment| Some(*ends.get(starts.partition_point(|start| *start < moment))? - moment);
    let mut delays: Vec<_> = moments.map_while(delay).collect();
    delays.sort();
    Ok(Measurements {
        frames: Vec::new(),
        headless_ticks_per_second: 0.0,
        watched_ticks_per_second: ticks as f64 / seconds,
        frames_per_second: starts.len() as f64 / seconds,
        pictures_per_second: pictures as f64 / seconds,
        input_delay: delays.get(delays.len() * 95 / 100).copied().unwrap_or_default(),
    })
}
