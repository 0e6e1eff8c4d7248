//! The state hash under rules 1, which included the slots of species.

use super::CpuStepper;
use crate::model::layout::{SUBLEVELS, Seasons};
use crate::model::maps::{Map, Maps};
use crate::model::rules::hash::{Digest, absorb, absorb_species, add, finish};
use crate::model::rules::random::hash_combine;

/// Returns the digest of the planes and species, and the digest of the maps.
pub fn digests(cpu: &CpuStepper, maps: &Maps) -> (Digest, u64) {
    let slots: Vec<_> = (0..cpu.slots() as u32).collect();
    let mut sum = cpu.sum_digests(&slots);
    for ((&slot, species), origin) in slots.iter().zip(&cpu.table.species).zip(&cpu.table.origins) {
        if species.taken != 0 {
            let digest = absorb_species(absorb([1, 0], slot), species, origin);
            sum = add(sum, finish(absorb(absorb(digest, origin.parent), origin.position)));
        }
    }
    let blocks = Map::ALL.map(|map| maps.0[map as usize].parts().0);
    let levels = |nth: usize, season: fn(Seasons) -> u32| {
        let level = |map: &[u32]| u64::from(season(Seasons(map[nth])) / SUBLEVELS);
        blocks.into_iter().fold(0, |all, map| all << 16 | level(map))
    };
    let seasons = (0..blocks[0].len())
        .flat_map(|nth| [levels(nth, Seasons::summer), levels(nth, Seasons::winter)]);
    (sum, seasons.fold(0, hash_combine))
}
