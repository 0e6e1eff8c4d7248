//! The loop that owns the simulation: take orders, draw, do chores, tick.

mod orders;

use std::time::Duration;

use async_channel::{Receiver, TryRecvError};
use futures_lite::future;
use futures_timer::Delay;
use gigaplate_engine::{Backend, Error, Highlight, Result, Simulation, Size, runtime};
use web_time::Instant;

use super::autosaver::{Autosaver, State};
use super::chores::{Chores, Moment};
use super::pace::Pace;
use super::{FRAME, News, Order, Post, Shot, Sight, Status, Timeline, finish};

const LONGEST_REST: Duration = Duration::from_millis(100);

pub struct Driver {
    backend: Backend,
    orders: Receiver<Order>,
    post: Post,
    /// It is missing only until one has been made, or after the device has failed.
    world: Option<(Simulation, Chores)>,
    timeline: Option<Timeline>,
    autosaver: Autosaver,
    /// Those that the window has sent.
    commands: u32,
    /// Whether commands have been made that the timeline lacks.
    branched: bool,
    lively: Option<Size>,
    pace: Pace,
    target: Option<u64>,
    /// Whether it pauses on reaching the target.
    pauses_there: bool,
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
    /// Of the last drawing.
    cost: Duration,
    /// How much longer the ticks may put off the next. In a browser every tick has had to wait.
    patience: Duration,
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

impl Driver {
    pub fn new(backend: Backend, orders: Receiver<Order>, post: Post) -> Self {
        let next_frame = Instant::now();
        Self {
            backend,
            orders,
            post,
            world: None,
            timeline: None,
            autosaver: Autosaver::new(None),
            commands: 0,
            branched: false,
            lively: None,
            pace: Pace::new(),
            target: None,
            pauses_there: true,
            wants_histograms: false,
            easel: Easel {
                wanted: None,
                drawn: None,
                stale: true,
                sent: 0,
                taken: 0,
                next_frame,
                cost: Duration::ZERO,
                patience: LONGEST_REST,
            },
            told: Status::default(),
        }
    }

    /// Runs until the window closes or the device is lost, and gives what is left of the world.
    /// `breathe` lets orders in, where they come through the same thread.
    pub async fn run(mut self, breathe: impl AsyncFn()) -> Option<Timeline> {
        loop {
            match self.turn().await {
                Ok(true) => breathe().await,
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
        let _ = self.leave().await;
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
        if self.autosave_wait() == Some(Duration::ZERO) {
            self.autosave().await?;
        }
        self.draw().await?;
        self.do_chores().await?;
        self.tell_status();
        if self.tick().await? {
            return Ok(true);
        }
        let ticking = self.pace.wait().filter(|_| !self.is_idle());
        let waits = self.world.as_ref().map(|(_, chores)| {
            let at_rest = self.autosaver.lacks_snapshot && self.is_idle();
            let snapshot = chores.snapshot_wait().filter(|_| at_rest);
            [ticking, self.easel.wait(), self.autosave_wait(), snapshot]
        });
        let order = async { Some(self.orders.recv().await) };
        let order = match waits.into_iter().flatten().flatten().min() {
            Some(wait) => {
                let alarm = async {
                    Delay::new(wait).await;
                    None
                };
                future::or(order, alarm).await
            }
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
            if self.world.is_some() && self.pace.speed() > 0.0 {
                self.pause();
            }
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
            let waited = self.pace.waited(ticks, timing).min(self.easel.patience);
            self.easel.patience -= waited;
            self.easel.next_frame = self.easel.next_frame.max(Instant::now() + waited);
        }
        world.slice_work(self.pace.slices());
        chores.world_changed(world);
        (self.easel.stale, self.autosaver.lacks_snapshot) = (true, true);
        let arrives = self.target.take_if(|target| *target <= world.tick()).is_some();
        if arrives && self.pauses_there && self.pace.speed() > 0.0 {
            self.pause();
        }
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
        // One that is slow only once has compiled its shaders.
        let (now, cost) = (Instant::now(), start.elapsed());
        let cost = std::mem::replace(&mut easel.cost, cost).min(cost);
        easel.next_frame =
            (easel.next_frame + FRAME).clamp(now + 3 * cost, now + FRAME.max(3 * cost));
        (easel.drawn, easel.stale, easel.sent) = (Some(sight.clone()), false, easel.sent + 1);
        easel.patience = LONGEST_REST;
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
            // Half-way to a tick is no place to come back to.
            autosaver: self.target.is_none().then_some(&mut self.autosaver),
        };
        chores.run((world, timeline), moment, &self.post).await
    }

    /// Once for all the commands of a stroke.
    async fn settle_branch(&mut self) -> Result<()> {
        if let (true, Some((world, _)), Some(timeline)) =
            (self.branched, &mut self.world, &mut self.timeline)
            && timeline.branch(world).await?
            && let Some(left) = timeline.set_aside.last()
        {
            self.post.send(News::SetAside(timeline.set_aside.len() - 1, left.tick()));
        }
        self.branched = false;
        Ok(())
    }

    /// Brings the timeline up to the world.
    async fn update_timeline(&mut self) -> Result<()> {
        self.settle_branch().await?;
        if let (Some((world, _)), Some(timeline)) = (&mut self.world, &mut self.timeline) {
            timeline.note(world).await?;
            timeline.position = self.target.unwrap_or(world.tick());
        }
        Ok(())
    }

    fn state(&self) -> Option<State> {
        let (world, _) = self.world.as_ref()?;
        let running = self.pace.speed() > 0.0 && !(self.target.is_some() && self.pauses_there);
        Some(State {
            position: self.target.unwrap_or(world.tick()),
            running,
            commands: self.commands,
        })
    }

    fn autosave_wait(&self) -> Option<Duration> {
        self.autosaver.wait(self.state()?)
    }

    async fn autosave(&mut self) -> Result<()> {
        self.update_timeline().await?;
        match (self.state(), &mut self.timeline) {
            (Some(state), Some(timeline)) => {
                self.autosaver.store_timeline(timeline, state, &self.post)
            }
            _ => Ok(()),
        }
    }

    /// Stores whatever of the world is not yet stored.
    async fn leave(&mut self) -> Result<()> {
        self.update_timeline().await?;
        if self.autosave_wait().is_some() {
            self.autosave().await?;
        }
        if let (true, Some((world, _)), Some(timeline)) =
            (self.autosaver.lacks_snapshot, &mut self.world, &mut self.timeline)
        {
            let bytes = timeline.keep(world).await?;
            self.autosaver.store_snapshot(timeline, world.tick(), bytes, &self.post);
        }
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
            set_aside: timeline
                .set_aside
                .iter()
                .map(|left| (left.tick(), left.commands()))
                .collect(),
            ticks_per_second: if idle { 0.0 } else { self.pace.ticks_per_second() },
            stop: world.stopped().cloned(),
        };
        if status != self.told {
            self.told = status.clone();
            self.post.send(News::Status(status));
        }
    }
}
