//! The Muller plot and the tree of clades.

use std::cmp::Reverse;
use std::io::{Result, Write};

use gigaplate_engine::{Band, CladeLayout, Lineage};
use html_escape::encode_text as text;
use indicatif::HumanCount;

use super::chart::Chart;
use crate::pictures::hex;

const WIDTH: f64 = 1024.0;
const TREE_ROWS: usize = 28;
const ROW_HEIGHT: f64 = 19.0;
/// About the width of a letter.
const LETTER: f64 = 6.6;

struct Figures<'a> {
    lineage: &'a Lineage,
    /// Every clade, each followed by its descendants.
    order: Vec<usize>,
    /// For each sample and clade.
    bands: Vec<Vec<Band>>,
    last_tick: u64,
}

pub fn write(page: &mut impl Write, lineage: &Lineage) -> Result<()> {
    let figures = Figures::of(lineage);
    writeln!(page, "<h2>Who descends from whom</h2>")?;
    writeln!(
        page,
        "<p>A Muller plot. Each band is a clade's share of all cells, and opens inside the clade that it arose from. A map in the view <code>clade</code> has the same colours.</p>"
    )?;
    figures.write_legend(page)?;
    figures.write_muller(page)?;
    writeln!(page, "<h2>The tree of clades</h2>")?;
    let (shown, all) = (TREE_ROWS.min(lineage.clades.len()), lineage.clades.len());
    writeln!(
        page,
        "<p>{shown} of {all}. A line starts with a clade's first cell, and is as thick as the clade is common.</p>"
    )?;
    figures.write_tree(page)
}

impl<'a> Figures<'a> {
    fn of(lineage: &'a Lineage) -> Self {
        let CladeLayout { order, bands, .. } = CladeLayout::of(&lineage.clades, &lineage.samples);
        Self {
            lineage,
            order,
            bands,
            last_tick: lineage.samples.last().map_or(0, |last| last.tick),
        }
    }

    fn stepwise(&self, clade: usize) -> Vec<(&'static str, f64)> {
        let founder =
            self.lineage.clades[clade].founder.map(|founder| &self.lineage.species[founder]);
        founder.into_iter().flat_map(|founder| founder.genome.stepwise_traits()).collect()
    }

    /// Its name, and the stepwise traits in which it differs from `elder`.
    fn label(&self, clade: usize, elder: Option<usize>) -> String {
        let inherited = elder.map(|elder| self.stepwise(elder)).unwrap_or_default();
        let changed = self
            .stepwise(clade)
            .into_iter()
            .zip(inherited)
            .filter(|(own, inherited)| own != inherited);
        let changes = changed.map(|((name, value), _)| match name {
            "resistance" => format!(" · MIC ×{:.0}", value.exp2()),
            _ => format!(" · {name} {value}"),
        });
        self.lineage.clades[clade].name.clone() + &changes.collect::<String>()
    }

    /// The tick and band of each sample with cells of the clade or its descendants, and one on either side.
    fn span(&self, clade: usize) -> Vec<(u64, Band)> {
        let lives = |bands: &Vec<Band>| bands[clade].whole > 0.0;
        let (Some(first), Some(last)) =
            (self.bands.iter().position(lives), self.bands.iter().rposition(lives))
        else {
            return Vec::new();
        };
        let samples = self
            .lineage
            .samples
            .iter()
            .zip(&self.bands)
            .take(last + 2)
            .skip(first.saturating_sub(1));
        samples.map(|(sample, bands)| (sample.tick, bands[clade])).collect()
    }

    fn write_shape(
        &self,
        page: &mut impl Write,
        chart: &Chart,
        clade: usize,
        edges: impl Fn(Band) -> [f64; 2],
    ) -> Result<()> {
        let (span, own) = (self.span(clade), &self.lineage.clades[clade]);
        let edge = |side: usize| {
            span.iter().map(|&(tick, band)| (tick, edges(band)[side])).collect::<Vec<_>>()
        };
        let points = chart.points(edge(0).into_iter().chain(edge(1).into_iter().rev()));
        let (label, peak) = (self.label(clade, own.parent), HumanCount(own.peak));
        writeln!(
            page,
            "<polygon fill='{}' points='{points}'><title>{}, up to {peak} cells</title></polygon>",
            hex(own.colour),
            text(&label)
        )
    }

    /// Thin bands have no room for a label, and a step in resistance may be in one.
    fn write_legend(&self, page: &mut impl Write) -> Result<()> {
        write!(page, "<p class=legend id=clades>")?;
        for clade in self.notable() {
            let own = &self.lineage.clades[clade];
            let label = self.label(clade, own.parent);
            write!(
                page,
                "<span><i style='background:{}'></i>{}</span> ",
                hex(own.colour),
                text(&label)
            )?;
        }
        writeln!(page, "</p>")
    }

