//! A world's past: its recording, and snapshots along the way to start a replay from.
//!
//! All of it is on the host, so it also outlives a lost device.

use std::io::Cursor;
use std::sync::Arc;

use gigaplate_engine::{Backend, Recording, Result, Simulation, Snapshot};

use crate::IN_PAGE;
use crate::files::Bytes;

/// The newest keyframe is kept even if it is larger.
const BUDGET_BYTES: usize = if IN_PAGE { 256 << 20 } else { 1 << 30 };
const MOST_KEYFRAMES: usize = 64;

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Timeline {
    /// As far as this history has been.
    pub recording: Recording,
    /// By tick.
    keyframes: Vec<(u64, Bytes)>,
}

impl Timeline {
    pub fn new(recording: Recording, keyframe: Option<Bytes>) -> Self {
        let keyframes = keyframe.map(|bytes| (recording.tick(), bytes)).into_iter().collect();
        Self { recording, keyframes }
    }

    pub fn keyframe_ticks(&self) -> impl Iterator<Item = u64> {
        self.keyframes.iter().map(|(tick, _)| *tick)
    }

    fn keyframe_before(&self, tick: u64) -> Option<&(u64, Bytes)> {
        self.keyframes.iter().rfind(|(kept, _)| *kept <= tick)
    }

    /// Whether a world at `now` reaches `tick` soonest by just going on.
    pub fn is_on_the_way(&self, now: u64, tick: u64) -> bool {
        now <= tick && self.keyframe_before(tick).is_none_or(|(kept, _)| *kept <= now)
    }

    /// A world at or before `tick`, which follows this history.
    pub async fn revisit(&self, tick: u64, backend: &Backend) -> Result<Simulation> {
        let Some((_, bytes)) = self.keyframe_before(tick) else {
            return Simulation::replay(&self.recording, backend).await;
        };
        let snapshot = Snapshot::open("a keyframe", Cursor::new(&bytes[..]))?;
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

    /// A command has given the world another future.
    pub async fn branch(&mut self, world: &mut Simulation) -> Result<()> {
        self.recording = world.recording().await?;
        self.keyframes.retain(|(tick, _)| *tick <= world.tick());
        Ok(())
    }

    pub async fn keep(&mut self, world: &mut Simulation) -> Result<Bytes> {
        self.note(world).await?;
        let mut bytes = Vec::new();
        world.save(&mut bytes).await?;
        bytes.shrink_to_fit();
        let bytes = Arc::new(bytes);
        self.insert(world.tick(), Arc::clone(&bytes), BUDGET_BYTES);
        Ok(bytes)
    }

    /// Past the budget it drops those that leave the shortest replays.
    pub fn insert(&mut self, tick: u64, bytes: Bytes, budget: usize) {
        let kept = &mut self.keyframes;
        kept.retain(|(other, _)| *other != tick);
        kept.insert(kept.partition_point(|(other, _)| *other < tick), (tick, bytes));
        while kept.len() > MOST_KEYFRAMES
            || kept.iter().map(|kept| kept.1.len()).sum::<usize>() > budget
        {
            let gap =
                |nth: &usize| kept[nth + 1].0 - nth.checked_sub(1).map_or(0, |nth| kept[nth].0);
            let Some(least_missed) = (0..kept.len() - 1).min_by_key(gap) else { return };
            kept.remove(least_missed);
        }
    }
}
