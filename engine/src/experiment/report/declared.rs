//! Charts of a scenario's statistics, variables, fields and firings through time.

use std::cmp::Reverse;

use super::chart::{Chart, Section};
use super::lines::{Line, TimeChart, rates};
use super::style::{BLUE, LINE_COLOURS, line_colour};
use crate::lineage::Sample;
use crate::model::declared::declarations::{Declarations, Domain};
use crate::model::palette::{bytes, label_colour};
use crate::statistics::declared::column_names;

/// Rules share a chart only if none fires this many times as often as another.
const FIRINGS_RATIO: u64 = 8;

pub fn section(declarations: &Declarations, samples: &[Sample]) -> Section {
    let columns = column_names(declarations).into_iter().map(|(_, name)| name).collect();
    let history = History { columns, samples };
    let mut section = Section::new("The model through time", Vec::new());
    if history.columns.is_empty() {
        return section;
    }
    let charts = &mut section.charts;
    charts.extend(declarations.statistics.iter().map(|(name, _)| history.statistic(name.as_str())));
    charts.extend(declarations.variables.iter().map(|variable| history.variable(&variable.domain)));
    charts.extend(declarations.fields.iter().map(|field| history.field(&field.domain)));

    let rules = declarations.rules().map(|rule| rule.name.as_str()).enumerate();
    let (fired, idle): (Vec<_>, Vec<_>) = rules.partition(|&(nth, _)| history.firings(nth) > 0);
    charts.extend(history.firing_rates(fired));
    if !idle.is_empty() {
        let names: Vec<_> = idle.into_iter().map(|(_, name)| name).collect();
        section.note = format!("Never fired: {}.", names.join(", "));
    }
    section
}

struct History<'a> {
    /// The first are those of [`Sample::declared`].
    columns: Vec<String>,
    samples: &'a [Sample],
}

impl<'a> History<'a> {
    /// It leaves out the samples with no value, such as a mean over no cells.
    fn column(&self, name: &str) -> Vec<(u64, f64)> {
        let nth = self.columns.iter().position(|column| column == name);
        let value = |sample: &Sample| Some((sample.tick, (*sample.declared.get(nth?)?)?));
        self.samples.iter().filter_map(value).collect()
    }

    fn chart(&self, name: &'a str, shows_zero: bool) -> TimeChart<'a> {
        TimeChart { name, title: name, y_label: name, samples: self.samples, shows_zero }
    }

    fn statistic(&self, name: &'a str) -> Chart {
        self.chart(name, true).of_lines(&[Line { name, colour: BLUE, values: self.column(name) }])
    }

    fn variable(&self, domain: &Domain) -> Chart {
        let name = domain.name.as_str();
        if !domain.states.is_empty() {
            return self.states(domain, "Cells", 0);
        }
        // The mean of a flag says all that there is to say.
        if domain.max_level <= 1 {
            return self.mean(name, "mean over the cells");
        }
        let [means, deviations] = ["mean", "sd"].map(|end| self.column(&format!("{name}_{end}")));
        let spreads: Vec<_> = (means.into_iter().zip(deviations))
            .map(|((tick, mean), (_, deviation))| (tick, [mean, deviation]))
            .collect();
        let limits = [0, domain.max_level].map(|level| domain.value(level.into()));
        self.chart(name, false).of_spread(&spreads, limits)
    }

    fn field(&self, domain: &Domain) -> Chart {
        match domain.states.is_empty() {
            true => self.mean(domain.name.as_str(), "mean over the open ground"),
            // A field's first state is drawn as bare ground, and would dwarf the others.
            false => self.states(domain, "Positions", 1),
        }
    }

    fn mean(&self, quantity: &'a str, name: &str) -> Chart {
        let values = self.column(&format!("{quantity}_mean"));
        self.chart(quantity, false).of_lines(&[Line { name, colour: BLUE, values }])
    }

    /// A line for each state from `first` on, in its colour on the map.
    fn states(&self, Domain { name, states, .. }: &Domain, counted: &str, first: usize) -> Chart {
        let colour = |level| line_colour(bytes(label_colour(level as u32)));
        let colours: Vec<_> = (0..states.len()).map(colour).collect();
        let lines = states.iter().zip(&colours).skip(first).map(|(state, colour)| Line {
            name: state.as_str(),
            colour,
            values: self.column(&format!("{name}_{state}")),
        });
        let title = &format!("{counted} by {name}");
        TimeChart { title, y_label: &title.to_lowercase(), ..self.chart(name.as_str(), true) }
            .of_lines(&lines.collect::<Vec<_>>())
    }

    fn firings(&self, rule: usize) -> u64 {
        self.samples.last().map_or(0, |last| last.totals.firings.0[rule])
    }

    /// `rules` are numbers and names.
    fn firing_rates(&self, mut rules: Vec<(usize, &str)>) -> Vec<Chart> {
        rules.sort_by_key(|&(nth, _)| Reverse(self.firings(nth)));
        let (mut rest, mut title, mut charts) = (&rules[..], "Firings, a tick", Vec::new());
        while let Some(&(commonest, _)) = rest.first() {
            let least = self.firings(commonest) / FIRINGS_RATIO;
            let alike = rest.partition_point(|&(nth, _)| self.firings(nth) > least);
            let (together, later) = rest.split_at(alike.min(LINE_COLOURS.len()));
            let lines = together.iter().zip(LINE_COLOURS).map(|(&(nth, name), colour)| Line {
                name,
                colour,
                values: rates(self.samples, |totals| totals.firings.0[nth]),
            });
            let chart =
                TimeChart { title, y_label: "firings per tick", ..self.chart("firings", true) };
            charts.push(chart.of_lines(&lines.collect::<Vec<_>>()));
            (rest, title) = (later, "Rarer firings, a tick");
        }
        charts
    }
}
