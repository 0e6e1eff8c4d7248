//! The loop that owns the simulation: handle requests, draw, run periodic tasks, tick.

mod requests;

use std::time::Duration;

use async_channel::{Receiver, TryRecvError};
use futures_lite::future;
use futures_timer::Delay;
use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{Backend, Error, Result, Simulation, Size, runtime};
use web_time::Instant;

use super::autosaver::{Autosaver, TimelineState};
use super::messages::{Picture, PictureSpec, Request, Status, Update, UpdateSender};
use super::pacer::{FRAME_PERIOD, Pacer};
use super::tasks::{PeriodicTasks, TaskContext};
use super::timeline::Timeline;
use super::waiting::finish;

const MAX_DRAW_DELAY: Duration = Duration::from_millis(100);

pub struct Driver {
    backend: Backend,
    /// For a driver on the thread that draws.
    #[cfg(target_arch = "wasm32")]
    pub helper: Option<gigaplate_engine::viewing::Helper>,
    requests: Receiver<Request>,
    updates: UpdateSender,
    /// None before the first world, and after the device has failed.
    world: Option<(Simulation, PeriodicTasks)>,
    timeline: Option<Timeline>,
    autosaver: Autosaver,
    /// How many commands the window has sent in all.
    commands: u32,
    /// Whether the world has had commands that the timeline lacks.
    has_unrecorded_commands: bool,
    fast_size: Option<Size>,
    pacer: Pacer,
    /// The tick that a seek is heading for.
    target: Option<u64>,
    pauses_at_target: bool,
    wants_histograms: bool,
    schedule: DrawSchedule,
    last_status: Status,
}

/// Decides when the next picture is drawn.
struct DrawSchedule {
    wanted: Option<PictureSpec>,
    drawn: Option<PictureSpec>,
    /// Whether the world has changed since the last picture.
    stale: bool,
    /// Counts of pictures and opened worlds. See [`Request::Draw`].
    sent: u64,
    received: u64,
    next_frame: Instant,
    /// How long the last picture took.
    cost: Duration,
    /// How much longer ticks may postpone the next picture. It is bounded because in a browser
    /// every tick counts as blocked.
    delay_budget: Duration,
}

impl DrawSchedule {
    /// The time until a picture is due. None if none is needed.
    fn wait(&self) -> Option<Duration> {
        match self.wanted.as_ref().filter(|_| self.received == self.sent)? {
            wanted if Some(wanted) != self.drawn.as_ref() => Some(Duration::ZERO),
            _ => self.stale.then(|| self.next_frame.saturating_duration_since(Instant::now())),
        }
    }
}

impl Driver {
    pub fn new(backend: Backend, requests: Receiver<Request>, updates: UpdateSender) -> Self {
        let next_frame = Instant::now();
        Self {
            backend,
            #[cfg(target_arch = "wasm32")]
            helper: None,
            requests,
            updates,
            world: None,
            timeline: None,
            autosaver: Autosaver::new(None),
            commands: 0,
            has_unrecorded_commands: false,
            fast_size: None,
            pacer: Pacer::new(),
            target: None,
            pauses_at_target: true,
            wants_histograms: false,
            schedule: DrawSchedule {
                wanted: None,
                drawn: None,
                stale: true,
                sent: 0,
                received: 0,
                next_frame,
                cost: Duration::ZERO,
                delay_budget: MAX_DRAW_DELAY,
            },
            last_status: Status::default(),
        }
    }

    /// Runs until the window closes or the device is lost, and returns the world's timeline.
    /// `yield_now` lets requests in where they arrive on the same thread.
    pub async fn run(mut self, yield_now: impl AsyncFn()) -> Option<Timeline> {
        loop {
            match self.iterate().await {
                Ok(true) => yield_now().await,
                Ok(false) | Err(Error::Gpu(runtime::Error::DeviceLost(_))) => break,
                Err(error) => {
                    self.pause();
                    self.report(&error);
                    // Drawing again would fail again, so wait for a new request.
                    self.schedule.wanted = None;
                    match self.requests.recv().await {
                        Ok(request) => self.handle_or_report(request).await,
                        Err(_) => break,
                    }
                }
            }
        }
        // On a lost device this fails, and leaves the timeline as it was.
        let _ = self.save_before_closing().await;
        self.timeline
    }

    fn report(&self, error: &Error) {
        self.updates.send(Update::Busy(None));
        self.updates.send(Update::Failed(error.to_string()));
    }

    async fn handle_or_report(&mut self, request: Request) {
        if let Err(error) = self.handle(request).await {
            self.report(&error);
        }
    }

