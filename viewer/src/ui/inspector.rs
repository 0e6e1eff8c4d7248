//! One cell: its state, its genome and its ancestors.

use egui::{Color32, Grid, RichText, Ui};
use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{Ancestor, Inspection, Organism, Reading};

use super::body;
use super::format::{grouped, spaced};
use super::repertoire::Repertoire;
use super::species_widgets::{clade_swatch, genome};
use super::state::UiState;
use super::theme::{self, ACCENT, WARNING};
use super::world_state::WorldState;

pub fn show(ui: &mut Ui, world: &WorldState, state: &mut UiState) {
    let Repertoire { has_cells, has_standard_biology, .. } = state.repertoire;
    let Some(inspection @ Inspection { at: [x, y], site, ancestry, .. }) = &world.inspection else {
        ui.weak(if has_cells { "Click a cell on the map." } else { "Click on the map." });
        return;
    };
    let place = format!("At {x}, {y} after tick {}", grouped(inspection.tick));
    let (Some(cell), Some(species)) = (&site.cell, ancestry.first()) else {
        let open = if has_cells { "Empty ground" } else { "A position" };
        theme::heading(ui, if site.wall { "A wall" } else { open });
        ui.weak(place);
        return table(ui, "position", &inspection.position_readings, &state.repertoire);
    };
    ui.horizontal(|ui| {
        clade_swatch(ui, world, species);
        ui.heading(RichText::new(&species.clade).color(Color32::WHITE));
        ui.weak(species.id.to_string());
    });
    ui.weak(place);
    ui.horizontal_wrapped(|ui| {
        let kinds = [
            ("species", Highlight::Species(species.id)),
            ("clade", Highlight::Clade(species.clade.clone())),
        ];
        for (name, highlight) in kinds {
            if ui
                .add(
                    egui::Button::new(format!("Highlight {name}"))
                        .selected(state.highlight == highlight),
                )
                .clicked()
            {
                state.toggle_highlight(highlight);
            }
        }
        if !has_standard_biology {
            return;
        }
        let organism = Organism::like(&species.clade, cell);
        if ui.button("Keep").on_hover_text("Put it in the library").clicked() {
            state.import(vec![organism.clone()]);
        }
        if ui.button("Edit").on_hover_text("Open a copy in the lab").clicked() {
            state.open_in_lab(&organism);
        }
    });
    body::show(ui, world, state, inspection);
    table(ui, "cell", &inspection.cell_readings, &state.repertoire);
    if has_standard_biology {
        theme::heading(ui, "Genome");
        genome(ui, &cell.genome, inspection.rule, &inspection.passed_over);
        ui.weak(match inspection.rule {
        Some(_) => {
            "The marked rule acts next: it is the first that holds and whose action is possible."
        }
        None => "No rule both holds and is possible, so it rests next.",
    });
    }
    theme::heading(ui, "Surroundings");
    table(ui, "position", &inspection.position_readings, &state.repertoire);
    theme::heading(ui, "Ancestry");
    ancestry_list(ui, world, ancestry);
}

/// A grid of quantities and their values, two to a row.
fn table(ui: &mut Ui, name: &str, readings: &[Reading], repertoire: &Repertoire) {
    let readings: Vec<_> = readings.iter().filter(|it| repertoire.has_reading(&it.label)).collect();
    Grid::new(name).min_col_width(ui.available_width() / 4.0 - 8.0).show(ui, |ui| {
        for row in readings.chunks(2) {
            for reading in row {
                ui.weak(spaced(&reading.label)).on_hover_text(&reading.meaning);
                ui.label(&reading.text);
            }
            ui.end_row();
        }
    });
}

/// Each species, with the lines of its genome that differ from the next ancestor's.
fn ancestry_list(ui: &mut Ui, world: &WorldState, ancestry: &[Ancestor]) {
    for (index, species) in ancestry.iter().enumerate() {
        let ancestor = ancestry.get(index + 1);
        ui.horizontal_wrapped(|ui| {
            clade_swatch(ui, world, species);
            ui.label(format!("{} {}", species.clade, species.id));
            let steps = ancestor.map(|ancestor| species.depth.saturating_sub(ancestor.depth));
            ui.weak(match steps {
                None => "inoculated".to_owned(),
                Some(1) => "by one mutation".to_owned(),
                Some(steps) => format!("by {steps} mutations"),
            });
        });
        let Some(ancestor) = ancestor else { continue };
        let [new, old] = [species, ancestor].map(|species| species.genome.to_string());
        ui.indent(index, |ui| {
            for (sign, colour, text, other) in
                [('+', ACCENT, &new, &old), ('-', WARNING, &old, &new)]
            {
                for line in text.lines().filter(|line| other.lines().all(|other| other != *line)) {
                    ui.label(
                        RichText::new(format!("{sign} {line}"))
                            .monospace()
                            .size(10.5)
                            .color(colour),
                    );
                }
            }
        });
    }
}
