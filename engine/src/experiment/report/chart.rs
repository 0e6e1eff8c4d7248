//! The report's charts, each as a drawing and as a table.

use std::collections::HashSet;

use super::plot::Plot;
use super::{clades, declared, distributions, modes, series, traits};
use crate::experiment::error::Result;
use crate::experiment::files::table::write_rows;
use crate::lineage::Lineage;
use crate::pictures::View;
use crate::simulation::Simulation;

/// One of the charts of a run's report.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chart {
    /// No other chart of its world has this name, such as `cells`, `growth` or `muller`.
    pub name: String,
    /// Its heading in the report.
    pub title: String,
    /// A whole SVG file, with its own white ground, axis labels and legend. It can also be put in a page as it is.
    pub svg: String,
    /// The numbers that it plots, with a header.
    pub csv: String,
}

impl Chart {
    /// The charts of a world's history and present, in the order of the report. Those with nothing to
    /// show are left out.
    pub async fn all(world: &mut Simulation) -> Result<Vec<Self>> {
        let (lineage, view) = (world.lineage().await?, world.scenario().view());
        let sections = sections(world, &lineage, view).await?;
        Ok(sections.into_iter().flat_map(|section| section.charts).collect())
    }

    pub(super) fn new(
        [name, title]: [&str; 2],
        plot: Plot,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let (header, mut csv) = (header.iter().map(|&name| name.to_owned()).collect(), Vec::new());
        write_rows(&mut csv, [header].into_iter().chain(rows))
            .expect("rows as long as their header fit in memory");
        let (svg, csv) = (plot.into_svg(title), String::from_utf8_lossy(&csv).into_owned());
        Self { name: name.to_owned(), title: title.to_owned(), svg, csv }
    }
}

/// Charts under one heading of the report.
pub struct Section {
    pub heading: &'static str,
    /// A paragraph of HTML, or nothing.
    pub note: String,
    pub charts: Vec<Chart>,
    /// Whether it is one chart across the page, which needs no title of its own.
    pub is_wide: bool,
}

impl Section {
    pub fn new(heading: &'static str, charts: Vec<Chart>) -> Self {
        Self { heading, note: String::new(), charts, is_wide: false }
    }
}

/// Patches are measured in `view`.
pub async fn sections(
    world: &mut Simulation,
    lineage: &Lineage,
    view: View,
) -> Result<Vec<Section>> {
    let (histograms, patches) = (world.trait_histograms().await?, world.patches(view).await?);
    let (scenario, samples) = (world.scenario(), &lineage.samples[..]);
    let is_blank = !scenario.has_standard_biology();
    let mut sections = vec![
        declared::section(&scenario.declarations, samples),
        series::section(samples, is_blank),
        traits::section(samples),
    ];
    sections.extend(clades::sections(lineage, is_blank));
    sections.push(distributions::section(scenario, &histograms, &patches));
    sections.push(modes::section(&world.modes(), samples));
    sections.retain(|section| !section.charts.is_empty());

    // A scenario may use a standard chart's name. Its own charts come first, and keep theirs.
    let mut taken = HashSet::new();
    for Chart { name, .. } in sections.iter_mut().flat_map(|section| &mut section.charts) {
        let (stem, mut nth) = (name.clone(), 1);
        while !taken.insert(name.clone()) {
            nth += 1;
            *name = format!("{stem}-{nth}");
        }
    }
    Ok(sections)
}
