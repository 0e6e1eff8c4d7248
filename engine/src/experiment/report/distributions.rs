//! Charts of the world at its last tick: each trait's histogram, and the size of the patches.

use super::chart::{Chart, Section};
use super::plot::{Axis, Key, Plot, SIZE, Symbol};
use super::style::BLUE;
use crate::experiment::figures::marks::{axis_label, without_rounding_error};
use crate::model::quantity::Quantity;
use crate::scenario::Scenario;
use crate::simulation::{Patches, TraitHistogram};

pub fn section(scenario: &Scenario, histograms: &[TraitHistogram], patches: &Patches) -> Section {
    let chart = |histogram: &TraitHistogram| {
        let TraitHistogram { name, cells, .. } = histogram;
        let quantity = scenario.quantities().find(|quantity| quantity.key == *name)?;
        // A trait is left out if 99% of the cells have the same value.
        let varies = 100 * cells.iter().max()? < 99 * cells.iter().sum::<u64>();
        // The charts through time already give the share of each state.
        let is_graded = quantity.states().next().is_none() && cells.len() > 2;
        (varies && is_graded).then(|| of_trait(histogram, &quantity))
    };
    let of_patches = (patches.correlation.len() > 1).then(|| of_patches(patches));
    Section::new(
        "At the last tick",
        histograms.iter().filter_map(chart).chain(of_patches).collect(),
    )
}

fn of_trait(histogram: &TraitHistogram, quantity: &Quantity) -> Chart {
    let TraitHistogram { name, least, step, cells, .. } = histogram;
    let first = cells.iter().position(|&cells| cells > 0).unwrap_or(0);
    let end = cells.iter().rposition(|&cells| cells > 0).map_or(1, |last| last + 1);
    let value = |bin: usize| least + bin as f64 * step;
    // A bar of one value is centred on it.
    let edge = |bin: usize| value(bin) - quantity.step() / 2.0;
    let label = match *name {
        "diet" => "diet (0 is light, 33 the ground, and 66 or more prey)".to_owned(),
        _ => axis_label(quantity),
    };
    let margin = (edge(end) - edge(first)) / 40.0;
    let x = Axis::new(&label, [edge(first) - margin, edge(end) + margin]);
    let x = Axis { finest: if quantity.step() == 1.0 { 1.0 } else { 0.0 }, ..x };
    let most = cells.iter().max().map_or(1, |&most| most + most / 20);
    let mut plot = Plot::new(SIZE, [x, Axis::whole("cells", most)], &[], 0.0);

    let mut outline = format!("M{:.1} {:.1}", plot.x(edge(first)), plot.y(0.0));
    let bins = || cells.iter().enumerate().take(end).skip(first);
    for (bin, &cells) in bins() {
        outline += &format!("V{:.1}H{:.1}", plot.y(cells as f64), plot.x(edge(bin + 1)));
    }
    plot.add(&format!("<path fill='{BLUE}' d='{outline}V{:.1}Z'/>", plot.y(0.0)));
    let rows = bins().map(|(bin, cells)| {
        vec![without_rounding_error(value(bin)).to_string(), cells.to_string()]
    });
    let (chart_name, title) = (format!("{name}-histogram"), format!("Cells by {name}"));
    Chart::new([&chart_name, &title], plot, &[name, "cells"], rows)
}

fn of_patches(Patches { correlation, size, .. }: &Patches) -> Chart {
    let name = size.map(|size| format!("falls to 1/e at {size:.1} positions"));
    let key = name.map(|name| Key { name, colour: BLUE.to_owned(), symbol: Symbol::Line });
    let values: Vec<_> = (0..).zip(correlation.iter().copied().map(f64::from)).collect();
    let least = values.iter().map(|&(_, alike)| alike).fold(0.0, f64::min);
    let x = Axis::whole("distance (positions)", values.len() as u64 - 1);
    let y = Axis::new("correlation of colours", [least, 1.0]);
    let mut plot = Plot::new(SIZE, [x, y], key.as_slice(), 0.0);
    plot.line(&values, BLUE);
    let rows =
        values.iter().map(|(distance, alike)| vec![distance.to_string(), format!("{alike:.4}")]);
    Chart::new(["patch-size", "Patch size"], plot, &["distance", "correlation"], rows)
}
