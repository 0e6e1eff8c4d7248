//! Counting generations, as doublings: the integral over time of births per cell, divided by ln 2.
//!
//! A GPU reports its tallies only when the host waits for it, so the integral is taken over spans of
//! ticks. In a span, the births that raised the population count as the logarithm of its growth, and
//! the others, which replaced cells that died, as their number over the mean population. That is
//! exact for growth without death, for death without growth, and for a steady state.

use serde::{Deserialize, Serialize};

use super::Totals;

/// The generations up to a tick, and what is needed to count on from there.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Generations {
    pub count: f64,
    pub tick: u64,
    population: u64,
    births: u64,
    /// The sum of the population over all ticks. A blank lattice does not count it.
    cell_ticks: u64,
}

impl Generations {
    /// A count of zero, at a tick with these totals.
    pub fn starting_at(tick: u64, totals: &Totals) -> Self {
        let Totals { rests, feeds, secretions, moves, divisions, shares, attacks, .. } = *totals;
        let actions = [rests, feeds, secretions, moves, divisions, shares, attacks];
        Self {
            count: 0.0,
            tick,
            population: (totals.inoculated.saturating_add(totals.births))
                .saturating_sub(totals.deaths()),
            births: totals.births,
            cell_ticks: actions.into_iter().fold(0, u64::saturating_add),
        }
    }

    /// The count at a later tick, with one span from here to there.
    #[must_use]
    pub fn until(&self, tick: u64, totals: &Totals) -> Self {
        let end = Self::starting_at(tick, totals);
        Self { count: self.count + self.births_per_cell(&end) / std::f64::consts::LN_2, ..end }
    }

    /// With libm, the result is the same on every machine.
    fn births_per_cell(&self, end: &Self) -> f64 {
        let [ticks, births, cell_ticks] =
            [(end.tick, self.tick), (end.births, self.births), (end.cell_ticks, self.cell_ticks)]
                .map(|(later, earlier)| later.saturating_sub(earlier) as f64);
        if ticks == 0.0 {
            return 0.0;
        }
        let [first, last] = [self.population, end.population].map(|cells| cells.max(1) as f64);
        // The mean of a population that changes exponentially.
        let logarithmic_mean =
            if first == last { first } else { (last - first) / libm::log(last / first) };
        let mean = if cell_ticks > 0.0 { cell_ticks / ticks } else { logarithmic_mean };
        let growth = (last - first).clamp(0.0, births);
        growth / logarithmic_mean + (births - growth) / mean.max(1.0)
    }
}
