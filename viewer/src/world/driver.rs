//! The loop that owns the simulation: take orders, draw, do chores, tick.

use std::time::Duration;

use async_channel::{Receiver, TryRecvError};
use futures_lite::future;
use futures_timer::Delay;
use gigaplate_engine::{Backend, Design, Error, Highlight, Result, Simulation, Size, runtime};
use web_time::Instant;

use super::chores::{Chores, Moment};
use super::opening::Opened;
use super::pace::Pace;
use super::{About, News, Order, Post, Shot, Sight, Start, Status, Timeline};
use crate::files::File;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

const LONGEST_REST: Duration = Duration::from_millis(100);

pub struct Driver {
    backend: Backend,
    orders: Receiver<Order>,
    post: Post,
    /// It is missing only until one has been made, or after the device has failed.
    world: Option<(Simulation, Chores)>,
    timeline: Option<Timeline>,
    world_number: u64,
    /// Whether the world has changed since it was opened or autosaved.
    unsaved: bool,
    /// Whether commands have been made that the timeline lacks.
    branched: bool,
    lively: Option<Size>,
    pace: Pace,
    target: Option<u64>,
    wants_histograms: bool,
    easel: Easel,
    told: Status,
}

/// What the window wants to see, and what it has.
struct Easel {
    wanted: Option<Sight>,
    drawn: Option<Sight>,
    stale: bool,
    sent: u64,
    taken: u64,
    next_frame: Instant,
}

impl Easel {
    /// Until a drawing is due, if one is wanted.
    fn wait(&self) -> Option<Duration> {
        match self.wanted.as_ref().filter(|_| self.taken == self.sent)? {
            wanted if Some(wanted) != self.drawn.as_ref() => Some(Duration::ZERO),
            _ => self.stale.then(|| self.next_frame.saturating_duration_since(Instant::now())),
        }
    }
}

pub async fn finish(backend: &Backend) -> Result<()> {
    match backend {
        Backend::Gpu(gpu) => Ok(gpu.finished().await?),
        _ => Ok(()),
    }
}

impl Driver {
    pub fn new(backend: Backend, orders: Receiver<Order>, post: Post) -> Self {
        let next_frame = Instant::now();
        Self {
            backend,
            orders,
            post,
            world: None,
            timeline: None,
            world_number: 0,
            unsaved: false,
            branched: false,
            lively: None,
            pace: Pace::new(),
            target: None,
            wants_histograms: false,
            easel: Easel { wanted: None, drawn: None, stale: true, sent: 0, taken: 0, next_frame },
            told: Status::default(),
        }
    }

    /// Runs until the window closes or the device is lost, and gives what is left of the world.
    pub async fn run(mut self) -> Option<Timeline> {
        loop {
            match self.turn().await {
                Ok(true) => {}
                Ok(false) | Err(Error::Gpu(runtime::Error::DeviceLost(_))) => break,
                Err(error) => {
                    self.pause();
                    self.post.send(News::Busy(None));
                    self.post.send(News::Failed(error.to_string()));
                    // The same would fail again, so it waits to be told something new.
                    self.easel.wanted = None;
                    match self.orders.recv().await {
                        Ok(order) => self.obey_or_tell(order).await,
                        Err(_) => break,
                    }
                }
            }
        }
        // On a lost device this fails, and the timeline stands as it was.
        let _ = self.autosave().await;
        self.timeline
    }

    async fn obey_or_tell(&mut self, order: Order) {
        if let Err(error) = self.obey(order).await {
            self.post.send(News::Busy(None));
            self.post.send(News::Failed(error.to_string()));
        }
    }

