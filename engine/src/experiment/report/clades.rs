//! The Muller plot and the tree of clades.

use std::cmp::Reverse;

use super::chart::{Chart, Section};
use super::lines::tick_axis;
use super::plot::{Axis, Key, Plot, Symbol, escape, text_width};
use super::style::{brightness, line_colour};
use crate::experiment::figures::marks::with_commas;
use crate::experiment::files::pictures::hex_colour;
use crate::lineage::{Band, CladeLayout, Lineage};

const WIDTH: f64 = 984.0;
const TREE_ROWS: usize = 28;
const ROW_HEIGHT: f64 = 19.0;

struct CladeCharts<'a> {
    lineage: &'a Lineage,
    /// Every clade, each followed by its descendants.
    order: Vec<usize>,
    /// The Muller plot's bands, by sample and then by clade.
    bands: Vec<Vec<Band>>,
}

/// On a blank lattice it leaves out a plot of one band, and a tree with no branch.
pub fn sections(lineage: &Lineage, is_blank: bool) -> Vec<Section> {
    if lineage.clades.len() <= usize::from(is_blank) {
        return Vec::new();
    }
    let CladeLayout { order, bands, .. } = CladeLayout::of(&lineage.clades, &lineage.samples);
    let charts = CladeCharts { lineage, order, bands };
    let section =
        |heading, note, chart| Section { heading, note, charts: vec![chart], is_wide: true };
    let note = "A Muller plot. Each band is a clade's share of all cells, and opens inside the clade that it arose from. A map in the view <code>clade</code> has the same colours.";
    let mut sections = vec![section("Who descends from whom", note.to_owned(), charts.muller())];
    if !is_blank || lineage.clades.iter().any(|clade| clade.parent.is_some()) {
        let (shown, all) = (TREE_ROWS.min(lineage.clades.len()), lineage.clades.len());
        let note = format!(
            "{shown} of {all}. A line starts with a clade's first cell, and is as thick as the clade is common."
        );
        sections.push(section("The tree of clades", note, charts.tree()));
    }
    sections
}