    fn write_muller(&self, page: &mut impl Write) -> Result<()> {
        let chart = Chart {
            width: WIDTH,
            height: 440.0,
            right: 16.0,
            zero: "tick 0",
            last_mark: self.last_tick,
            most: 100.0,
        };
        chart.open(page, "Muller plot", Some("%"))?;
        for &clade in &self.order {
            self.write_shape(page, &chart, clade, |band| [band.low, band.low + band.whole])?;
        }
        // Each label goes where its own colour is tallest, and the tallest are placed first.
        let mut places: Vec<_> = (self.order.iter())
            .filter_map(|&clade| {
                let label = self.label(clade, self.lineage.clades[clade].parent);
                let reach = LETTER * label.chars().count() as f64 / 2.0 + 4.0;
                let room = chart.x(0) + reach..chart.x(self.last_tick) - reach;
                let visible = |band: &Band| {
                    if band.whole > 1.1 * band.own { band.own / 2.0 } else { band.own }
                };
                let spots =
                    self.span(clade).into_iter().filter(|(tick, _)| room.contains(&chart.x(*tick)));
                let (tick, band) = spots.max_by(|a, b| visible(&a.1).total_cmp(&visible(&b.1)))?;
                Some((
                    visible(&band),
                    chart.x(tick),
                    chart.y(band.low + visible(&band) / 2.0),
                    reach,
                    label,
                ))
            })
            .collect();
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut placed = Vec::<[f64; 3]>::new();
        for (_, x, y, reach, label) in places.into_iter().filter(|place| place.0 >= 3.5).take(30) {
            if placed.iter().all(|[at_x, at_y, wide]| {
                (x - at_x).abs() > reach + wide || (y - at_y).abs() > 15.0
            }) {
                placed.push([x, y, reach]);
                writeln!(
                    page,
                    "<text class=name x={x:.1} y={:.1} text-anchor=middle>{}</text>",
                    y + 4.0,
                    text(&label)
                )?;
            }
        }
        writeln!(page, "</svg>")
    }

    /// The largest clade with each set of stepwise traits, and then the largest of the others.
    fn notable(&self) -> Vec<usize> {
        let mut ranked = self.order.clone();
        ranked.sort_by_key(|&clade| {
            (self.lineage.clades[clade].parent.is_some(), Reverse(self.lineage.clades[clade].peak))
        });
        let mut chosen = Vec::new();
        for &clade in &ranked {
            if chosen.len() < TREE_ROWS / 2
                && chosen.iter().all(|&other| self.stepwise(other) != self.stepwise(clade))
            {
                chosen.push(clade);
            }
        }
        ranked.retain(|clade| !chosen.contains(clade));
        chosen.extend(ranked.iter().take(TREE_ROWS - chosen.len()));
        self.order.iter().copied().filter(|clade| chosen.contains(clade)).collect()
    }

    fn write_tree(&self, page: &mut impl Write) -> Result<()> {
        let (rows, clades) = (self.notable(), &self.lineage.clades);
        let most = rows.len().max(1) as f64;
        let chart = Chart {
            width: WIDTH,
            height: 36.0 + ROW_HEIGHT * most,
            right: 230.0,
            zero: "tick 0",
            last_mark: self.last_tick,
            most,
        };
        chart.open(page, "Tree of clades", None)?;
        let level = |row: usize| most - row as f64 - 0.5;
        let born = |clade: usize| {
            clades[clade].founder.map_or(0, |founder| self.lineage.species[founder].id.born())
        };
        let elder_row = |clade: usize| {
            let mut ancestors =
                std::iter::successors(clades[clade].parent, |&ancestor| clades[ancestor].parent);
            ancestors.find_map(|ancestor| rows.iter().position(|&shown| shown == ancestor))
        };
        for (row, &clade) in rows.iter().enumerate() {
            let elder = elder_row(clade);
            let last_seen = self
                .span(clade)
                .iter()
                .rfind(|(_, band)| band.own > 0.0)
                .map_or(0, |&(tick, _)| tick);
            let branches = rows
                .iter()
                .filter(|&&other| elder_row(other) == Some(row))
                .map(|&other| born(other));
            let (start, end) = (
                chart.x(born(clade)),
                chart.x(branches.fold(last_seen.max(born(clade)), u64::max)),
            );
            let (y, from, colour) = (
                chart.y(level(row)),
                chart.y(level(elder.unwrap_or(row))),
                hex(clades[clade].colour),
            );
            writeln!(
                page,
                "<path fill=none stroke='{colour}' d='M{start:.1} {from:.1}V{y:.1}H{end:.1}' />"
            )?;
            self.write_shape(page, &chart, clade, |band| {
                [-0.048, 0.048].map(|side| level(row) + side * band.own.sqrt())
            })?;
            let label = self.label(clade, elder.map(|row| rows[row]));
            writeln!(
                page,
                "<text class=name x={:.1} y={:.1}>{}</text>",
                end + 8.0,
                y + 4.0,
                text(&label)
            )?;
        }
        writeln!(page, "</svg>")
    }
}
