//! A species as any panel shows it: its clade's colour, and its genome.

use egui::{Color32, Frame, RichText, Ui};
use gigaplate_engine::{Ancestor, Genome};

use super::Known;
use super::theme::{self, CHOSEN, FAINT, TEXT, WELL};

pub fn clade_swatch(ui: &mut Ui, known: &Known, species: &Ancestor) {
    let clade = known.outline.clades.iter().find(|clade| clade.name == species.clade);
    theme::swatch(ui, clade.map_or(theme::FAINT, |clade| theme::colour(clade.colour)));
}

fn is_rule(line: &str) -> bool {
    line.contains(':')
}

/// With the nth of its rules marked.
pub fn genome(ui: &mut Ui, genome: &Genome, marked: Option<usize>) {
    let (text, mut rules) = (genome.to_string(), 0..);
    Frame::new().fill(WELL).corner_radius(5).inner_margin(4).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.set_min_width(ui.available_width());
        for line in text.lines() {
            let fires = is_rule(line) && rules.next() == marked;
            let (fill, ink) = match fires {
                true => (CHOSEN, Color32::WHITE),
                false => (WELL, if line.starts_with("unused") { FAINT } else { TEXT }),
            };
            Frame::new().fill(fill).corner_radius(3).inner_margin(3).show(ui, |ui| {
                ui.set_min_width(ui.available_width());
                let line = format!("{} {line}", if fires { '>' } else { ' ' });
                ui.label(RichText::new(line).monospace().size(11.5).color(ink));
            });
        }
    });
}
