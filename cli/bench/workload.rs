//! What happens in the worlds of a benchmark while they are timed, summed over them.

use gigaplate_engine::Statistics;
use serde_json::{Map, Value};

type Counts = Vec<(&'static str, u64)>;

pub struct Workload {
    /// At any census.
    pub fewest_cells: u64,
    pub fewest_species: u64,
    pub cell_ticks: u64,
    pub events: Counts,
    pub firings: Counts,
}

fn add_counts(sums: &mut Counts, counts: impl IntoIterator<Item = (&'static str, u64)>) {
    for (nth, (name, count)) in counts.into_iter().enumerate() {
        match sums.get_mut(nth) {
            Some((_, sum)) => *sum += count,
            None => sums.push((name, count)),
        }
    }
}

/// Each count as a share of `chances`.
pub fn shares(counts: &Counts, chances: u64) -> Map<String, Value> {
    let share =
        |&(name, count): &(&str, u64)| (name.into(), (count as f64 / chances.max(1) as f64).into());
    counts.iter().map(share).collect()
}

impl Workload {
    /// Starts from the statistics of each world.
    pub fn new(worlds: &[Statistics]) -> Self {
        let (cell_ticks, events, firings) = Default::default();
        let mut workload =
            Self { fewest_cells: u64::MAX, fewest_species: u64::MAX, cell_ticks, events, firings };
        workload.add(worlds, worlds);
        workload
    }

    /// Adds a span, from the statistics of each world at its two ends.
    pub fn add(&mut self, before: &[Statistics], after: &[Statistics]) {
        self.fewest_cells = self.fewest_cells.min(after.iter().map(|world| world.population).sum());
        self.fewest_species =
            self.fewest_species.min(after.iter().map(|world| world.species).sum());
        for (before, after) in before.iter().zip(after) {
            self.cell_ticks +=
                (before.population + after.population) * (after.tick - before.tick) / 2;
            let span = after.totals.since(&before.totals);
            let events = span.named().filter(|(name, _)| !name.starts_with("energy_"));
            add_counts(&mut self.events, events.chain([("deaths", span.deaths())]));
            add_counts(&mut self.firings, after.firings(&span));
        }
    }
}
