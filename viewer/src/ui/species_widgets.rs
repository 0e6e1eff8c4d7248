//! A species as any panel shows it: its clade's colour, and its genome.

use egui::{Color32, Frame, RichText, Ui};
use gigaplate_engine::{Ancestor, Genome};

use super::theme::{self, FAINT, INSET, SELECTED, TEXT};
use super::world_state::WorldState;

pub fn clade_swatch(ui: &mut Ui, world: &WorldState, species: &Ancestor) {
    let clade = world.lineage_summary.clades.iter().find(|clade| clade.name == species.clade);
    theme::swatch(ui, clade.map_or(theme::FAINT, |clade| theme::colour(clade.colour)));
}

fn is_rule(line: &str) -> bool {
    line.contains(':')
}

/// Shows a genome with the rule `marked` highlighted, and one of `notes` under each of the first
/// rules.
pub fn genome(ui: &mut Ui, genome: &Genome, marked: Option<usize>, notes: &[String]) {
    let (text, mut rules) = (genome.to_string(), 0..);
    Frame::new().fill(INSET).corner_radius(5).inner_margin(4).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.set_min_width(ui.available_width());
        for line in text.lines() {
            let rule = is_rule(line).then(|| rules.next()).flatten();
            let is_marked = rule.is_some() && rule == marked;
            let (fill, text_colour) = match is_marked {
                true => (SELECTED, Color32::WHITE),
                false => (INSET, if line.starts_with("unused") { FAINT } else { TEXT }),
            };
            Frame::new().fill(fill).corner_radius(3).inner_margin(3).show(ui, |ui| {
                ui.set_min_width(ui.available_width());
                let line = format!("{} {line}", if is_marked { '>' } else { ' ' });
                ui.label(RichText::new(line).monospace().size(11.5).color(text_colour));
                if let Some(note) = rule.and_then(|index| notes.get(index)) {
                    ui.label(RichText::new(format!("      {note}")).size(11.0).color(FAINT));
                }
            });
        }
    });
}