    /// One pass of the loop. Returns whether the window is still open.
    async fn iterate(&mut self) -> Result<bool> {
        // Only the requests already queued, or a steady stream of dabs would keep the picture from
        // being drawn.
        for _ in 0..=self.requests.len() {
            match self.requests.try_recv() {
                Ok(request) => self.handle_or_report(request).await,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Closed) => return Ok(false),
            }
        }
        if self.autosave_wait() == Some(Duration::ZERO) {
            self.autosave().await?;
        }
        self.draw().await?;
        self.run_tasks().await?;
        self.send_status();
        if self.tick().await? {
            return Ok(true);
        }
        let tick_wait = self.pacer.wait().filter(|_| !self.is_idle());
        let waits = self.world.as_ref().map(|(_, tasks)| {
            let wants_snapshot = self.autosaver.snapshot_is_stale && self.is_idle();
            let snapshot = tasks.snapshot_wait().filter(|_| wants_snapshot);
            [tick_wait, self.schedule.wait(), self.autosave_wait(), snapshot, tasks.packing_wait()]
        });
        let request = async { Some(self.requests.recv().await) };
        let request = match waits.into_iter().flatten().flatten().min() {
            Some(wait) => {
                let timeout = async {
                    Delay::new(wait).await;
                    None
                };
                future::or(request, timeout).await
            }
            None => request.await,
        };
        match request {
            Some(Ok(request)) => self.handle_or_report(request).await,
            Some(Err(_)) => return Ok(false),
            None => {}
        }
        Ok(true)
    }

    fn is_idle(&self) -> bool {
        let can_run = self.world.as_ref().is_some_and(|(world, _)| world.stopped().is_none());
        !can_run || (self.target.is_none() && self.pacer.speed() == 0.0)
    }

    fn pause(&mut self) {
        self.target = None;
        self.pacer.set_speed(0.0);
        self.updates.send(Update::Paused);
    }

    async fn tick(&mut self) -> Result<bool> {
        let Some((world, _)) = self.world.as_ref().filter(|_| !self.is_idle()) else {
            self.target = None;
            if self.world.is_some() && self.pacer.speed() > 0.0 {
                self.pause();
            }
            return Ok(false);
        };
        let ticks = match self.target {
            Some(target) => self.pacer.batch_ticks().min(target - world.tick()),
            None => self.pacer.due(),
        };
        let ticks = ticks.min(world.ticks_to_census());
        if ticks > 0 {
            self.step(ticks).await?;
        }
        Ok(ticks > 0)
    }

    async fn step(&mut self, ticks: u64) -> Result<()> {
        self.record_branch().await?;
        let Some((world, tasks)) = &mut self.world else { return Ok(()) };
        let mut start = None;
        if self.pacer.wants_timing() {
            finish(&self.backend).await?;
            start = Some(Instant::now());
        }
        world.step(ticks).await?;
        if start.is_some() {
            finish(&self.backend).await?;
        }
        let timing = start.map(|start| start.elapsed());
        self.pacer.record_ticks(ticks, timing);
        // Time that the ticks spent blocked behind a frame is given back to them before the next
        // picture.
        if let Some(timing) = timing.filter(|_| self.pacer.is_slow()) {
            let blocked = self.pacer.time_blocked(ticks, timing).min(self.schedule.delay_budget);
            self.schedule.delay_budget -= blocked;
            self.schedule.next_frame = self.schedule.next_frame.max(Instant::now() + blocked);
        }
        world.slice_work(self.pacer.slices());
        tasks.world_changed(world);
        (self.schedule.stale, self.autosaver.snapshot_is_stale) = (true, true);
        let arrives = self.target.take_if(|target| *target <= world.tick()).is_some();
        if arrives && self.pauses_at_target && self.pacer.speed() > 0.0 {
            self.pause();
        }
        Ok(())
    }

    async fn draw(&mut self) -> Result<()> {
        let (schedule, start) = (&mut self.schedule, Instant::now());
        let due = schedule.wanted.clone().filter(|_| schedule.wait() == Some(Duration::ZERO));
        let (Some(spec), Some((world, _))) = (due, &mut self.world) else { return Ok(()) };
        let drawing = world.draw(spec.view, &spec.highlight, &spec.layers).await?;
        if self.pacer.is_slow() {
            finish(&self.backend).await?;
        }
        // Aim for 60 pictures a second, but at most a quarter of the time. The lower of the last
        // two costs is used, since one may have included compiling shaders.
        let (now, cost) = (Instant::now(), start.elapsed());
        let cost = std::mem::replace(&mut schedule.cost, cost).min(cost);
        schedule.next_frame = (schedule.next_frame + FRAME_PERIOD)
            .clamp(now + 3 * cost, now + FRAME_PERIOD.max(3 * cost));
        (schedule.drawn, schedule.stale, schedule.sent) =
            (Some(spec.clone()), false, schedule.sent + 1);
        schedule.delay_budget = MAX_DRAW_DELAY;
        let legend = world.legend(spec.view);
        self.updates.send(Update::Picture(Box::new(Picture { spec, drawing, legend })));
        Ok(())
    }

    async fn run_tasks(&mut self) -> Result<()> {
        self.record_branch().await?;
        let idle = self.is_idle();
        let (Some((world, tasks)), Some(timeline)) = (&mut self.world, &mut self.timeline) else {
            return Ok(());
        };
        let context = TaskContext {
            idle,
            speed: if self.target.is_some() { f64::INFINITY } else { self.pacer.speed() },
            batch_ticks: self.pacer.batch_ticks(),
            wants_histograms: self.wants_histograms,
            highlight: self
                .schedule
                .wanted
                .as_ref()
                .map_or(&Highlight::Everything, |s| &s.highlight),
            // No snapshot is autosaved in the middle of a seek.
            autosaver: self.target.is_none().then_some(&mut self.autosaver),
        };
        tasks.run((world, timeline), context, &self.updates).await
    }

    /// Puts new commands in the timeline. It is done lazily, so that a stroke of many dabs needs it
    /// once.
    async fn record_branch(&mut self) -> Result<()> {
        if let (true, Some((world, _)), Some(timeline)) =
            (self.has_unrecorded_commands, &mut self.world, &mut self.timeline)
            && timeline.branch(world).await?
            && let Some(old) = timeline.set_aside.last()
        {
            self.updates.send(Update::SetAside(timeline.set_aside.len() - 1, old.tick()));
        }
        self.has_unrecorded_commands = false;
        Ok(())
    }

    /// Brings the timeline up to the world.
    async fn update_timeline(&mut self) -> Result<()> {
        self.record_branch().await?;
        if let (Some((world, _)), Some(timeline)) = (&mut self.world, &mut self.timeline) {
            timeline.extend_recording(world).await?;
            timeline.position = self.target.unwrap_or(world.tick());
        }
        Ok(())
    }

    fn timeline_state(&self) -> Option<TimelineState> {
        let (world, _) = self.world.as_ref()?;
        let running = self.pacer.speed() > 0.0 && !(self.target.is_some() && self.pauses_at_target);
        Some(TimelineState {
            position: self.target.unwrap_or(world.tick()),
            running,
            commands: self.commands,
        })
    }

    fn autosave_wait(&self) -> Option<Duration> {
        self.autosaver.wait(self.timeline_state()?)
    }

    async fn autosave(&mut self) -> Result<()> {
        self.update_timeline().await?;
        match (self.timeline_state(), &mut self.timeline) {
            (Some(state), Some(timeline)) => {
                self.autosaver.store_timeline(timeline, state, &self.updates)
            }
            _ => Ok(()),
        }
    }

    /// Autosaves whatever is not yet stored.
    async fn save_before_closing(&mut self) -> Result<()> {
        self.update_timeline().await?;
        if self.autosave_wait().is_some() {
            self.autosave().await?;
        }
        if let (true, Some((world, _)), Some(timeline)) =
            (self.autosaver.snapshot_is_stale, &mut self.world, &mut self.timeline)
        {
            let bytes = timeline.add_keyframe(world).await?;
            self.autosaver.store_snapshot(timeline, world.tick(), bytes, &self.updates);
        }
        Ok(())
    }

    /// While the world runs, the status is sent only along with a picture.
    fn send_status(&mut self) {
        let (Some((world, _)), Some(timeline)) = (&self.world, &self.timeline) else { return };
        let idle = self.is_idle();
        if self.schedule.stale && !idle {
            return;
        }
        let status = Status {
            tick: world.tick(),
            last_tick: timeline.recording.tick().max(world.tick()),
            target: self.target.filter(|_| !idle),
            keyframes: timeline.keyframe_ticks().collect(),
            set_aside: timeline.set_aside.iter().map(|old| (old.tick(), old.commands())).collect(),
            ticks_per_second: if idle { 0.0 } else { self.pacer.ticks_per_second() },
            stop: world.stopped().cloned(),
        };
        if status != self.last_status {
            self.last_status = status.clone();
            self.updates.send(Update::Status(status));
        }
    }
}
