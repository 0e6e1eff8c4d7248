//! The first step of the apply pass: which cells won their aims, and what passes between neighbours.

use fearless_simd::prelude::*;

use super::lines::{Lanes, Window};
use super::rows::{CHUNK, Chunk, vector_at, vector_starts};
use crate::common::wgsl::select;
use crate::model::biology::compiled::{Transfers, transfers};
use crate::model::layout::Intent;
use crate::model::rules::directions::opposite;

/// The fields of [`Transfers`] for each cell of a chunk.
pub struct Exchanges {
    attacked: Chunk<u8>,
    /// Its intent if that won, or else zero.
    pub won: Chunk<u8>,
    incoming: Chunk<u8>,
    pub given: Chunk<u8>,
    eaten: Chunk<u8>,
}

impl Exchanges {
    /// Settles bites and gifts, which all fit in bytes.
    #[inline(always)]
    pub fn settle<S: Simd>(
        simd: S,
        intents: &Chunk<u8>,
        (claims, amounts): (&Window<'_>, &Window<'_>),
        lanes: &Lanes<'_>,
    ) -> Self {
        let (claims_around, amounts_around) = (claims.rings(lanes), amounts.rings(lanes));
        let (claims, amounts) = (claims.centre(lanes), amounts.centre(lanes));
        let [mut on_target, mut on_winner, mut of_winner] = [Chunk::of(0); 3];
        for start in vector_starts::<S>() {
            let to_target = vector_at(simd, intents, start);
            let to_winner = vector_at(simd, claims, start) ^ opposite(0) as u8;
            let lanes = start..start + S::u8s::LEN;
            claims_around
                .towards(simd, start, to_target)
                .store_slice(&mut on_target[lanes.clone()]);
            claims_around
                .towards(simd, start, to_winner)
                .store_slice(&mut on_winner[lanes.clone()]);
            amounts_around.towards(simd, start, to_winner).store_slice(&mut of_winner[lanes]);
        }
        let zeros = Chunk::of(0);
        let mut all =
            Self { attacked: zeros, won: zeros, incoming: zeros, given: zeros, eaten: zeros };
        for nth in 0..CHUNK {
            let intent = |byte: u8| Intent(byte.into());
            let Transfers { attacked, won, incoming, given, eaten } = transfers(
                intent(intents[nth]),
                // The cell that won an empty position deals with that claim.
                intent(select(0, claims[nth], intents[nth] != 0)),
                intent(on_target[nth]),
                intent(on_winner[nth]),
                amounts[nth].into(),
                of_winner[nth].into(),
            );
            (all.attacked[nth], all.won[nth]) = (attacked.into(), select(0, intents[nth], won));
            (all.incoming[nth], all.given[nth], all.eaten[nth]) =
                (incoming as u8, given as u8, eaten as u8);
        }
        all
    }

    #[inline(always)]
    pub fn at(&self, nth: usize) -> Transfers {
        Transfers {
            attacked: self.attacked[nth] != 0,
            won: self.won[nth] != 0,
            incoming: self.incoming[nth].into(),
            given: self.given[nth].into(),
            eaten: self.eaten[nth].into(),
        }
    }
}
