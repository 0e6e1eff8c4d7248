//! Charts of population and energy through time.

use super::chart::Section;
use super::lines::{Line, TimeChart, rates};
use super::style::{BLUE, GREEN, INK, LINE_COLOURS, RED};
use crate::lineage::Sample;
use crate::statistics::Totals;

/// It leaves out the lines that stay at zero, and on a blank lattice all that stay flat.
pub fn section(samples: &[Sample], is_blank: bool) -> Section {
    let level = |name, colour, of: fn(&Sample) -> u64| Line {
        name,
        colour,
        values: samples.iter().map(|sample| (sample.tick, of(sample) as f64)).collect(),
    };
    let rate = |name, colour, of: &dyn Fn(&Totals) -> u64| Line {
        name,
        colour,
        values: rates(samples, of),
    };
    let deaths = Totals::default().deaths_by_cause().zip(LINE_COLOURS).enumerate().map(
        |(nth, ((cause, _), colour))| {
            rate(cause, colour, &|totals| {
                totals.deaths_by_cause().nth(nth).map_or(0, |(_, count)| count)
            })
        },
    );
    let mut charts = vec![
        (
            ["cells", "Cells", "cells"],
            vec![
                level("all", INK, |sample| sample.population),
                level("hunters", RED, |sample| sample.hunters),
            ],
        ),
        (
            ["species", "Species", "living species"],
            vec![level("living species", INK, |sample| sample.species)],
        ),
        (
            ["energy", "Energy taken in, a tick", "energy taken in per tick"],
            vec![
                rate("light", GREEN, &|totals| totals.energy_light),
                rate("ground", BLUE, &|totals| totals.energy_ground),
                rate("prey", RED, &|totals| totals.energy_prey),
            ],
        ),
        (["deaths", "Deaths, a tick", "deaths per tick"], deaths.collect()),
    ];
    for (_, lines) in &mut charts {
        lines.retain(|line| !(line.is_zero() || is_blank && line.is_flat()));
    }
    charts.retain(|(_, lines)| !lines.is_empty());
    let charts = charts.into_iter().map(|([name, title, y_label], lines)| {
        TimeChart { name, title, y_label, samples, shows_zero: true }.of_lines(&lines)
    });
    Section::new(if is_blank { "Population" } else { "Population and energy" }, charts.collect())
}
