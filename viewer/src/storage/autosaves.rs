//! The file names of autosaves, and the rule for which are kept, on the desktop and in a browser.
//!
//! A world is restored from a small file with its timeline. Its snapshots only shorten the replay.
//! No name is written twice, and a writer removes only its own timelines and the one that it
//! resumed, so two tabs need no lock.

use std::cmp::Reverse;
use std::hash::{BuildHasher as _, RandomState};
use std::time::Duration;

use gigaplate_engine::Scenario;
use web_time::{Instant, SystemTime, UNIX_EPOCH};

use super::file::scenario_stem;

pub const PREFIX: &str = "autosave-";
pub const NOT_FOUND_MESSAGE: &str = "That world is no longer stored here.";
/// How many timelines are kept: of worlds with no commands, and of worlds with some.
const MAX_TIMELINES: [usize; 2] = [50, 500];
/// How many worlds keep their snapshots.
const MAX_WITH_SNAPSHOTS: usize = 3;
const EXTENSIONS: [&str; 2] = ["json", "gplate"];

/// Milliseconds since 1970.
fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct AutosaveId {
    /// Stays the same when the world is resumed.
    world: String,
    /// New each time that the world is opened.
    session: String,
    /// The name of the timeline file that the world was resumed from.
    pub origin: Option<String>,
    /// The time in the name of its last file.
    time: u64,
}

impl AutosaveId {
    pub fn new() -> Self {
        // In a browser the hasher's keys are not random, so the clock's fractions of a millisecond
        // are mixed in.
        let random =
            || format!("{:08x}", RandomState::new().hash_one((now(), Instant::now())) as u32);
        Self { world: random(), session: random(), origin: None, time: 0 }
    }

    /// The id of a world resumed from the timeline file `name`. A renamed file gets a new id.
    pub fn resumed(name: &str) -> Self {
        let Some(AutosaveName { world, time, .. }) = AutosaveName::parse(name) else {
            return Self::new();
        };
        Self { world: world.to_owned(), origin: Some(name.to_owned()), time, ..Self::new() }
    }

    /// The patterns with which [`files_to_resume`] finds this world.
    pub fn name_patterns(&self) -> Vec<String> {
        let origin =
            self.origin.as_deref().and_then(AutosaveName::parse).map(|entry| entry.session);
        name_patterns(&self.world, [&self.session[..]].into_iter().chain(origin))
    }

    pub fn next_name(
        &mut self,
        scenario: &Scenario,
        tick: u64,
        commands: usize,
        is_snapshot: bool,
    ) -> String {
        self.time = now().max(self.time.saturating_add(1));
        let (Self { world, session, time, .. }, size) = (&self, scenario.size());
        let (stem, extension) = (scenario_stem(scenario), EXTENSIONS[usize::from(is_snapshot)]);
        format!("{PREFIX}{time}-{world}-{session}-{commands}-{size}-{tick}-{stem}.{extension}")
    }
}

/// Substrings of file names, best first: one for each of `sessions`, then one for any session.
fn name_patterns<'a>(world: &str, sessions: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    sessions
        .into_iter()
        .map(|session| format!("-{world}-{session}-"))
        .chain([format!("-{world}-")])
        .collect()
}

/// The fields in an autosave's file name.
#[derive(Clone)]
pub struct AutosaveName<'a> {
    name: &'a str,
    time: u64,
    world: &'a str,
    session: &'a str,
    is_snapshot: bool,
    pub commands: u64,
    pub size: &'a str,
    pub tick: u64,
    pub scenario: &'a str,
}

impl<'a> AutosaveName<'a> {
    /// None for an autosave of format 1, which is a snapshot by itself, and is never removed.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (stem, extension) = name.strip_prefix(PREFIX)?.rsplit_once('.')?;
        let [time, world, session, commands, size, tick, scenario] =
            stem.splitn(7, '-').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_snapshot = EXTENSIONS.iter().position(|candidate| *candidate == extension)? == 1;
        let (time, commands, tick) =
            (time.parse().ok()?, commands.parse().ok()?, tick.parse().ok()?);
        Some(Self { name, time, world, session, is_snapshot, commands, size, tick, scenario })
    }

    pub fn age(&self) -> Duration {
        Duration::from_millis(now().saturating_sub(self.time))
    }

    /// The patterns with which [`files_to_resume`] finds this world.
    pub fn name_patterns(&self) -> Vec<String> {
        name_patterns(self.world, [self.session])
    }
}

/// The snapshots or the timelines among `names`, the latest first.
fn parse_all(names: &[String], are_snapshots: bool) -> Vec<AutosaveName<'_>> {
    let mut entries: Vec<_> = names.iter().filter_map(|name| AutosaveName::parse(name)).collect();
    entries.retain(|entry| entry.is_snapshot == are_snapshots);
    entries.sort_by_key(|entry| Reverse(entry.time));
    entries
}

/// The files that a world can be resumed from, the latest first.
pub fn resumable(names: &[String]) -> impl Iterator<Item = &str> {
    let of_format_1 =
        names.iter().map(String::as_str).filter(|name| AutosaveName::parse(name).is_none());
    parse_all(names, false).into_iter().map(|entry| entry.name).chain(of_format_1)
}

/// A timeline and then its world's snapshots. The timeline is the latest that matches the first
/// pattern to match any.
pub fn files_to_resume(names: &[String], name_patterns: &[String]) -> Vec<String> {
    let found = name_patterns
        .iter()
        .find_map(|pattern| resumable(names).find(|name| name.contains(pattern)));
    let world = found.and_then(AutosaveName::parse).map(|entry| entry.world);
    let snapshots = parse_all(names, true).into_iter().filter(|entry| Some(entry.world) == world);
    found.into_iter().chain(snapshots.map(|entry| entry.name)).map(str::to_owned).collect()
}

/// The snapshots among `names`, which may be removed to make room for a timeline.
#[cfg(target_arch = "wasm32")]
pub fn snapshots(names: &[String]) -> Vec<String> {
    parse_all(names, true).into_iter().map(|entry| entry.name.to_owned()).collect()
}

/// The files among `names` that can be removed once `new` is stored.
pub fn obsolete(names: &[String], new: &str, origin: Option<&str>) -> Vec<String> {
    let Some(new) = AutosaveName::parse(new) else { return Vec::new() };
    let mut candidates = parse_all(names, new.is_snapshot);
    candidates.retain(|entry| entry.name != new.name);
    if new.is_snapshot {
        // The furthest snapshot ahead of this one stays, to make seeking forward quick.
        let ahead =
            candidates.iter().filter(|entry| entry.world == new.world && entry.tick > new.tick);
        let furthest = ahead.max_by_key(|entry| entry.tick).map(|entry| entry.name);
        let mut worlds = vec![new.world];
        candidates.retain(|entry| {
            if !worlds.contains(&entry.world) && worlds.len() < MAX_WITH_SNAPSHOTS {
                worlds.push(entry.world);
            }
            !worlds[1..].contains(&entry.world) && Some(entry.name) != furthest
        });
    } else {
        let mut kept = [0; 2];
        candidates.retain(|entry| {
            let is_replaced = (entry.world, entry.session) == (new.world, new.session)
                || Some(entry.name) == origin;
            let kind = usize::from(entry.commands > 0);
            kept[kind] += usize::from(!is_replaced);
            is_replaced || kept[kind] >= MAX_TIMELINES[kind]
        });
    }
    candidates.into_iter().map(|entry| entry.name.to_owned()).collect()
}
