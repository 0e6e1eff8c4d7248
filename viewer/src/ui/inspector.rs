//! One cell: its state, its genome and its ancestors.

use egui::{Color32, Grid, RichText, Ui};
use gigaplate_engine::{Action, Ancestor, Cell, Highlight, Inspection, Organism};

use super::format::{grouped, short};
use super::species_widgets::{clade_swatch, genome};
use super::state::UiState;
use super::theme::{self, ACCENT, WARNING};
use super::world_state::WorldState;

pub fn show(ui: &mut Ui, world: &WorldState, state: &mut UiState) {
    let Some(inspection @ Inspection { at: [x, y], site, ancestry, .. }) = &world.inspection else {
        ui.weak("Click a cell on the map.");
        return;
    };
    let place = format!("At {x}, {y} after tick {}", grouped(inspection.tick));
    let (Some(cell), Some(species)) = (&site.cell, ancestry.first()) else {
        theme::heading(ui, if site.wall { "A wall" } else { "Empty ground" });
        ui.weak(place);
        return ground_table(ui, inspection);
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
        let organism = Organism::like(&species.clade, cell);
        if ui.button("Keep").on_hover_text("Put it in the library").clicked() {
            state.import(vec![organism.clone()]);
        }
        if ui.button("Edit").on_hover_text("Open a copy in the lab").clicked() {
            state.open_in_lab(&organism);
        }
    });
    cell_table(ui, cell);
    theme::heading(ui, "Genome");
    genome(ui, &cell.genome, inspection.rule, &inspection.passed_over);
    ui.weak(match inspection.rule {
        Some(_) => {
            "The marked rule acts next: it is the first that holds and whose action is possible."
        }
        None => "No rule both holds and is possible, so it rests next.",
    });
    theme::heading(ui, "Surroundings");
    ground_table(ui, inspection);
    theme::heading(ui, "Ancestry");
    ancestry_list(ui, world, ancestry);
}

/// A grid of names and values, two pairs to a row.
fn table(ui: &mut Ui, name: &str, pairs: &[(&str, String)]) {
    Grid::new(name).min_col_width(ui.available_width() / 4.0 - 8.0).show(ui, |ui| {
        for row in pairs.chunks(2) {
            for (name, value) in row {
                ui.weak(*name);
                ui.label(value);
            }
            ui.end_row();
        }
    });
}

fn cell_table(ui: &mut Ui, cell: &Cell) {
    let pairs = [
        ("energy", cell.energy.to_string()),
        ("age", cell.age.to_string()),
        ("last action", cell.last_action.map_or("none", Action::name).to_owned()),
        ("heading", Cell::HEADINGS[cell.heading as usize].to_owned()),
        ("diet", cell.diet.to_string()),
        ("armour", format!("{}%", cell.armour)),
        ("tag", cell.tag.to_string()),
        ("key", cell.key.to_string()),
        ("optimum", format!("{} °C", cell.optimum)),
        ("marker", cell.marker.to_string()),
        ("memory", if cell.memory { "set" } else { "clear" }.to_owned()),
    ];
    table(ui, "state", &pairs);
}

fn ground_table(ui: &mut Ui, Inspection { site, light, temperature, antibiotic, .. }: &Inspection) {
    let pairs = [
        ("nutrient", site.nutrient.to_string()),
        ("light", format!("{:.0}%", 100.0 * light)),
        ("detritus", site.detritus.to_string()),
        ("temperature", format!("{} °C", short(*temperature))),
        ("toxin", site.toxin.to_string()),
        ("antibiotic", format!("{} × MIC", short(*antibiotic))),
    ];
    table(ui, "ground", &pairs);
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
