//! The measures of open-ended evolution, as a table.

use super::table::{Entry, Table};
use crate::lineage::{Measures, Modes};

const MEASURES: [&str; 5] = ["genotypes", "change", "novelty", "complexity", "ecology"];

/// The content of `modes.csv`: the tick, the filter, each measure, and each as `control_NAME`.
pub fn modes_table(modes: &[Modes]) -> Table {
    let entries = |Measures { genotypes, change, novelty, complexity, ecology }| {
        let counts = [genotypes, change, novelty, complexity].map(Entry::Whole);
        counts.into_iter().chain([Entry::Measure(ecology)])
    };
    let row = |modes: &Modes| {
        let when = [modes.tick, modes.filter].map(Entry::Whole);
        when.into_iter().chain(entries(modes.run)).chain(entries(modes.control)).collect()
    };
    let names = ["tick", "filter"].into_iter().chain(MEASURES).map(str::to_owned);
    Table {
        names: names.chain(MEASURES.map(|name| format!("control_{name}"))).collect(),
        rows: modes.iter().map(row).collect(),
    }
}
