//! The genome editor, and the library.

use egui::text::{LayoutJob, TextFormat};
use egui::{Button, FontId, Grid, Stroke, TextBuffer, TextEdit, Ui};
use gigaplate_engine::Organism;

use super::brush::Tool;
use super::draft::Draft;
use super::library::LibraryChange;
use super::notices::Topic;
use super::state::UiState;
use super::theme::{self, TEXT, WARNING};
use super::world_state::WorldState;
use crate::storage::file::{File, organisms_to_toml, sanitise_name};
use crate::storage::requests::{FileRequest, PageRequest};
use crate::target::IN_BROWSER;

const GRAMMAR: &str = "\
when CONDITION and not CONDITION: ACTION
otherwise: ACTION

energy above N     energy below N
age above N        neighbours above N
nutrient above N   toxin above N
light above N      chance N%
space nearby       prey nearby
stranger nearby    memory set

rest feed secrete move divide share attack
... and turn       ... and flip memory

resistance N  immunity N  affinity N  growth N";

pub fn show(ui: &mut Ui, world: &WorldState, state: &mut UiState) {
    trait_editor(ui, &mut state.draft.base);
    let error_line = state.draft.organism().err().and_then(|error| error.line);
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = underline_line(text.as_str(), error_line);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let label = ui.weak("Genome");
    let editor = TextEdit::multiline(&mut state.draft.text).code_editor().char_limit(10_000);
    if ui
        .add(editor.desired_rows(7).desired_width(f32::INFINITY).layouter(&mut layouter))
        .labelled_by(label.id)
        .changed()
    {
        ui.ctx().request_repaint();
    }
    let organism = state.draft.organism();
    match &organism {
        Err(error) => drop(ui.colored_label(WARNING, &error.cause)),
        Ok(_) => state.notices.clear(Topic::Draft),
    }
    ui.horizontal_wrapped(|ui| {
        let mut button = |name| {
            let clicked = ui.add_enabled(organism.is_ok(), Button::new(name)).clicked();
            organism.as_ref().ok().filter(|_| clicked)
        };
        if button("Sow with the brush").is_some() {
            state.brush.tool = Tool::Inoculate;
        }
        if let Some(organism) = button("Keep in the library") {
            state.import(vec![organism.clone()]);
        }
        if let Some(organism) = button("Export…") {
            let stem = sanitise_name(&organism.name);
            let text = organisms_to_toml(std::slice::from_ref(organism));
            state
                .file_requests
                .push(FileRequest::Save(File::new(format!("{stem}.toml"), text.into_bytes())));
        }
        if IN_BROWSER && let Some(organism) = button("Share a link…") {
            state
                .file_requests
                .push(FileRequest::Page(PageRequest::ShareOrganism(organism.clone())));
        }
    });
    ui.collapsing("What a genome can say", |ui| ui.monospace(GRAMMAR));

    if !state.earlier_drafts.is_empty() {
        theme::heading(ui, "Drafts that are not in the library");
        let button =
            |ui: &mut Ui, draft: &Draft| ui.button(format!("{} (draft)", draft.name())).clicked();
        let buttons = |ui: &mut Ui| state.earlier_drafts.iter().position(|draft| button(ui, draft));
        if let Some(index) = ui.horizontal_wrapped(buttons).inner {
            let draft = state.earlier_drafts.remove(index);
            state.edit_draft(draft);
        }
    }
    theme::heading(ui, "Your library");
    if state.library.saved.is_empty() {
        ui.weak("Keep a cell that you like, or drop a file of organisms on the window.");
    }
    for organism in &state.library.saved.clone() {
        ui.horizontal(|ui| {
            organism_buttons(ui, std::slice::from_ref(organism), state);
            // It moves to the editor, so that the removal can be undone.
            if ui.small_button("Take out").clicked() {
                state.edit_draft(Draft::only_copy_of(organism));
                state.library_changes.push(LibraryChange::Remove(organism.clone()));
            }
        });
    }
    theme::heading(ui, "Designed organisms");
    ui.horizontal_wrapped(|ui| organism_buttons(ui, &state.library.built_in.clone(), state));
    theme::heading(ui, "In this scenario");
    let in_scenario: Vec<_> =
        world.info.iter().flat_map(|info| info.scenario.organisms()).collect();
    ui.horizontal_wrapped(|ui| organism_buttons(ui, &in_scenario, state));
}

fn trait_editor(ui: &mut Ui, organism: &mut Organism) {
    Grid::new("organism").show(ui, |ui| {
        let label = ui.weak("Name");
        ui.add(TextEdit::singleline(&mut organism.name).char_limit(60)).labelled_by(label.id);
        ui.end_row();
        let (optima, step) = (0.0..=Organism::MAX_OPTIMUM, Organism::OPTIMUM_STEP);
        let sliders = [
            ("Diet", theme::slider(&mut organism.diet, 0..=100)),
            ("Armour", theme::slider(&mut organism.armour, 0..=100).suffix("%")),
            ("Optimum", theme::slider(&mut organism.optimum, optima).step_by(step).suffix(" °C")),
            ("Tag", theme::slider(&mut organism.tag, 0..=Organism::MAX_TAG)),
            ("Key", theme::slider(&mut organism.key, 0..=Organism::MAX_TAG)),
        ];
        for (name, slider) in sliders {
            let meaning = name.parse().map_or("", gigaplate_engine::View::meaning);
            let label = ui.weak(name).on_hover_text(meaning);
            ui.add(slider).labelled_by(label.id);
            ui.end_row();
        }
    });
}

fn underline_line(text: &str, error_line: Option<usize>) -> LayoutJob {
    let plain = TextFormat::simple(FontId::monospace(12.0), TEXT);
    let underlined =
        TextFormat { color: WARNING, underline: Stroke::new(1.5, WARNING), ..plain.clone() };
    let mut job = LayoutJob::default();
    job.append("", 0.0, plain.clone());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        job.append(
            line,
            0.0,
            if error_line == Some(number) { underlined.clone() } else { plain.clone() },
        );
    }
    job
}

fn organism_buttons(ui: &mut Ui, organisms: &[Organism], state: &mut UiState) {
    for organism in organisms {
        if ui.button(&organism.name).clicked() {
            state.edit_draft(Draft::of(organism));
        }
    }
}
