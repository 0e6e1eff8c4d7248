//! Finding entries of the species table, and moving them to and from the host, through a list on the device.
//!
//! The list has a header, then a word for each slot, and then each slot's species and origin.

use std::mem::offset_of;
use std::ops::{Range, RangeInclusive};

use bytemuck::{cast, cast_slice};

use super::GpuStepper;
use super::shaders::Shader;
use super::table::slot_workgroups;
use crate::common::error::Result;
use crate::common::wgsl::constants;
use crate::model::layout::{Origin, Species};

constants! { constants_wgsl:
    // The words of the header.
    LIST_LENGTH = 0;
    /// Of indices, or for `list_newborn` of ticks.
    RANGE_START = 1;
    RANGE_LENGTH = 2;
    FIRST_SKIPPED_ROW = 3;
    SKIPPED_ROWS = 4;
    LIST_HEADER = 5;

    SPECIES_WORDS = size_of::<Species>() as u32 / 4;
    TAKEN_WORD = offset_of!(Species, taken) as u32 / 4;
    ORIGIN_WORDS = size_of::<Origin>() as u32 / 4;
    BORN_WORD = offset_of!(Origin, born_low) as u32 / 4;
    POSITION_WORD = offset_of!(Origin, position) as u32 / 4;
}

const HEADER: usize = LIST_HEADER as usize;
const ENTRY_WORDS: usize = (SPECIES_WORDS + ORIGIN_WORDS) as usize;
/// The most entries in the list at a time. They take 30 MiB.
const MOST_ENTRIES: usize = 1 << 18;

fn list_of(slots: &[u32]) -> Vec<u32> {
    let mut header = [0; HEADER];
    header[LIST_LENGTH as usize] = slots.len() as u32;
    [&header, slots].concat()
}

/// A header with a range.
fn header_for(start: u32, length: usize) -> [u32; HEADER] {
    let mut header = [0; HEADER];
    (header[RANGE_START as usize], header[RANGE_LENGTH as usize]) = (start, length as u32);
    header
}

impl GpuStepper {
    /// Runs a shader on a list that starts with these words, and reads a range of it back. If
    /// that is empty it does not wait.
    async fn run_on_list(
        &mut self,
        (shader, threads): (Shader<'_>, usize),
        words: &[u32],
        wanted: Range<usize>,
    ) -> Result<Vec<u32>> {
        let length = words.len().max(wanted.end);
        let list = match self.buffers.list.clone().filter(|list| list.len() >= length) {
            Some(list) => list,
            None => {
                let length = length.next_power_of_two();
                let list = self.device().buffer("a list of species", length).await?;
                self.buffers.list = Some(list.clone());
                self.kernels.forget(&Shader::ON_LISTS);
                list
            }
        };
        self.bind(&[shader]).await?;
        self.device().upload(&list, 0, words).await?;
        let mut batch = self.device().batch();
        batch.dispatch(self.kernels.get(&shader), slot_workgroups(threads));
        let read = (!wanted.is_empty()).then(|| batch.read(&list, wanted));
        batch.submit().await?;
        match read {
            Some(read) => Ok(read.collect().await?),
            None => Ok(Vec::new()),
        }
    }

    pub async fn read_entries(&mut self, slots: &[u32]) -> Result<Vec<(Species, Origin)>> {
        let mut entries = Vec::with_capacity(slots.len());
        for slots in slots.chunks(MOST_ENTRIES) {
            let list = list_of(slots);
            let wanted = list.len()..list.len() + slots.len() * ENTRY_WORDS;
            let words =
                self.run_on_list((Shader::READ_ENTRIES, slots.len()), &list, wanted).await?;
            entries.extend(words.chunks(ENTRY_WORDS).map(|entry| {
                let (species, origin) = entry.split_at(SPECIES_WORDS as usize);
                (cast_slice::<_, Species>(species)[0], cast_slice::<_, Origin>(origin)[0])
            }));
        }
        Ok(entries)
    }

    pub async fn add_species(&mut self, entries: &[(Species, Origin)]) -> Result<Vec<u32>> {
        let mut slots = Vec::with_capacity(entries.len());
        for entries in entries.chunks(MOST_ENTRIES) {
            self.count_now().await?;
            self.reserve_slots(entries.len() as u32).await?;
            let mut list = list_of(&vec![0; entries.len()]);
            let wanted = HEADER..list.len();
            for &(species, origin) in entries {
                list.extend(cast::<_, [u32; SPECIES_WORDS as usize]>(species));
                list.extend(cast::<_, [u32; ORIGIN_WORDS as usize]>(origin));
            }
            self.budget.record_batch(entries.len() as f64, None);
            slots.extend(
                self.run_on_list((Shader::ADD_ENTRIES, entries.len()), &list, wanted).await?,
            );
        }
        Ok(slots)
    }

    pub async fn keep_species(&mut self, slots: &[u32]) -> Result<()> {
        for slots in slots.chunks(MOST_ENTRIES) {
            self.run_on_list((Shader::KEEP_ENTRIES, slots.len()), &list_of(slots), 0..0).await?;
        }
        Ok(())
    }

    pub async fn list_newborn(
        &mut self,
        ticks: RangeInclusive<u64>,
        outside: Range<u32>,
    ) -> Result<Vec<u32>> {
        let mut header = header_for(*ticks.start() as u32, ticks.count());
        header[FIRST_SKIPPED_ROW as usize] = outside.start;
        header[SKIPPED_ROWS as usize] = outside.len() as u32;
        self.gather_slots((Shader::LIST_NEWBORN, self.slots()), &header, None).await
    }

    pub async fn list_slots(&mut self, indices: Range<usize>) -> Result<Vec<u32>> {
        let (header, count) = (header_for(indices.start as u32, indices.len()), indices.len());
        let listing =
            self.gather_slots((Shader::LIST_SLOTS, count), &header, Some(Shader::CLEAR_MARKS));
        let mut slots = listing.await?;
        slots.sort_unstable();
        Ok(slots)
    }

    /// Runs a shader that appends slots to the list, and then any that tidies up. If there are more
    /// than usual, it does so again with a longer list.
    async fn gather_slots(
        &mut self,
        job @ (_, threads): (Shader<'_>, usize),
        header: &[u32],
        tidy: Option<Shader<'_>>,
    ) -> Result<Vec<u32>> {
        let mut room = 2 * self.world.width as usize;
        loop {
            let list = self.run_on_list(job, header, 0..HEADER + room).await?;
            if let Some(tidy) = tidy {
                self.run_on_list((tidy, threads), header, 0..0).await?;
            }
            room = list[LIST_LENGTH as usize] as usize;
            if let Some(slots) = list[HEADER..].get(..room) {
                return Ok(slots.to_vec());
            }
        }
    }

    pub async fn renumber(&mut self, indices: Range<usize>, [old, new]: [&[u32]; 2]) -> Result<()> {
        let mut header = header_for(indices.start as u32, indices.len());
        header[LIST_LENGTH as usize] = old.len() as u32;
        let list = [&header, old, new].concat();
        self.run_on_list((Shader::RENUMBER, indices.len()), &list, 0..0).await.map(drop)
    }
}
