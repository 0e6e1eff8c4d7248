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

/// With the nth of its rules marked, and a note beneath each of the first few.
pub fn genome(ui: &mut Ui, genome: &Genome, marked: Option<usize>, notes: &[String]) {
    let (text, mut rules) = (genome.to_string(), 0..);
    Frame::new().fill(WELL).corner_radius(5).inner_margin(4).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.set_min_width(ui.available_width());
        for line in text.lines() {
            let rule = is_rule(line).then(|| rules.next()).flatten();
            let fires = rule.is_some() && rule == marked;
            let (fill, ink) = match fires {
                true => (CHOSEN, Color32::WHITE),
                false => (WELL, if line.starts_with("unused") { FAINT } else { TEXT }),
            };
            Frame::new().fill(fill).corner_radius(3).inner_margin(3).show(ui, |ui| {
                ui.set_min_width(ui.available_width());
                let line = format!("{} {line}", if fires { '>' } else { ' ' });
                ui.label(RichText::new(line).monospace().size(11.5).color(ink));
                if let Some(note) = rule.and_then(|nth| notes.get(nth)) {
                    ui.label(RichText::new(format!("      {note}")).size(11.0).color(FAINT));
                }
            });
        }
    });
}
