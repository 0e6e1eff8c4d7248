//! The work between ticks: statistics for the panels, and updates to the timeline. Each task is
//! throttled to a share of the time.

use std::sync::Arc;
use std::time::Duration;

use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{PARAMETERS, Result, Simulation};
use web_time::Instant;

use super::autosaver::Autosaver;
use super::keyframes::KeyframeMaker;
use super::messages::{Summary, Update, UpdateSender};
use super::series::Series;
use super::timeline::Timeline;
use crate::target::IN_BROWSER;

/// A first guess at the time that a keyframe takes.
const KEYFRAME_SECONDS_PER_POSITION: f64 = if IN_BROWSER { 3e-7 } else { 3e-8 };
/// After a keyframe that was packed beside the ticks, the cores rest this many times as long.
const REST_AFTER_PACKING: u32 = 10;
/// How often an idle driver looks for a keyframe that is being packed.
const PACKING_POLL: Duration = Duration::from_millis(100);
/// Above this many ticks per second an inspected cell would be unreadable, so it is not refreshed.
const MAX_INSPECTION_SPEED: f64 = 12.0;

struct Throttle {
    /// Whether the world has changed since the task last ran.
    stale: bool,
    next: Instant,
    min_interval: f64,
    /// The interval after a run, as a multiple of the time that the run took.
    cost_factor: f64,
    cost: Duration,
}

impl Throttle {
    fn new(min_interval: f64, cost_factor: f64) -> Self {
        Self { stale: true, next: Instant::now(), min_interval, cost_factor, cost: Duration::ZERO }
    }

    /// Returns the start time if the task should run.
    fn start_if_due(&self, immediately: bool) -> Option<Instant> {
        Some(Instant::now()).filter(|&now| self.stale && (immediately || now >= self.next))
    }

    fn record_run(&mut self, cost: Duration) {
        let interval = (cost.as_secs_f64() * self.cost_factor).max(self.min_interval);
        self.cost = cost;
        (self.stale, self.next) = (false, Instant::now() + Duration::from_secs_f64(interval));
    }
}

pub struct PeriodicTasks {
    summary: Throttle,
    lineage_summary: Throttle,
    histograms: Throttle,
    recording: Throttle,
    keyframe: Throttle,
    keyframe_maker: KeyframeMaker,
    is_inspection_stale: bool,
    /// How many painted discs the window has been sent. None after a jump in time.
    discs: Option<usize>,
    changed: Instant,
    /// The time of the last census, if the lineage summary has not been sent since.
    last_census: Option<Instant>,
    pub inspected: Option<[u32; 2]>,
    pub series: Series,
}

/// The driver's state, as far as the tasks need it.
pub struct TaskContext<'a> {
    /// Whether no ticks are waiting to run, so that the tasks need no throttling.
    pub idle: bool,
    pub speed: f64,
    pub batch_ticks: u64,
    pub wants_histograms: bool,
    pub highlight: &'a Highlight,
    /// None if no snapshot should be autosaved.
    pub autosaver: Option<&'a mut Autosaver>,
}

impl PeriodicTasks {
    pub fn new(world: &Simulation) -> Self {
        let mut keyframe = Throttle::new(5.0, 50.0);
        let area = world.scenario().size().area() as f64;
        keyframe.record_run(Duration::from_secs_f64(area * KEYFRAME_SECONDS_PER_POSITION));
        Self {
            summary: Throttle::new(0.5, 10.0),
            lineage_summary: Throttle::new(0.4, 10.0),
            histograms: Throttle::new(1.0, 30.0),
            recording: Throttle::new(2.0, 20.0),
            keyframe,
            keyframe_maker: KeyframeMaker::default(),
            is_inspection_stale: true,
            discs: None,
            changed: Instant::now(),
            last_census: Some(Instant::now()),
            inspected: None,
            series: Series::default(),
        }
    }

    pub fn world_changed(&mut self, world: &mut Simulation) {
        let Self { summary, lineage_summary, histograms, recording, keyframe, .. } = self;
        for task in [summary, lineage_summary, histograms, recording, keyframe] {
            task.stale = true;
        }
        (self.is_inspection_stale, self.changed) = (true, Instant::now());
        if is_at_census(world) {
            self.last_census = Some(Instant::now());
        }
    }

    /// Call this after a jump in time, which also changes the last census.
    pub fn world_replaced(&mut self, world: &mut Simulation) {
        self.world_changed(world);
        (self.last_census, self.discs) = (Some(Instant::now()), None);
    }

    /// In a browser, the time until an idle world's snapshot is stored. The delay keeps the driver
    /// free for a user who has just paused.
    pub fn snapshot_wait(&self) -> Option<Duration> {
        let idle_time = (5 * self.keyframe.cost).max(Duration::from_secs(2));
        IN_BROWSER.then(|| idle_time.saturating_sub(self.changed.elapsed()))
    }