    /// Says whether the window is still there.
    async fn turn(&mut self) -> Result<bool> {
        // Only those that are here now, or a busy brush would keep the picture from changing.
        for _ in 0..=self.orders.len() {
            match self.orders.try_recv() {
                Ok(order) => self.obey_or_tell(order).await,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Closed) => return Ok(false),
            }
        }
        self.draw().await?;
        self.do_chores().await?;
        self.tell_status();
        if self.tick().await? {
            return Ok(true);
        }
        let ticking = self.pace.wait().filter(|_| !self.is_idle());
        let order = async { Some(self.orders.recv().await) };
        let order = match ticking
            .into_iter()
            .chain(self.easel.wait().filter(|_| self.world.is_some()))
            .min()
        {
            Some(wait) => future::or(order, async { Some(Delay::new(wait).await).and(None) }).await,
            None => order.await,
        };
        match order {
            Some(Ok(order)) => self.obey_or_tell(order).await,
            Some(Err(_)) => return Ok(false),
            None => {}
        }
        Ok(true)
    }

    fn is_idle(&self) -> bool {
        let can_run = self.world.as_ref().is_some_and(|(world, _)| world.stopped().is_none());
        !can_run || (self.target.is_none() && self.pace.speed() == 0.0)
    }

    fn pause(&mut self) {
        self.target = None;
        self.pace.set_speed(0.0);
        self.post.send(News::Paused);
    }

    async fn tick(&mut self) -> Result<bool> {
        let Some((world, _)) = self.world.as_ref().filter(|_| !self.is_idle()) else {
            self.target = None;
            return Ok(false);
        };
        let ticks = match self.target {
            Some(target) => self.pace.stride().min(target - world.tick()),
            None => self.pace.due(),
        };
        let ticks = ticks.min(world.ticks_to_census());
        if ticks > 0 {
            self.step(ticks).await?;
        }
        Ok(ticks > 0)
    }

    async fn step(&mut self, ticks: u64) -> Result<()> {
        self.settle_branch().await?;
        let Some((world, chores)) = &mut self.world else { return Ok(()) };
        let mut start = None;
        if self.pace.wants_timing() {
            finish(&self.backend).await?;
            start = Some(Instant::now());
        }
        world.step(ticks).await?;
        if start.is_some() {
            finish(&self.backend).await?;
        }
        let timing = start.map(|start| start.elapsed());
        self.pace.ran(ticks, timing);
        // Where frames are slow, the ticks get as long again before the next picture.
        if let Some(timing) = timing.filter(|_| self.pace.is_slow()) {
            let waited = self.pace.waited(ticks, timing).min(LONGEST_REST);
            self.easel.next_frame = self.easel.next_frame.max(Instant::now() + waited);
        }
        world.slice_work(self.pace.slices());
        chores.world_changed(world);
        (self.easel.stale, self.unsaved) = (true, true);
        self.target.take_if(|target| *target <= world.tick());
        Ok(())
    }

    async fn draw(&mut self) -> Result<()> {
        let (easel, start) = (&mut self.easel, Instant::now());
        let due = easel.wanted.clone().filter(|_| easel.wait() == Some(Duration::ZERO));
        let (Some(sight), Some((world, _))) = (due, &mut self.world) else { return Ok(()) };
        let drawing = world.draw(sight.view, &sight.highlight, &sight.layers).await?;
        if self.pace.is_slow() {
            finish(&self.backend).await?;
        }
        // Sixty a second on average, unless that would take over a quarter of the time.
        let (now, cost) = (Instant::now(), start.elapsed());
        easel.next_frame =
            (easel.next_frame + FRAME).clamp(now + 3 * cost, now + FRAME.max(3 * cost));
        (easel.drawn, easel.stale, easel.sent) = (Some(sight.clone()), false, easel.sent + 1);
        let legend = world.legend(sight.view);
        self.post.send(News::Shot(Box::new(Shot { sight, drawing, legend })));
        Ok(())
    }

    async fn do_chores(&mut self) -> Result<()> {
        self.settle_branch().await?;
        let idle = self.is_idle();
        let (Some((world, chores)), Some(timeline)) = (&mut self.world, &mut self.timeline) else {
            return Ok(());
        };
        let moment = Moment {
            idle,
            speed: if self.target.is_some() { f64::INFINITY } else { self.pace.speed() },
            stride: self.pace.stride(),
            wants_histograms: self.wants_histograms,
            highlight: self.easel.wanted.as_ref().map_or(&Highlight::Everything, |s| &s.highlight),
            world_number: self.world_number,
        };
        chores.run((world, timeline), moment, &self.post).await
    }

    /// Once for all the commands of a stroke.
    async fn settle_branch(&mut self) -> Result<()> {
        if let (true, Some((world, _)), Some(timeline)) =
            (self.branched, &mut self.world, &mut self.timeline)
        {
            timeline.branch(world).await?;
        }
        self.branched = false;
        Ok(())
    }

    /// While it runs, the status goes out with each shot and no more often.
    fn tell_status(&mut self) {
        let (Some((world, _)), Some(timeline)) = (&self.world, &self.timeline) else { return };
        let idle = self.is_idle();
        if self.easel.stale && !idle {
            return;
        }
        let status = Status {
            tick: world.tick(),
            horizon: timeline.recording.tick().max(world.tick()),
            target: self.target.filter(|_| !idle),
            keyframes: timeline.keyframe_ticks().collect(),
            ticks_per_second: if idle { 0.0 } else { self.pace.ticks_per_second() },
            stop: world.stopped().map(ToString::to_string),
        };
        if status != self.told {
            self.told = status.clone();
            self.post.send(News::Status(status));
        }
    }

    async fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Open(start) => self.open(start).await?,
            Order::Look(sight, taken) => {
                (self.easel.wanted, self.easel.taken) = (Some(sight), taken)
            }
            Order::Speed(speed) => {
                self.pace.set_speed(speed);
                self.target = None;
            }
            Order::WantHistograms(wanted) => self.wants_histograms = wanted,
            Order::Step => self.step(1).await?,
            Order::Seek(tick) => self.seek(tick).await?,
            order => self.obey_on_world(order).await?,
        }
        Ok(())
    }

    async fn obey_on_world(&mut self, order: Order) -> Result<()> {
        let Some((world, chores)) = &mut self.world else { return Ok(()) };
        let command = match order {
            Order::Command(command) => command,
            Order::Inoculate(design, place) => inoculation(world, design, &place),
            Order::Inspect(at) => {
                let inspection = world.inspect(at).await?;
                chores.inspected = Some(at);
                self.post.send(News::Inspection(Box::new(inspection)));
                return Ok(());
            }
            Order::Locate(highlight) => {
                self.post.send(News::Located(world.locate(&highlight).await?));
                return Ok(());
            }
            order => return self.export(matches!(order, Order::ExportSnapshot)).await,
        };
        world.command(&command).await?;
        chores.world_changed(world);
        (self.easel.stale, self.unsaved, self.branched, self.target) = (true, true, true, None);
        Ok(())
    }

    async fn export(&mut self, whole: bool) -> Result<()> {
        let Some((world, _)) = &mut self.world else { return Ok(()) };
        let mut bytes = Vec::new();
        self.post.send(News::Busy(Some("Packing the world")));
        if whole {
            world.save(&mut bytes).await?
        } else {
            world.recording().await?.write(&mut bytes)?
        }
        let name = format!("{}.{}", file_stem(world), if whole { "gplate" } else { "gprec" });
        self.post.send(News::Busy(None));
        self.post.send(News::Export(File::new(name, bytes)));
        Ok(())
    }

    async fn autosave(&mut self) -> Result<()> {
        self.settle_branch().await?;
        if let (true, Some((world, _)), Some(timeline)) =
            (self.unsaved, &mut self.world, &mut self.timeline)
        {
            self.post.send(News::Autosave(self.world_number, timeline.keep(world).await?));
        }
        self.unsaved = false;
        Ok(())
    }

    fn install(&mut self, mut world: Simulation, chores: Option<Chores>, target: u64) {
        world.slice_work(self.pace.slices());
        let mut chores = chores.unwrap_or_else(|| Chores::new(&world));
        chores.world_replaced(&mut world);
        self.target = (target > world.tick()).then_some(target);
        self.world = Some((world, chores));
        self.easel.stale = true;
        self.post.send(News::Busy(None));
    }

    async fn seek(&mut self, tick: u64) -> Result<()> {
        self.settle_branch().await?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        if let Some((world, _)) = &mut self.world {
            timeline.note(world).await?;
            if timeline.is_on_the_way(world.tick(), tick) {
                self.target = (tick > world.tick()).then_some(tick);
                return Ok(());
            }
        }
        self.post.send(News::Busy(Some("Going back")));
        // The device may not have room for both.
        let chores = self.world.take().map(|(_, chores)| chores);
        let world = timeline.revisit(tick, &self.backend).await?;
        self.install(world, chores, tick);
        Ok(())
    }

    /// If the new world cannot be made, the old one comes back.
    async fn open(&mut self, start: Start) -> Result<()> {
        let (plan, commands) = start.check()?;
        self.post.send(News::Busy(Some("Making the world")));
        self.autosave().await?;
        let was_at = self.world.take().map(|(world, _)| world.tick());
        let Opened { world, timeline, target, shrunk_from } =
            match (plan.open(&self.backend, &mut self.lively).await, was_at) {
                (Err(error), Some(tick)) => return self.seek(tick).await.and(Err(error)),
                (opened, _) => opened?,
            };
        let (scenario, backend) = (world.scenario().clone(), self.backend.to_string());
        self.pace.start_world(scenario.size());
        self.post.send(News::Opened(Box::new(About { scenario, backend, shrunk_from })));
        (self.timeline, self.world_number) = (Some(timeline), self.world_number + 1);
        (self.easel.wanted, self.easel.drawn, self.told) = (None, None, Status::default());
        self.easel.sent += 1;
        self.install(world, None, target);
        for command in commands {
            self.obey_on_world(Order::Command(command)).await?;
        }
        Ok(())
    }
}

/// Such as `genesis-1200`.
fn file_stem(world: &Simulation) -> String {
    let name = std::path::Path::new(world.scenario().name()).file_stem().unwrap_or_default();
    format!("{}-{}", name.display(), world.tick())
}

fn inoculation(world: &Simulation, design: Design, place: &str) -> String {
    let design = design.named_apart_from(&world.scenario().organisms().collect::<Vec<_>>());
    let name = serde_json::Value::from(design.name.as_str());
    format!("do = 'inoculate'\norganism = {name}\n{place}\n{design}")
}
