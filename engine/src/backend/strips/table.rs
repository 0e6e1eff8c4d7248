//! The tables of all strips, as one table of the world.

use std::ops::Range;

use rayon::prelude::*;

use super::request::{Request, outputs};
use super::residents::{IN_WORLD, Migrant, Numbering};
use super::{Strips, sum_each};
use crate::common::error::{Error, Result};
use crate::model::layout::{MAX_WORLD_SLOTS, NewSpecies, Origin, RESERVED_SLOTS, Species};
use crate::model::rules::tally::Tallies;
use crate::model::species_id::SpeciesId;
use crate::statistics::census::{CellCounts, SurveyMode};

const RESERVED: usize = RESERVED_SLOTS as usize;
/// The slots of each strip in one thread's task.
const TASK_SLOTS: usize = 1 << 14;

/// Undoes dealing the unreserved slots out to the strips. The reserved ones are summed.
fn interleave(counts: &[Vec<u32>]) -> Vec<u32> {
    let (strips, longest) = (counts.len(), counts.iter().map(Vec::len).fold(0, usize::max));
    let mut all = vec![0_u32; Numbering { strips }.in_world(0, longest)];
    for (slot, sum) in all[..RESERVED].iter_mut().enumerate() {
        *sum = counts.iter().map(|own| own[slot]).fold(0, u32::saturating_add);
    }
    all[RESERVED..].par_chunks_mut(strips * TASK_SLOTS).enumerate().for_each(|(task, all)| {
        for (nth, own) in counts.iter().enumerate() {
            let own = own.get(RESERVED + task * TASK_SLOTS..).unwrap_or_default();
            all.chunks_mut(strips).zip(own).for_each(|(slots, &cells)| slots[nth] = cells);
        }
    });
    all
}

impl Strips {
    fn numbering(&self) -> Numbering {
        Numbering { strips: self.strips.len() }
    }

    /// Sorts slots of the world by their homes.
    fn by_home(&self, slots: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let mut by_home = vec![Vec::new(); self.strips.len()];
        slots.for_each(|slot| by_home[self.numbering().home(slot as usize).0].push(slot));
        by_home
    }

    pub fn slots(&self) -> usize {
        self.numbering().in_world(0, self.team.slots)
    }

    pub async fn set_founder(&mut self, species: &Species, origin: &Origin) -> Result<()> {
        self.ask_each(|_, _| Request::SetFounder(*species, *origin)).await.map(drop)
    }

    pub async fn set_table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        let strips = self.strips.len();
        let entry = |slot: usize| {
            (species[slot], Origin { parent: origins[slot].parent | IN_WORLD, ..origins[slot] })
        };
        let part = |nth: usize| {
            let slots = (0..RESERVED).chain((RESERVED + nth..species.len()).step_by(strips));
            let (species, origins) = slots.map(entry).unzip();
            Request::SetTable(species, origins)
        };
        self.ask_each(|nth, _| part(nth)).await.map(drop)
    }

    /// Their parents must be organisms.
    pub async fn add_species(&mut self, entries: &[(Species, Origin)]) -> Result<Vec<u32>> {
        let strips = self.strips.len();
        let part = |nth| entries.iter().copied().skip(nth).step_by(strips).collect();
        let replies = self.ask_each(|nth, _| Request::AddSpecies(part(nth))).await?;
        let slots: Vec<_> = outputs!(replies, Words).collect();
        Ok((0..entries.len()).map(|nth| slots[nth % strips][nth / strips]).collect())
    }

    /// The species in these unreserved slots, for cells to take along.
    pub(super) async fn borrow_species(&mut self, slots: &[u32]) -> Result<Vec<Migrant>> {
        let homes = self.by_home(slots.iter().copied()).into_iter().enumerate();
        let homes = homes.filter(|(_, slots)| !slots.is_empty());
        let requests = homes.map(|(nth, slots)| (nth, Request::Lend(slots))).collect();
        Ok(outputs!(self.team.ask(requests).await?, Migrants).flatten().collect())
    }

    pub async fn read_slots(&mut self, slots: Range<usize>) -> Result<(Vec<Species>, Vec<Origin>)> {
        let numbering = self.numbering();
        // For each strip, its first slot that is not before this one of the world.
        let bound = |nth, slot| match numbering.home(slot) {
            (_, own) if slot < RESERVED => {
                if nth == 0 {
                    own
                } else {
                    RESERVED
                }
            }
            (strip, own) => own + usize::from(nth < strip),
        };
        let parts =
            (0..numbering.strips).map(|nth| (nth, bound(nth, slots.start)..bound(nth, slots.end)));
        let parts: Vec<_> = parts.filter(|(_, own)| !own.is_empty()).collect();
        let requests = parts.iter().map(|(nth, own)| (*nth, Request::ReadSlots(own.clone())));
        let replies = self.team.ask(requests.collect()).await?;
        let mut all = (vec![Species::default(); slots.len()], vec![Origin::default(); slots.len()]);
        for ((nth, own), (species, origins)) in parts.into_iter().zip(outputs!(replies, Entries)) {
            for (slot, entry) in own.zip(species.into_iter().zip(origins)) {
                let offset = numbering.in_world(nth, slot) - slots.start;
                (all.0[offset], all.1[offset]) = entry;
            }
        }
        Ok(all)
    }

    pub async fn read_origins(&mut self, slots: Range<usize>) -> Result<Vec<Origin>> {
        Ok(self.read_slots(slots).await?.1)
    }

    /// For each strip, the slot that each of these species has in its table.
    pub async fn find_species(&mut self, ids: &[SpeciesId]) -> Result<Vec<Vec<Option<u32>>>> {
        if ids.is_empty() {
            return Ok(vec![Vec::new(); self.strips.len()]);
        }
        let replies = self.ask_each(|_, _| Request::FindSpecies(ids.to_vec())).await?;
        Ok(outputs!(replies, Found).collect())
    }

    pub async fn survey(&mut self, mode: SurveyMode) -> Result<(Tallies, CellCounts)> {
        if self.slots() > MAX_WORLD_SLOTS {
            return Err(Error::TooManySpecies { most: MAX_WORLD_SLOTS as u32 });
        }
        let (mut tallies, mut guests) = (Tallies::default(), Vec::new());
        let (mut markers, mut founders, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for survey in outputs!(self.ask_each(|_, _| Request::Survey(mode)).await?, Survey) {
            tallies.add(&survey.tallies);
            guests.extend(survey.guests);
            markers.push(survey.counts.markers);
            founders.push(survey.counts.founders);
            slots.push(survey.counts.slots);
        }
        let mut slots = interleave(&slots);
        for &(home, cells) in &guests {
            slots[home as usize] = slots[home as usize].saturating_add(cells);
        }
        if mode == SurveyMode::Collect {
            let lent = self.by_home(guests.into_iter().map(|(home, _)| home));
            self.team.ask(lent.into_iter().map(Request::SetLent).enumerate().collect()).await?;
            self.halos_are_current = false;
        }
        let [markers, founders] = [markers, founders].map(|counts| sum_each(counts.into_iter()));
        Ok((tallies, CellCounts { markers, founders, slots }))
    }

    pub async fn take_new_species(&mut self) -> Result<Vec<NewSpecies>> {
        let replies = self.ask_each(|_, _| Request::TakeNewSpecies).await?;
        let mut all = Vec::new();
        let lists: Vec<_> = outputs!(replies, NewSpecies).collect();
        all.reserve_exact(lists.iter().map(Vec::len).sum());
        for list in lists {
            all.par_extend(list.into_par_iter().with_min_len(TASK_SLOTS));
        }
        Ok(all)
    }
}
