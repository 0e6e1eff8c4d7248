//! The planes and snapshots that are written at chosen ticks.

use std::ops::RangeInclusive;

use super::folder::OutputFolder;
use super::planes::{plane_file, save_plane};
use crate::experiment::error::{Error, Result};
use crate::experiment::schedule::Schedule;
use crate::simulation::{Export, Simulation};

/// The most times that a run writes frames, planes or snapshots, after its first tick.
pub const MAX_TIMES: u64 = 10_000;
pub const SNAPSHOT_EXTENSION: &str = "gplate";

/// The ticks of a schedule within a run, or `None` if they are more than [`MAX_TIMES`].
pub fn limited(schedule: &Schedule, ticks: RangeInclusive<u64>) -> Option<Vec<u64>> {
    let most = MAX_TIMES as usize + usize::from(schedule.contains(*ticks.start()));
    Some(Vec::from_iter(schedule.within(ticks).take(most + 1))).filter(|all| all.len() <= most)
}

/// A tick as it appears in the names of files, so that they sort in order.
pub fn tick_in_name(tick: u64) -> String {
    format!("{tick:09}")
}

/// What one file holds.
#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    Plane(&'a Export),
    Snapshot,
}

impl Content<'_> {
    /// The end of the name of its file at this tick.
    pub fn name_at(self, tick: u64) -> String {
        match self {
            Self::Plane(export) => format!("{}.{}", tick_in_name(tick), plane_file(export)),
            Self::Snapshot => format!("{}.{SNAPSHOT_EXTENSION}", tick_in_name(tick)),
        }
    }

    pub async fn save(
        self,
        folder: &OutputFolder,
        name: &str,
        world: &mut Simulation,
    ) -> Result<()> {
        match self {
            Self::Plane(export) => save_plane(folder, name, world, export).await,
            Self::Snapshot => {
                folder.write_async(name, async |file| Ok(world.save(file).await?)).await
            }
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct ScheduledFiles {
    /// They are written at the end of a run too.
    pub exports: Vec<Export>,
    pub planes: Option<Schedule>,
    pub snapshots: Option<Schedule>,
}

impl ScheduledFiles {
    /// Every file of a run over these ticks, with its tick.
    pub fn within(&self, ticks: RangeInclusive<u64>) -> Result<Vec<(u64, Content<'_>)>> {
        if self.planes.is_some() && self.exports.is_empty() {
            return Err(Error::input("planes have ticks, but none is named for export"));
        }
        let too_many =
            || Error::input(format!("a run writes planes or snapshots at most {MAX_TIMES} times"));
        let mut all = Vec::new();
        for schedule in self.schedules() {
            all.extend(limited(schedule, ticks.clone()).ok_or_else(too_many)?);
        }
        all.sort_unstable();
        all.dedup();
        let files = |tick| self.due_at(tick).into_iter().map(move |content| (tick, content));
        Ok(all.into_iter().flat_map(files).collect())
    }

    pub fn schedules(&self) -> impl Iterator<Item = &Schedule> {
        self.planes.iter().chain(&self.snapshots)
    }

    pub fn due_at(&self, tick: u64) -> Vec<Content<'_>> {
        let is_due = |ticks: &Option<Schedule>| ticks.as_ref().is_some_and(|at| at.contains(tick));
        let planes = self.exports.iter().filter(|_| is_due(&self.planes)).map(Content::Plane);
        planes.chain(is_due(&self.snapshots).then_some(Content::Snapshot)).collect()
    }
}
