//! The genome editor, and the library.

use egui::text::{LayoutJob, TextFormat};
use egui::{Button, FontId, Grid, Stroke, TextBuffer, TextEdit, Ui};
use gigaplate_engine::Organism;

use super::brush::Tool;
use super::draft::Draft;
use super::library::Change;
use super::notices::Topic;
use super::theme::{self, TEXT, WARNING};
use super::{Desk, Known};
use crate::IN_PAGE;
use crate::files::{Favour, File, Wish, file_of, plain};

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

pub fn show(ui: &mut Ui, known: &Known, desk: &mut Desk) {
    traits(ui, &mut desk.draft.base);
    let wrong_line = desk.draft.organism().err().and_then(|mistake| mistake.line);
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = marked(text.as_str(), wrong_line);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let label = ui.weak("Genome");
    let editor = TextEdit::multiline(&mut desk.draft.text).code_editor().char_limit(10_000);
    if ui
        .add(editor.desired_rows(7).desired_width(f32::INFINITY).layouter(&mut layouter))
        .labelled_by(label.id)
        .changed()
    {
        ui.ctx().request_repaint();
    }
    let organism = desk.draft.organism();
    match &organism {
        Err(mistake) => drop(ui.colored_label(WARNING, &mistake.cause)),
        Ok(_) => desk.notices.settle(Topic::Draft),
    }
    ui.horizontal_wrapped(|ui| {
        let mut button = |name| {
            let clicked = ui.add_enabled(organism.is_ok(), Button::new(name)).clicked();
            organism.as_ref().ok().filter(|_| clicked)
        };
        if button("Sow with the brush").is_some() {
            desk.brush.tool = Tool::Inoculate;
        }
        if let Some(organism) = button("Keep in the library") {
            desk.import(vec![organism.clone()]);
        }
        if let Some(organism) = button("Export…") {
            let stem = plain(&organism.name);
            let text = file_of(std::slice::from_ref(organism));
            desk.wishes.push(Wish::Save(File::new(format!("{stem}.toml"), text.into_bytes())));
        }
        if IN_PAGE && let Some(organism) = button("Share a link…") {
            desk.wishes.push(Wish::OfPage(Favour::ShareOrganism(organism.clone())));
        }
    });
    ui.collapsing("What a genome can say", |ui| ui.monospace(GRAMMAR));

    if !desk.earlier_drafts.is_empty() {
        theme::heading(ui, "Drafts that are not in the library");
        let button =
            |ui: &mut Ui, draft: &Draft| ui.button(format!("{} (draft)", draft.name())).clicked();
        let buttons = |ui: &mut Ui| desk.earlier_drafts.iter().position(|draft| button(ui, draft));
        if let Some(nth) = ui.horizontal_wrapped(buttons).inner {
            let draft = desk.earlier_drafts.remove(nth);
            desk.edit(draft);
        }
    }
    theme::heading(ui, "Your library");
    if desk.library.kept.is_empty() {
        ui.weak("Keep a cell that you like, or drop a file of organisms on the window.");
    }
    for organism in &desk.library.kept.clone() {
        ui.horizontal(|ui| {
            shelf(ui, std::slice::from_ref(organism), desk);
            // It lands in the editor, from where it can be kept again.
            if ui.small_button("Take out").clicked() {
                desk.edit(Draft::only_copy_of(organism));
                desk.library_changes.push(Change::Remove(organism.clone()));
            }
        });
    }
    theme::heading(ui, "Designed organisms");
    ui.horizontal_wrapped(|ui| shelf(ui, &desk.library.designed.clone(), desk));
    theme::heading(ui, "In this scenario");
    let own: Vec<_> = known.about.iter().flat_map(|about| about.scenario.organisms()).collect();
    ui.horizontal_wrapped(|ui| shelf(ui, &own, desk));
}

fn traits(ui: &mut Ui, organism: &mut Organism) {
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

fn marked(text: &str, wrong_line: Option<usize>) -> LayoutJob {
    let plain = TextFormat::simple(FontId::monospace(12.0), TEXT);
    let wrong =
        TextFormat { color: WARNING, underline: Stroke::new(1.5, WARNING), ..plain.clone() };
    let mut job = LayoutJob::default();
    job.append("", 0.0, plain.clone());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        job.append(
            line,
            0.0,
            if wrong_line == Some(number) { wrong.clone() } else { plain.clone() },
        );
    }
    job
}

fn shelf(ui: &mut Ui, organisms: &[Organism], desk: &mut Desk) {
    for organism in organisms {
        if ui.button(&organism.name).clicked() {
            desk.edit(Draft::of(organism));
        }
    }
}
