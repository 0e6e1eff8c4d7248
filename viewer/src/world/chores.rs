//! What is done for the panels and the timeline between ticks, each within a share of the time.

use std::sync::Arc;
use std::time::Duration;

use gigaplate_engine::{Highlight, PARAMETERS, Result, Simulation};
use web_time::Instant;

use super::autosaver::Autosaver;
use super::{Count, News, Post, Timeline};
use crate::IN_PAGE;

/// A first guess at the time that a keyframe takes.
const KEYFRAME_SECONDS_A_POSITION: f64 = if IN_PAGE { 3e-7 } else { 3e-8 };
/// Faster than this, an inspected cell would be a blur, so it is left as it was found.
const READABLE_SPEED: f64 = 12.0;

struct Chore {
    /// Whether the world has changed since it was done.
    stale: bool,
    next: Instant,
    least_gap: f64,
    /// The gap after it, as a multiple of the time that it took.
    rest: f64,
    cost: Duration,
}

impl Chore {
    fn new(least_gap: f64, rest: f64) -> Self {
        Self { stale: true, next: Instant::now(), least_gap, rest, cost: Duration::ZERO }
    }

    /// Gives the time if it should start now.
    fn begin(&self, at_once: bool) -> Option<Instant> {
        Some(Instant::now()).filter(|&now| self.stale && (at_once || now >= self.next))
    }

    fn took(&mut self, cost: Duration) {
        let gap = (cost.as_secs_f64() * self.rest).max(self.least_gap);
        self.cost = cost;
        (self.stale, self.next) = (false, Instant::now() + Duration::from_secs_f64(gap));
    }
}

pub struct Chores {
    count: Chore,
    outline: Chore,
    histograms: Chore,
    recording: Chore,
    keyframe: Chore,
    is_inspection_stale: bool,
    /// How many painted discs the window knows of, if it knows this history.
    discs: Option<usize>,
    changed: Instant,
    /// When the last census that the outline lacks was taken.
    census: Option<Instant>,
    pub inspected: Option<[u32; 2]>,
}

/// What the chores need to know of the moment.
pub struct Moment<'a> {
    /// Whether no ticks are on their way, so that time costs nothing.
    pub idle: bool,
    pub speed: f64,
    pub stride: u64,
    pub wants_histograms: bool,
    pub highlight: &'a Highlight,
    /// None if this is no time for an autosave.
    pub autosaver: Option<&'a mut Autosaver>,
}

impl Chores {
    pub fn new(world: &Simulation) -> Self {
        let mut keyframe = Chore::new(5.0, 50.0);
        let area = world.scenario().size().area() as f64;
        keyframe.took(Duration::from_secs_f64(area * KEYFRAME_SECONDS_A_POSITION));
        Self {
            count: Chore::new(0.5, 10.0),
            outline: Chore::new(0.4, 10.0),
            histograms: Chore::new(1.0, 30.0),
            recording: Chore::new(2.0, 20.0),
            keyframe,
            is_inspection_stale: true,
            discs: None,
            changed: Instant::now(),
            census: Some(Instant::now()),
            inspected: None,
        }
    }

    pub fn world_changed(&mut self, world: &mut Simulation) {
        let Self { count, outline, histograms, recording, keyframe, .. } = self;
        for chore in [count, outline, histograms, recording, keyframe] {
            chore.stale = true;
        }
        (self.is_inspection_stale, self.changed) = (true, Instant::now());
        if is_at_census(world) {
            self.census = Some(Instant::now());
        }
    }

    /// After a jump in time, when even the census is another.
    pub fn world_replaced(&mut self, world: &mut Simulation) {
        self.world_changed(world);
        (self.census, self.discs) = (Some(Instant::now()), None);
    }

    /// Until a page stores a snapshot of a world at rest. Someone who has just paused wants the driver.
    pub fn snapshot_wait(&self) -> Option<Duration> {
        let stillness = (5 * self.keyframe.cost).max(Duration::from_secs(2));
        IN_PAGE.then(|| stillness.saturating_sub(self.changed.elapsed()))
    }

    pub async fn run(
        &mut self,
        (world, timeline): (&mut Simulation, &mut Timeline),
        moment: Moment<'_>,
        post: &Post,
    ) -> Result<()> {
        let idle = moment.idle;
        let discs = world.painted_discs().count();
        if self.discs.replace(discs) != Some(discs) {
            post.send(News::Painted(world.painted_discs().collect()));
        }
        // A census has counted already.
        if let Some(start) = self.count.begin(idle || is_at_census(world)) {
            let parameters = PARAMETERS.iter().map(|known| world.parameter(known)).collect();
            let statistics = world.statistics().await?;
            post.send(News::Count(Box::new(Count {
                statistics,
                parameters,
                cautions: world.cautions(),
            })));
            self.count.took(start.elapsed());
        }
        // The genealogy works beside the ticks, and is not hurried until the next census would.
        let ripe = |since: Instant| {
            idle || world.ticks_to_census() <= moment.stride || since.elapsed().as_secs_f64() > 0.3
        };
        let is_census_far = idle || moment.speed < world.scenario().census_interval() as f64;
        let is_due = is_census_far || self.census.is_some_and(ripe);
        if let Some(start) = self.outline.begin(idle).filter(|_| is_due) {
            let outline = if is_census_far {
                world.current_outline().await?
            } else {
                world.outline().await?
            };
            let gone = match moment.highlight {
                Highlight::Species(id) => world.is_extinct(*id).await?,
                // That of an organism is missing only until it is first counted.
                Highlight::Clade(name) => {
                    outline.clades.iter().all(|clade| clade.name != *name)
                        && world.scenario().organisms().all(|organism| organism.name != *name)
                }
                _ => false,
            };
            if gone {
                post.send(News::Gone(moment.highlight.clone()));
            }
            post.send(News::Outline(Arc::new(outline)));
            self.census = None;
            self.outline.took(start.elapsed());
        }
        if let Some(start) = self.histograms.begin(idle).filter(|_| moment.wants_histograms) {
            post.send(News::Histograms(world.trait_histograms().await?));
            self.histograms.took(start.elapsed());
        }
        let readable = idle || moment.speed <= READABLE_SPEED;
        if let Some(at) = self.inspected.filter(|_| readable && self.is_inspection_stale) {
            post.send(News::Inspection(Box::new(world.inspect(at).await?)));
            self.is_inspection_stale = false;
        }
        if let Some(start) = self.recording.begin(idle) {
            timeline.note(world).await?;
            self.recording.took(start.elapsed());
        }
        let autosaver = moment.autosaver.filter(|autosaver| autosaver.lacks_snapshot);
        self.keyframe.stale |= autosaver.is_some();
        let at_rest = idle && autosaver.is_some() && self.snapshot_wait() == Some(Duration::ZERO);
        if let Some(start) = self.keyframe.begin(at_rest).filter(|_| !idle || at_rest) {
            let bytes = timeline.keep(world).await?;
            self.keyframe.took(start.elapsed());
            if let Some(autosaver) = autosaver.filter(|saver| at_rest || saver.wants_snapshot()) {
                autosaver.store_snapshot(timeline, world.tick(), bytes, post);
            }
        }
        Ok(())
    }
}

fn is_at_census(world: &Simulation) -> bool {
    world.tick().is_multiple_of(world.scenario().census_interval())
}
