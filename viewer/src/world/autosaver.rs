//! When the open world is autosaved: its timeline at once, and a snapshot now and then.

use std::time::Duration;

use gigaplate_engine::Result;
use web_time::Instant;

use super::{News, Post, Timeline, timeline_file};
use crate::IN_PAGE;
use crate::files::{Autosave, Bytes, File};

/// Between two timelines when the user has done something, and when the world has only run on.
const GAPS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
/// A page gets no time to save when it is closed, so it stores snapshots more often.
const SNAPSHOT_PERIOD: Duration = Duration::from_secs(if IN_PAGE { 10 } else { 60 });

/// What decides whether a stored timeline is still right.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    pub position: u64,
    pub running: bool,
    /// Those that the window has ever sent.
    pub commands: u32,
}

pub struct Autosaver {
    stored: Option<State>,
    /// When the last timeline was packed, and how long that took.
    packed: Option<(Instant, Duration)>,
    /// Whether the world has changed since a snapshot of it was stored.
    pub lacks_snapshot: bool,
    snapshot_stored: Instant,
}

impl Autosaver {
    pub fn new(stored: Option<State>) -> Self {
        Self { stored, packed: None, lacks_snapshot: false, snapshot_stored: Instant::now() }
    }

    /// Until the timeline is due, if it has changed.
    pub fn wait(&self, now: State) -> Option<Duration> {
        let has_only_run = now.running
            && self.stored.is_some_and(|stored| State { position: now.position, ..stored } == now);
        let gap = |(start, cost): (Instant, Duration)| {
            let gap = if has_only_run { GAPS[1].max(50 * cost) } else { GAPS[0].max(4 * cost) };
            gap.saturating_sub(start.elapsed())
        };
        (self.stored != Some(now)).then(|| self.packed.map_or(Duration::ZERO, gap))
    }

    pub fn wants_snapshot(&self) -> bool {
        self.lacks_snapshot && self.snapshot_stored.elapsed() >= SNAPSHOT_PERIOD
    }

    pub fn store_timeline(
        &mut self,
        timeline: &mut Timeline,
        state: State,
        post: &Post,
    ) -> Result<()> {
        let start = Instant::now();
        self.stored = Some(state);
        let bytes = timeline_file::write(timeline, state.running)?;
        send(timeline, state.position, bytes.into(), Some(state.commands), post);
        self.packed = Some((start, start.elapsed()));
        Ok(())
    }

    pub fn store_snapshot(
        &mut self,
        timeline: &mut Timeline,
        tick: u64,
        bytes: Bytes,
        post: &Post,
    ) {
        (self.lacks_snapshot, self.snapshot_stored) = (false, Instant::now());
        send(timeline, tick, bytes, None, post);
    }
}

fn send(timeline: &mut Timeline, tick: u64, bytes: Bytes, commands: Option<u32>, post: &Post) {
    let (scenario, count) = (timeline.recording.scenario(), timeline.commands());
    let name = timeline.identity.next_name(scenario, tick, count, commands.is_none());
    let file = File { bytes, ..File::new(name, Vec::new()) };
    post.send(News::Autosave(Autosave {
        file,
        origin: timeline.identity.origin.clone(),
        commands,
    }));
}
