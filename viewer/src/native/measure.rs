//! What the window costs, measured without one.

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use eframe::wgpu;
use gigaplate_engine::runtime::{self, Gpu, GpuOptions, interop};
use gigaplate_engine::{Backend, Highlight, Simulation};

use super::offscreen::Offscreen;
use super::{Error, start_driver};
use crate::camera::middle_of;
use crate::render::layers;
use crate::world::{About, Count, Link, News, Shot, Sight, Start, finish};

/// Pixels to a position. Between them they use each kind of layer, at its largest.
const ZOOMS: [f32; 12] = [0.12, 0.17, 0.24, 0.33, 0.48, 0.66, 1.0, 2.0, 7.0, 12.0, 32.0, 96.0];
const SIZE: [u32; 2] = [1920, 1080];
const SAMPLES: usize = 21;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// A frame of 1920×1080 pixels at one zoom, after a tick: from the world's planes to the screen.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FrameCost {
    /// Pixels to a position.
    pub zoom: f32,
    /// The median for the map alone, on the whole screen.
    pub map: Duration,
    /// The median with the panels, less the time to lay them out.
    pub window: Duration,
    /// The most bytes that a frame read from the GPU.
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

/// Times frames of `world`, then `ticks` of it with no window, and then the same in one. It blocks.
pub fn measure(
    mut world: Simulation,
    backend: &Backend,
    ticks: u64,
) -> Result<Measurements, Error> {
    let measured = pollster::block_on(async {
        let gpu = match backend {
            Backend::Gpu(gpu) => gpu.clone(),
            _ => Gpu::request(&GpuOptions::default().allow_software(true)).await?,
        };
        let frames = time_frames(&mut world, &gpu).await?;
        let mut snapshot = Vec::new();
        world.save(&mut snapshot).await?;
        let (start, first) = (Instant::now(), world.tick());
        world.step(ticks).await?;
        finish(backend).await?;
        let headless = (world.tick() - first) as f64 / start.elapsed().as_secs_f64();
        let last = world.tick();
        drop(world);
        let watched = watch(Start::file("the world", snapshot), (backend, &gpu), last)?;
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
) -> gigaplate_engine::Result<Vec<FrameCost>> {
    let ((orders, _unread), (tell, news)) =
        (async_channel::unbounded(), async_channel::unbounded());
    let mut screen = Offscreen::new(gpu, egui::Context::default(), Link { orders, news }, SIZE);
    let about =
        About { scenario: world.scenario().clone(), backend: String::new(), shrunk_from: None };
    let count = Count { statistics: world.statistics().await?, parameters: Vec::new() };
    for news in [
        News::Opened(about.into()),
        News::Count(count.into()),
        News::Outline(world.outline().await?.into()),
    ] {
        let _ = tell.try_send(news);
    }
    screen.lay_out(Vec::new());
    let samples = if gpu.report().kind == runtime::AdapterKind::Software { 1 } else { SAMPLES };

    let thickest = world.locate(&Highlight::Everything).await?.map(middle_of);
    let thickest = thickest.ok_or_else(|| failure("there are no cells to draw"))?;

    let mut costs = Vec::new();
    for zoom in ZOOMS {
        let (mut medians, mut read_back) = (Vec::new(), 0);
        for bare in [true, false] {
            let desk = &mut screen.app.desk;
            // From afar the world fills the screen, and from near by cells do.
            desk.camera.look_at(if zoom < 10.0 { desk.camera.world().center() } else { thickest });
            (desk.bare, desk.camera.zoom) = (bare, zoom);
            let mut times = Vec::new();
            // The first lays the panels out, and sizes the textures.
            for _ in 0..=samples {
                screen.lay_out(Vec::new());
                let layers =
                    layers::needed(&screen.app.desk.camera, 1.0, gpu.report().limits.texture_side);
                let sight =
                    Sight { view: screen.app.desk.view, highlight: Highlight::Everything, layers };
                // A change that costs nothing, after which the pyramid must be built again.
                world.command("{ do = 'kill', count = 0, where = { x = 0, y = 0 } }").await?;
                gpu.finished().await?;
                let (start, read) = (Instant::now(), gpu.memory().read_back);
                let drawing = world.draw(sight.view, &sight.highlight, &sight.layers).await?;
                let _ = tell.try_send(News::Shot(
                    Shot { legend: world.legend(sight.view), sight, drawing }.into(),
                ));
                screen.app.take_news();
                let index = Some(screen.render());
                let wait = wgpu::PollType::Wait { submission_index: index, timeout: None };
                interop::device(gpu).poll(wait).map_err(|error| failure(&error.to_string()))?;
                times.push(start.elapsed());
                read_back = read_back.max(gpu.memory().read_back - read);
            }
            times[1..].sort();
            medians.push(times[1 + samples / 2]);
            if bare && screen.pixels().await?.chunks(4).collect::<HashSet<_>>().len() < 50 {
                return Err(failure("its frame is blank"));
            }
        }
        costs.push(FrameCost { zoom, map: medians[0], window: medians[1], read_back });
    }
    Ok(costs)
}

/// Draws 60 frames a second until the world has reached tick `last`.
fn watch(
    start: Start,
    (backend, gpu): (&Backend, &Gpu),
    last: u64,
) -> gigaplate_engine::Result<Measurements> {
    let ctx = egui::Context::default();
    let (link, driver) = start_driver(backend.clone(), &ctx, Default::default());
    let mut screen = Offscreen::new(gpu, ctx, link, SIZE);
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
        let middle = egui::pos2(SIZE[0] as f32 / 3.0, SIZE[1] as f32 / 2.0);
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
