//! A world's past: its recording, the histories that are set aside, and keyframes, which are
//! snapshots to replay from.
//!
//! All of it is in the CPU's memory, so it survives a lost device.

use std::io::Cursor;
use std::sync::Arc;

use gigaplate_engine::{
    Backend, BuiltIn, Recording, Result, Scenario, ScenarioBuilder, Simulation, Snapshot,
};

use crate::storage::autosaves::AutosaveId;
use crate::storage::file::Bytes;
use crate::target::IN_BROWSER;

/// The memory for keyframes. The newest is kept even if it is larger.
pub const BUDGET_BYTES: usize = if IN_BROWSER { 256 << 20 } else { 1 << 30 };
const MAX_KEYFRAMES: usize = 64;
pub const MAX_SET_ASIDE: usize = 100;

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Timeline {
    pub autosave_id: AutosaveId,
    /// The current history, up to the furthest tick that it has reached.
    pub recording: Recording,
    /// The tick that the world is at, or is going to.
    pub position: u64,
    /// Histories that were replaced by a command in their past.
    pub set_aside: Vec<Recording>,
    /// What the scenario was built from, if that is known.
    pub source: Option<ScenarioBuilder>,
    /// An edit of the scenario's text that has not been run.
    pub edit: Option<String>,
    /// Sorted by tick.
    keyframes: Vec<Keyframe>,
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
struct Keyframe {
    recording: Recording,
    bytes: Bytes,
    /// Whether it belongs to the current history.
    is_current: bool,
}

impl Timeline {
    pub fn new(autosave_id: AutosaveId, recording: Recording, position: u64) -> Self {
        let (set_aside, keyframes) = (Vec::new(), Vec::new());
        Self { autosave_id, recording, position, set_aside, source: None, edit: None, keyframes }
    }

    /// Takes a text that came beside the recording. It gets no folder, and so can read no file.
    pub fn set_text(&mut self, text: Option<&str>) {
        self.source = text.map(|text| Scenario::from_toml(self.recording.scenario().name(), text));
    }

    /// The scenario's text, unless it is unknown or built in.
    pub fn text_to_store(&self) -> Option<String> {
        let built_in = BuiltIn::named(self.recording.scenario().name()).ok();
        let text = self.source.as_ref()?.text();
        built_in.is_none_or(|built_in| built_in.toml != text).then(|| text.to_owned())
    }

    fn current(&self) -> impl DoubleEndedIterator<Item = &Keyframe> {
        self.keyframes.iter().filter(|keyframe| keyframe.is_current)
    }

    pub fn keyframe_ticks(&self) -> impl Iterator<Item = u64> {
        self.current().map(|keyframe| keyframe.recording.tick())
    }

    /// The most commands in any of its histories.
    pub fn commands(&self) -> usize {
        self.set_aside.iter().map(Recording::commands).fold(self.recording.commands(), usize::max)
    }

    /// Whether running on from `now` reaches `tick` sooner than loading a keyframe would.
    pub fn is_faster_to_run_on(&self, now: u64, tick: u64) -> bool {
        now <= tick && !self.keyframe_ticks().any(|kept| now < kept && kept <= tick)
    }

    /// Builds a world from the last keyframe at or before the position. It follows the current
    /// history.
    pub async fn build_world(&self, backend: &Backend) -> Result<Simulation> {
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
    pub async fn extend_recording(&mut self, world: &mut Simulation) -> Result<()> {
        if world.tick() > self.recording.tick() {
            self.recording = world.recording().await?;
        }
        Ok(())
    }

    /// Takes the world's recording after a command. Returns whether the old history went further,
    /// and so was set aside.
    pub async fn branch(&mut self, world: &mut Simulation) -> Result<bool> {
        let old = std::mem::replace(&mut self.recording, world.recording().await?);
        self.position = world.tick();
        for keyframe in &mut self.keyframes {
            keyframe.is_current &= keyframe.recording.tick() <= world.tick();
        }
        let had_future = old.tick() > world.tick();
        self.set_aside.extend(had_future.then_some(old));
        self.set_aside.drain(..self.set_aside.len().saturating_sub(MAX_SET_ASIDE));
        Ok(had_future)
    }

    /// Swaps the current history with one that was set aside, and moves to its end.
    pub fn restore(&mut self, index: usize) {
        let Some(other) = self.set_aside.get_mut(index) else { return };
        std::mem::swap(&mut self.recording, other);
        self.position = self.recording.tick();
        for keyframe in &mut self.keyframes {
            keyframe.is_current = self.recording.continues(&keyframe.recording);
        }
    }

    pub async fn add_keyframe(&mut self, world: &mut Simulation) -> Result<Bytes> {
        self.extend_recording(world).await?;
        let mut bytes = Vec::new();
        world.save(&mut bytes).await?;
        bytes.shrink_to_fit();
        let bytes = Arc::new(bytes);
        self.insert(world.recording().await?, Arc::clone(&bytes), BUDGET_BYTES);
        Ok(bytes)
    }

    /// Takes a snapshot of any of its histories as a keyframe.
    pub fn import_keyframe(&mut self, recording: Recording, bytes: Bytes) {
        self.insert(recording, bytes, usize::MAX);
    }

    /// Adds a keyframe. Over the budget it drops keyframes of other histories first, and then those
    /// whose loss leaves the shortest replay.
    pub fn insert(&mut self, recording: Recording, bytes: Bytes, budget: usize) {
        let (tick, is_current) = (recording.tick(), self.recording.continues(&recording));
        let kept = &mut self.keyframes;
        let tick_of = |keyframe: &Keyframe| keyframe.recording.tick();
        kept.retain(|other| (tick_of(other), other.is_current) != (tick, is_current));
        let place = kept.partition_point(|other| tick_of(other) < tick);
        kept.insert(place, Keyframe { recording, bytes, is_current });
        while kept.len() > MAX_KEYFRAMES
            || kept.iter().map(|kept| kept.bytes.len()).sum::<usize>() > budget
        {
            let gap = |index: &usize| {
                tick_of(&kept[index + 1])
                    - index.checked_sub(1).map_or(0, |index| tick_of(&kept[index]))
            };
            let from_other_history = kept.iter().position(|keyframe| !keyframe.is_current);
            let Some(evicted) = from_other_history.or((0..kept.len() - 1).min_by_key(gap)) else {
                return;
            };
            kept.remove(evicted);
        }
    }
}
