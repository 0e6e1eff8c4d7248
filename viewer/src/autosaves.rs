//! The names of autosaves, and which of them are kept. A window and a page store them alike.
//!
//! A world has a small file with its timeline, which is all that it takes to get it back, and
//! snapshots that only shorten the replay. No name is written twice, and a writer removes only its
//! own timelines and the one that it was resumed from, so two tabs need no lock.

use std::cmp::Reverse;
use std::hash::{BuildHasher as _, RandomState};
use std::time::Duration;

use gigaplate_engine::Scenario;
use web_time::{Instant, SystemTime, UNIX_EPOCH};

pub const PREFIX: &str = "autosave-";
pub const GONE: &str = "That world is no longer stored here.";
/// The timelines of worlds that have had no command, and of those that have.
const MOST_TIMELINES: [usize; 2] = [50, 500];
/// The worlds that keep their snapshots.
const MOST_WITH_SNAPSHOTS: usize = 3;
const EXTENSIONS: [&str; 2] = ["json", "gplate"];

/// Milliseconds since 1970.
fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Identity {
    /// The same however often it is resumed.
    world: String,
    /// New each time that it is opened.
    copy: String,
    /// The timeline that it was resumed from.
    pub origin: Option<String>,
    /// Of its last file.
    time: u64,
}

impl Identity {
    pub fn new() -> Self {
        // In a page a hasher's keys only count up, but that clock has fractions of a millisecond.
        let random =
            || format!("{:08x}", RandomState::new().hash_one((now(), Instant::now())) as u32);
        Self { world: random(), copy: random(), origin: None, time: 0 }
    }

    /// Of the world in a timeline with this name. It is a new one if the file has been renamed.
    pub fn resumed(name: &str) -> Self {
        let Some(Entry { world, time, .. }) = Entry::of(name) else { return Self::new() };
        Self { world: world.to_owned(), origin: Some(name.to_owned()), time, ..Self::new() }
    }

    /// What to ask [`files_of`] for.
    pub fn wanted(&self) -> Vec<String> {
        let origin = self.origin.as_deref().and_then(Entry::of).map(|entry| entry.copy);
        wanted(&self.world, [&self.copy[..]].into_iter().chain(origin))
    }

    pub fn next_name(
        &mut self,
        scenario: &Scenario,
        tick: u64,
        commands: usize,
        is_snapshot: bool,
    ) -> String {
        self.time = now().max(self.time.saturating_add(1));
        let (Self { world, copy, time, .. }, size) = (&self, scenario.size());
        let (stem, extension) =
            (crate::files::stem(scenario), EXTENSIONS[usize::from(is_snapshot)]);
        format!("{PREFIX}{time}-{world}-{copy}-{commands}-{size}-{tick}-{stem}.{extension}")
    }
}

/// Parts of names: those of some copies of a world, and then that of any.
fn wanted<'a>(world: &str, copies: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    copies
        .into_iter()
        .map(|copy| format!("-{world}-{copy}-"))
        .chain([format!("-{world}-")])
        .collect()
}

/// What a name says.
#[derive(Clone)]
pub struct Entry<'a> {
    name: &'a str,
    time: u64,
    world: &'a str,
    copy: &'a str,
    is_snapshot: bool,
    pub commands: u64,
    pub size: &'a str,
    pub tick: u64,
    pub scenario: &'a str,
}

impl<'a> Entry<'a> {
    /// None for an autosave of format 1, which is a snapshot by itself, and is never removed.
    pub fn of(name: &'a str) -> Option<Self> {
        let (stem, extension) = name.strip_prefix(PREFIX)?.rsplit_once('.')?;
        let [time, world, copy, commands, size, tick, scenario] =
            stem.splitn(7, '-').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_snapshot = EXTENSIONS.iter().position(|known| *known == extension)? == 1;
        let (time, commands, tick) =
            (time.parse().ok()?, commands.parse().ok()?, tick.parse().ok()?);
        Some(Self { name, time, world, copy, is_snapshot, commands, size, tick, scenario })
    }

    pub fn age(&self) -> Duration {
        Duration::from_millis(now().saturating_sub(self.time))
    }

    /// What to ask [`files_of`] for.
    pub fn wanted(&self) -> Vec<String> {
        wanted(self.world, [self.copy])
    }
}

/// The latest first.
fn entries(names: &[String], are_snapshots: bool) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> = names.iter().filter_map(|name| Entry::of(name)).collect();
    entries.retain(|entry| entry.is_snapshot == are_snapshots);
    entries.sort_by_key(|entry| Reverse(entry.time));
    entries
}

/// The files that a world can be resumed from, the latest first.
pub fn worlds(names: &[String]) -> impl Iterator<Item = &str> {
    let of_format_1 = names.iter().map(String::as_str).filter(|name| Entry::of(name).is_none());
    entries(names, false).into_iter().map(|entry| entry.name).chain(of_format_1)
}

/// The latest timeline whose name has the first of `wanted` that any has, and then its snapshots.
pub fn files_of(names: &[String], wanted: &[String]) -> Vec<String> {
    let found = wanted.iter().find_map(|part| worlds(names).find(|name| name.contains(part)));
    let world = found.and_then(Entry::of).map(|entry| entry.world);
    let snapshots = entries(names, true).into_iter().filter(|entry| Some(entry.world) == world);
    found.into_iter().chain(snapshots.map(|entry| entry.name)).map(str::to_owned).collect()
}

/// Those that may go to make room for a timeline.
#[cfg(target_arch = "wasm32")]
pub fn snapshots(names: &[String]) -> Vec<String> {
    entries(names, true).into_iter().map(|entry| entry.name.to_owned()).collect()
}

/// Those of `names` that can go once `new` is stored.
pub fn obsolete(names: &[String], new: &str, origin: Option<&str>) -> Vec<String> {
    let Some(new) = Entry::of(new) else { return Vec::new() };
    let mut others = entries(names, new.is_snapshot);
    others.retain(|entry| entry.name != new.name);
    if new.is_snapshot {
        // One from further on is the quick way back from the past.
        let ahead = others.iter().filter(|entry| entry.world == new.world && entry.tick > new.tick);
        let furthest = ahead.max_by_key(|entry| entry.tick).map(|entry| entry.name);
        let mut worlds = vec![new.world];
        others.retain(|entry| {
            if !worlds.contains(&entry.world) && worlds.len() < MOST_WITH_SNAPSHOTS {
                worlds.push(entry.world);
            }
            !worlds[1..].contains(&entry.world) && Some(entry.name) != furthest
        });
    } else {
        let mut kept = [0; 2];
        others.retain(|entry| {
            let is_replaced =
                (entry.world, entry.copy) == (new.world, new.copy) || Some(entry.name) == origin;
            let kind = usize::from(entry.commands > 0);
            kept[kind] += usize::from(!is_replaced);
            is_replaced || kept[kind] >= MOST_TIMELINES[kind]
        });
    }
    others.into_iter().map(|entry| entry.name.to_owned()).collect()
}
