//! A chart through time of each standard trait that changes.

use super::chart::Section;
use super::lines::TimeChart;
use crate::experiment::figures::marks::axis_label;
use crate::lineage::Sample;
use crate::statistics::traits::TRAITS;

pub fn section(samples: &[Sample]) -> Section {
    let charts = TRAITS.iter().enumerate().filter_map(|(nth, quantity)| {
        let spread = |sample: &Sample| Some((sample.tick, *sample.traits.get(nth)?));
        let spreads: Vec<_> = samples.iter().filter_map(spread).collect();
        let changes = spreads.windows(2).any(|pair| pair[0].1 != pair[1].1);
        let (name, y_label) = (quantity.key, &axis_label(quantity));
        let chart = TimeChart { name, title: name, y_label, samples, shows_zero: false };
        changes.then(|| chart.of_spread(&spreads, [quantity.least, quantity.most]))
    });
    Section::new("Traits through time", charts.collect())
}
