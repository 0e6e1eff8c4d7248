//! A chart of some figures through time.

use std::collections::BTreeMap;

use super::chart::Chart;
use super::plot::{Axis, Key, Plot, SIZE, Symbol};
use super::style::BLUE;
use crate::lineage::Sample;
use crate::statistics::Totals;

pub struct Line<'a> {
    pub name: &'a str,
    pub colour: &'a str,
    /// By tick.
    pub values: Vec<(u64, f64)>,
}

/// How much a running total rises in a tick, from each sample to the next.
pub fn rates(samples: &[Sample], total: impl Fn(&Totals) -> u64) -> Vec<(u64, f64)> {
    let between = |pair: &[Sample]| {
        let ticks = pair[1].tick.saturating_sub(pair[0].tick).max(1);
        (pair[1].tick, total(&pair[1].totals.since(&pair[0].totals)) as f64 / ticks as f64)
    };
    samples.windows(2).map(between).collect()
}

impl Line<'_> {
    pub fn is_zero(&self) -> bool {
        self.values.iter().all(|&(_, value)| value == 0.0)
    }

    pub fn is_flat(&self) -> bool {
        self.values.windows(2).all(|pair| pair[0].1 == pair[1].1)
    }
}

/// What a chart through time is called, and its axes.
pub struct TimeChart<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub y_label: &'a str,
    /// The x axis ends with the last of these.
    pub samples: &'a [Sample],
    /// Whether the y axis reaches zero even if that flattens the lines.
    pub shows_zero: bool,
}

impl TimeChart<'_> {
    pub fn of_lines(&self, lines: &[Line]) -> Chart {
        let key = |&Line { name, colour, .. }: &Line| key(name, colour, Symbol::Line);
        // A lone line may be named by its axis.
        let is_named = matches!(lines, [line] if line.name == self.y_label);
        let keys: Vec<_> = lines.iter().filter(|_| !is_named).map(key).collect();
        let mut plot = self.plot(lines.iter().flat_map(|line| &line.values), &keys);
        lines.iter().for_each(|line| plot.line(&line.values, line.colour));
        let columns: Vec<_> = lines.iter().map(|line| (line.name, &line.values[..])).collect();
        self.chart(plot, &columns)
    }

    /// A mean, in a band of one standard deviation each way that stays within `limits`.
    pub fn of_spread(&self, spreads: &[(u64, [f64; 2])], [least, most]: [f64; 2]) -> Chart {
        let series = |value: &dyn Fn([f64; 2]) -> f64| -> Vec<_> {
            spreads.iter().map(|&(tick, spread)| (tick, value(spread))).collect()
        };
        let [means, deviations] = [0, 1].map(|nth| series(&|spread| spread[nth]));
        let [low, high] = [-1.0, 1.0].map(|sign| {
            series(&|[mean, deviation]| (mean + sign * deviation).max(least).min(most))
        });
        let keys = [
            key("mean over the cells", BLUE, Symbol::Line),
            key("± one standard deviation", BLUE, Symbol::Shade),
        ];
        let mut plot = self.plot(low.iter().chain(&high), &keys);
        let outline = plot.points(low.into_iter().chain(high.into_iter().rev()));
        plot.add(&format!("<polygon {} points='{outline}'/>", Symbol::Shade.paint(BLUE)));
        plot.line(&means, BLUE);
        self.chart(plot, &[("mean", &means), ("sd", &deviations)])
    }

    fn plot<'a>(&self, values: impl Iterator<Item = &'a (u64, f64)>, keys: &[Key]) -> Plot {
        let values: Vec<_> = values.map(|&(_, value)| value).collect();
        let [least, most] =
            [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap_or(0.0));
        let (span, size) = (most - least, most.abs().max(least.abs()));
        let range = match span / size {
            _ if size == 0.0 => [0.0, 1.05],
            1e-5..0.6 if !self.shows_zero => [least - 0.05 * span, most + 0.05 * span],
            _ => [1.05 * least.min(0.0), 1.05 * most.max(0.0)],
        };
        Plot::new(SIZE, [tick_axis(self.samples), Axis::new(self.y_label, range)], keys, 0.0)
    }

    fn chart(&self, plot: Plot, columns: &[(&str, &[(u64, f64)])]) -> Chart {
        let mut rows = BTreeMap::new();
        for (nth, (_, values)) in columns.iter().enumerate() {
            for &(tick, value) in *values {
                let row =
                    rows.entry(tick).or_insert_with(|| vec![String::new(); 1 + columns.len()]);
                (row[0], row[1 + nth]) = (tick.to_string(), value.to_string());
            }
        }
        let header: Vec<_> =
            ["tick"].into_iter().chain(columns.iter().map(|column| column.0)).collect();
        Chart::new([self.name, self.title], plot, &header, rows.into_values())
    }
}

pub fn tick_axis(samples: &[Sample]) -> Axis<'static> {
    Axis::whole("tick", samples.last().map_or(0, |last| last.tick))
}

fn key(name: &str, colour: &str, symbol: Symbol) -> Key {
    Key { name: name.to_owned(), colour: colour.to_owned(), symbol }
}