impl CladeCharts<'_> {
    /// The stepwise traits of the clade's first species.
    fn founder_traits(&self, clade: usize) -> Vec<(&'static str, f64)> {
        let founder =
            self.lineage.clades[clade].founder.map(|founder| &self.lineage.species[founder]);
        founder.into_iter().flat_map(|founder| founder.genome.stepwise_traits()).collect()
    }

    /// The clade's name, and the stepwise traits in which it differs from `ancestor`.
    fn label(&self, clade: usize, ancestor: Option<usize>) -> String {
        let inherited = ancestor.map(|ancestor| self.founder_traits(ancestor)).unwrap_or_default();
        let changed = self
            .founder_traits(clade)
            .into_iter()
            .zip(inherited)
            .filter(|(own, inherited)| own != inherited);
        let changes = changed.map(|((name, value), _)| match name {
            "resistance" => format!(" · MIC ×{:.0}", value.exp2()),
            _ => format!(" · {name} {value}"),
        });
        self.lineage.clades[clade].name.clone() + &changes.collect::<String>()
    }

    /// The clade's band at each sample's tick, from just before its first cell to just after its last
    /// descendant.
    fn lifetime(&self, clade: usize) -> Vec<(u64, Band)> {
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

    fn draw_shape(
        &self,
        plot: &mut Plot,
        clade: usize,
        colour: &str,
        edges: impl Fn(Band) -> [f64; 2],
    ) {
        let (lifetime, own) = (self.lifetime(clade), &self.lineage.clades[clade]);
        let edge = |side: usize| {
            lifetime.iter().map(|&(tick, band)| (tick, edges(band)[side])).collect::<Vec<_>>()
        };
        let points = plot.points(edge(0).into_iter().chain(edge(1).into_iter().rev()));
        let (label, peak) = (escape(&self.label(clade, own.parent)), with_commas(own.peak));
        plot.add(&format!(
            "<polygon fill='{colour}' points='{points}'><title>{label}, up to {peak} cells</title></polygon>"
        ));
    }

    fn muller(&self) -> Chart {
        let Lineage { clades, samples, .. } = self.lineage;
        // A band too thin for a label may still matter, such as a step in resistance.
        let key = |clade: usize| Key {
            name: self.label(clade, clades[clade].parent),
            colour: hex_colour(clades[clade].colour),
            symbol: Symbol::Area,
        };
        let keys: Vec<_> = self.shown_clades().into_iter().map(key).collect();
        let axes = [tick_axis(samples), Axis::new("share of all cells (%)", [0.0, 100.0])];
        let mut plot = Plot::new([WIDTH, 440.0], axes, &keys, 0.0);
        for &clade in &self.order {
            let colour = hex_colour(clades[clade].colour);
            self.draw_shape(&mut plot, clade, &colour, |band| [band.low, band.low + band.whole]);
        }
        self.label_bands(&mut plot, axes[0].range);
        let rows = samples.iter().flat_map(|sample| {
            sample.clades.iter().map(|&(clade, cells)| {
                vec![sample.tick.to_string(), clades[clade].name.clone(), cells.to_string()]
            })
        });
        Chart::new(["muller", "Muller plot"], plot, &["tick", "clade", "cells"], rows)
    }

    /// Each label goes where its own colour is tallest, and the tallest are placed first.
    fn label_bands(&self, plot: &mut Plot, [first_tick, last_tick]: [f64; 2]) {
        let visible =
            |band: &Band| if band.whole > 1.1 * band.own { band.own / 2.0 } else { band.own };
        let place = |&clade: &usize| {
            let label = self.label(clade, self.lineage.clades[clade].parent);
            let half_width = text_width(&label) / 2.0 + 6.0;
            let room = plot.x(first_tick) + half_width..plot.x(last_tick) - half_width;
            let bands =
                self.lifetime(clade).into_iter().map(|(tick, band)| (plot.x(tick as f64), band));
            let (x, band) = (bands.filter(|(x, _)| room.contains(x)))
                .max_by(|a, b| visible(&a.1).total_cmp(&visible(&b.1)))?;
            let y = plot.y(band.low + visible(&band) / 2.0);
            Some((visible(&band), [x, y, half_width], clade, label))
        };
        let mut places: Vec<_> = self.order.iter().filter_map(place).collect();
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut placed = Vec::<[f64; 3]>::new();
        for (_, [x, y, half_width], clade, label) in
            places.into_iter().filter(|place| place.0 >= 4.0).take(30)
        {
            if placed.iter().all(|[other_x, other_y, other_half_width]| {
                (x - other_x).abs() > half_width + other_half_width || (y - other_y).abs() > 15.0
            }) {
                placed.push([x, y, half_width]);
                let is_dark = brightness(self.lineage.clades[clade].colour) < 100.0;
                let fill = if is_dark { "#ffffff" } else { "#000000" };
                let attributes =
                    format!("text-anchor='middle' fill='{fill}' pointer-events='none'");
                plot.text([x, y], &label, &attributes);
            }
        }
    }

    /// The clades for the legend and the tree: the largest with each set of stepwise traits, and
    /// then the largest of the others.
    fn shown_clades(&self) -> Vec<usize> {
        let mut ranked = self.order.clone();
        ranked.sort_by_key(|&clade| {
            (self.lineage.clades[clade].parent.is_some(), Reverse(self.lineage.clades[clade].peak))
        });
        let mut chosen = Vec::new();
        for &clade in &ranked {
            if chosen.len() < TREE_ROWS / 2
                && chosen
                    .iter()
                    .all(|&other| self.founder_traits(other) != self.founder_traits(clade))
            {
                chosen.push(clade);
            }
        }
        ranked.retain(|clade| !chosen.contains(clade));
        chosen.extend(ranked.iter().take(TREE_ROWS - chosen.len()));
        self.order.iter().copied().filter(|clade| chosen.contains(clade)).collect()
    }

    fn tree(&self) -> Chart {
        let (rows, clades) = (self.shown_clades(), &self.lineage.clades);
        let born = |clade: usize| {
            clades[clade].founder.map_or(0, |founder| self.lineage.species[founder].id.born())
        };
        let ancestor_row = |clade: usize| {
            let mut ancestors =
                std::iter::successors(clades[clade].parent, |&ancestor| clades[ancestor].parent);
            ancestors.find_map(|ancestor| rows.iter().position(|&shown| shown == ancestor))
        };
        let label = |clade: usize| self.label(clade, ancestor_row(clade).map(|row| rows[row]));
        let widest = rows.iter().map(|&clade| text_width(&label(clade))).fold(0.0, f64::max);
        let most = rows.len().max(1) as f64;
        let axes = [tick_axis(&self.lineage.samples), Axis::new("", [0.0, most])];
        let size = [WIDTH, 56.0 + ROW_HEIGHT * most];
        let mut plot = Plot::new(size, axes, &[], widest.ceil().min(WIDTH / 2.0));
        let (row_centre, mut table) = (|row: usize| most - row as f64 - 0.5, Vec::new());
        for (row, &clade) in rows.iter().enumerate() {
            let (ancestor, lifetime) = (ancestor_row(clade), self.lifetime(clade));
            let last_seen = lifetime.iter().rfind(|(_, band)| band.own > 0.0);
            let last_seen = last_seen.map_or(0, |&(tick, _)| tick).max(born(clade));
            let branches = rows.iter().filter(|&&other| ancestor_row(other) == Some(row));
            let end = branches.map(|&other| born(other)).fold(last_seen, u64::max);
            let [start, end] = [born(clade), end].map(|tick| plot.x(tick as f64));
            let [y, from] = [row, ancestor.unwrap_or(row)].map(|row| plot.y(row_centre(row)));
            let colour = line_colour(clades[clade].colour);
            plot.add(&format!(
                "<path fill='none' stroke='{colour}' d='M{start:.1} {from:.1}V{y:.1}H{end:.1}'/>"
            ));
            self.draw_shape(&mut plot, clade, &colour, |band| {
                [-0.048, 0.048].map(|side| row_centre(row) + side * band.own.sqrt())
            });
            plot.text([end + 8.0, y], &label(clade), "");
            let ancestor = ancestor.map_or("", |row| &clades[rows[row]].name);
            let names = [&clades[clade].name, ancestor].map(str::to_owned);
            let numbers = [born(clade), last_seen, clades[clade].peak].map(|each| each.to_string());
            table.push(names.into_iter().chain(numbers).collect());
        }
        let header = ["clade", "ancestor", "first_tick", "last_tick", "peak_population"];
        Chart::new(["tree", "Tree of clades"], plot, &header, table.into_iter())
    }
}
