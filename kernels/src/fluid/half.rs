//! Populations in 16 bits. `half.wgsl` packs them on the GPU, and the CPU rounds in the same way.

/// A population is stored times this, which keeps slow flows clear of the subnormal numbers.
pub(super) const SCALE: f32 = 4096.0;
/// A larger population does not fit, and counts as divergence.
pub(super) const MAX_POPULATION: f32 = 15.0;
/// The bits of an `f32`'s fraction that 16 bits have no room for.
pub(super) const DROPPED_BITS: usize = 13;

/// Rounds each to the nearest number that can be stored, and returns whether they all fit.
#[inline(always)]
pub(super) fn round(populations: &mut [f32]) -> bool {
    populations.iter_mut().fold(true, |all_fit, population| {
        let fits = population.abs() <= MAX_POPULATION;
        let bits = population.to_bits().wrapping_add(1 << (DROPPED_BITS - 1));
        *population = f32::from_bits(bits >> DROPPED_BITS << DROPPED_BITS);
        all_fit & fits
    })
}
