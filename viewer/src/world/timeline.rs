//! A world's past: its recording, the histories that it has left, and snapshots to replay from.
//!
//! All of it is on the host, so it also outlives a lost device.

use std::io::Cursor;
use std::sync::Arc;

use gigaplate_engine::{Backend, Recording, Result, Simulation, Snapshot};

use crate::IN_PAGE;
use crate::autosaves::Identity;
use crate::files::Bytes;

/// The newest keyframe is kept even if it is larger.
const BUDGET_BYTES: usize = if IN_PAGE { 256 << 20 } else { 1 << 30 };
const MOST_KEYFRAMES: usize = 64;
pub const MOST_SET_ASIDE: usize = 100;

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Timeline {
    pub identity: Identity,
    /// As far as this history has been.
    pub recording: Recording,
    /// The tick that the world is at, or is going to.
    pub position: u64,
    /// Histories that a command in their past has turned away from.
    pub set_aside: Vec<Recording>,
    /// By tick.
    keyframes: Vec<Keyframe>,
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
struct Keyframe {
    recording: Recording,
    bytes: Bytes,
    /// Whether it is of this history, and not of one that is set aside.
    is_current: bool,
}

impl Timeline {
    pub fn new(identity: Identity, recording: Recording, position: u64) -> Self {
        Self { identity, recording, position, set_aside: Vec::new(), keyframes: Vec::new() }
    }

    fn current(&self) -> impl DoubleEndedIterator<Item = &Keyframe> {
        self.keyframes.iter().filter(|keyframe| keyframe.is_current)
    }

    pub fn keyframe_ticks(&self) -> impl Iterator<Item = u64> {
        self.current().map(|keyframe| keyframe.recording.tick())
    }

    /// The most that any of its histories has.
    pub fn commands(&self) -> usize {
        self.set_aside.iter().map(Recording::commands).fold(self.recording.commands(), usize::max)
    }

    /// Whether a world at `now` reaches `tick` soonest by just going on.
    pub fn is_on_the_way(&self, now: u64, tick: u64) -> bool {
        now <= tick && !self.keyframe_ticks().any(|kept| now < kept && kept <= tick)
    }

    /// A world at or before its position, which follows this history.
    pub async fn revisit(&self, backend: &Backend) -> Result<Simulation> {
        let is_before = |keyframe: &&Keyframe| keyframe.recording.tick() <= self.position;
        let Some(keyframe) = self.current().rfind(is_before) else {
            return Simulation::replay(&self.recording, backend).await;
        };
        let snapshot = Snapshot::open("a keyframe", Cursor::new(&keyframe.bytes[..]))?;
        let mut world = Simulation::load(snapshot, backend).await?;
        world.follow(&self.recording).await?;
        Ok(world)
    }

    /// Extends the recording, if the world has gone beyond it.
    pub async fn note(&mut self, world: &mut Simulation) -> Result<()> {
        if world.tick() > self.recording.tick() {
            self.recording = world.recording().await?;
        }
        Ok(())
    }

    /// A command has given the world another future. Says whether it had one, which is set aside.
    pub async fn branch(&mut self, world: &mut Simulation) -> Result<bool> {
        let left = std::mem::replace(&mut self.recording, world.recording().await?);
        self.position = world.tick();
        for keyframe in &mut self.keyframes {
            keyframe.is_current &= keyframe.recording.tick() <= world.tick();
        }
        let had_future = left.tick() > world.tick();
        self.set_aside.extend(had_future.then_some(left));
        self.set_aside.drain(..self.set_aside.len().saturating_sub(MOST_SET_ASIDE));
        Ok(had_future)
    }

    /// Changes places with a history that was set aside, and goes to its end.
    pub fn restore(&mut self, nth: usize) {
        let Some(other) = self.set_aside.get_mut(nth) else { return };
        std::mem::swap(&mut self.recording, other);
        self.position = self.recording.tick();
        for keyframe in &mut self.keyframes {
            keyframe.is_current = self.recording.continues(&keyframe.recording);
        }
    }

    pub async fn keep(&mut self, world: &mut Simulation) -> Result<Bytes> {
        self.note(world).await?;
        let mut bytes = Vec::new();
        world.save(&mut bytes).await?;
        bytes.shrink_to_fit();
        let bytes = Arc::new(bytes);
        self.insert(world.recording().await?, Arc::clone(&bytes), BUDGET_BYTES);
        Ok(bytes)
    }

    /// Takes a snapshot of any of its histories as a keyframe.
    pub fn adopt(&mut self, recording: Recording, bytes: Bytes) {
        self.insert(recording, bytes, usize::MAX);
    }

    /// Past the budget it drops those of other histories, and then those that leave the shortest replays.
    pub fn insert(&mut self, recording: Recording, bytes: Bytes, budget: usize) {
        let (tick, is_current) = (recording.tick(), self.recording.continues(&recording));
        let kept = &mut self.keyframes;
        let tick_of = |keyframe: &Keyframe| keyframe.recording.tick();
        kept.retain(|other| (tick_of(other), other.is_current) != (tick, is_current));
        let place = kept.partition_point(|other| tick_of(other) < tick);
        kept.insert(place, Keyframe { recording, bytes, is_current });
        while kept.len() > MOST_KEYFRAMES
            || kept.iter().map(|kept| kept.bytes.len()).sum::<usize>() > budget
        {
            let gap = |nth: &usize| {
                tick_of(&kept[nth + 1]) - nth.checked_sub(1).map_or(0, |nth| tick_of(&kept[nth]))
            };
            let of_another = kept.iter().position(|keyframe| !keyframe.is_current);
            let Some(least_missed) = of_another.or((0..kept.len() - 1).min_by_key(gap)) else {
                return;
            };
            kept.remove(least_missed);
        }
    }
}