    /// The time until the tasks should run again, if a keyframe is being packed.
    pub fn packing_wait(&self) -> Option<Duration> {
        self.keyframe_maker.is_busy().then_some(PACKING_POLL)
    }

    pub async fn run(
        &mut self,
        (world, timeline): (&mut Simulation, &mut Timeline),
        context: TaskContext<'_>,
        updates: &UpdateSender,
    ) -> Result<()> {
        let idle = context.idle;
        let discs = world.painted_discs().count();
        if self.discs.replace(discs) != Some(discs) {
            updates.send(Update::Painted(world.painted_discs().collect()));
        }
        // At a census the statistics are already counted.
        if self.summary.stale && is_at_census(world) {
            self.series.add(&world.statistics().await?);
        }
        if let Some(start) = self.summary.start_if_due(idle || is_at_census(world)) {
            let parameters =
                PARAMETERS.iter().map(|parameter| world.parameter(parameter)).collect();
            let values = world.scenario().values();
            let values = values.map(|(name, start)| world.value(name).unwrap_or(start)).collect();
            let statistics = world.statistics().await?;
            self.series.add(&statistics);
            updates.send(Update::Summary(Box::new(Summary {
                statistics,
                parameters,
                values,
                series: self.series.clone(),
                cautions: world.cautions(),
            })));
            self.summary.record_run(start.elapsed());
        }
        // The lineage is updated beside the ticks, and asking for the lineage summary waits for it. So
        // ask late, or just before the next census would wait for it anyway.
        let is_ready = |since: Instant| {
            idle || world.ticks_to_census() <= context.batch_ticks
                || since.elapsed().as_secs_f64() > 0.3
        };
        let is_slow = idle || context.speed < world.scenario().census_interval() as f64;
        let is_due = is_slow || self.last_census.is_some_and(is_ready);
        if let Some(start) = self.lineage_summary.start_if_due(idle).filter(|_| is_due) {
            let lineage_summary = if is_slow {
                world.current_lineage_summary().await?
            } else {
                world.lineage_summary().await?
            };
            let gone = match context.highlight {
                Highlight::Species(id) => world.is_extinct(*id).await?,
                // A sown organism's clade is missing until it is first counted, which is not
                // extinction.
                Highlight::Clade(name) => {
                    lineage_summary.clades.iter().all(|clade| clade.name != *name)
                        && world.scenario().organisms().all(|organism| organism.name != *name)
                }
                _ => false,
            };
            if gone {
                updates.send(Update::HighlightGone(context.highlight.clone()));
            }
            updates.send(Update::LineageSummary(Arc::new(lineage_summary)));
            self.last_census = None;
            self.lineage_summary.record_run(start.elapsed());
        }
        if let Some(start) = self.histograms.start_if_due(idle).filter(|_| context.wants_histograms)
        {
            updates.send(Update::Histograms(world.trait_histograms().await?));
            self.histograms.record_run(start.elapsed());
        }
        let readable = idle || context.speed <= MAX_INSPECTION_SPEED;
        if let Some(at) = self.inspected.filter(|_| readable && self.is_inspection_stale) {
            updates.send(Update::Inspection(Box::new(world.inspect(at).await?)));
            self.is_inspection_stale = false;
        }
        if let Some(start) = self.recording.start_if_due(idle) {
            timeline.extend_recording(world).await?;
            self.recording.record_run(start.elapsed());
        }
        let autosaver = context.autosaver.filter(|autosaver| autosaver.snapshot_is_stale);
        self.keyframe.stale |= autosaver.is_some();
        let is_idle_snapshot_due =
            idle && autosaver.is_some() && self.snapshot_wait() == Some(Duration::ZERO);
        let mut added = self.keyframe_maker.collect(timeline).await?;
        let may_start = added.is_none() && !self.keyframe_maker.is_busy();
        if let Some(start) = self
            .keyframe
            .start_if_due(is_idle_snapshot_due)
            .filter(|_| may_start && (!idle || is_idle_snapshot_due))
        {
            added = self.keyframe_maker.start(world, timeline).await?;
            self.keyframe.record_run(start.elapsed());
        }
        let Some(added) = added else { return Ok(()) };
        let rested = Instant::now() + REST_AFTER_PACKING * added.in_background;
        self.keyframe.next = self.keyframe.next.max(rested);
        if let Some(autosaver) =
            autosaver.filter(|saver| is_idle_snapshot_due || saver.wants_snapshot())
        {
            autosaver.store_snapshot(timeline, added.tick, added.bytes, updates);
            // The world may have changed while it was packed.
            autosaver.snapshot_is_stale = self.keyframe.stale;
        }
        Ok(())
    }
}

fn is_at_census(world: &Simulation) -> bool {
    world.tick().is_multiple_of(world.scenario().census_interval())
}
