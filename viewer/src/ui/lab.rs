//! The genome editor, and the library.

use egui::text::{LayoutJob, TextFormat};
use egui::{Button, FontId, Grid, Slider, Stroke, TextBuffer, TextEdit, Ui};
use gigaplate_engine::{Design, Error};

use super::theme::{self, TEXT, WARNING};
use super::tools::Tool;
use super::{Desk, Known};
use crate::IN_PAGE;
use crate::files::{Favour, File, Wish, file_of};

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

/// An organism whose genome is still text.
pub struct Draft {
    design: Design,
    text: String,
}

pub struct Mistake {
    /// Counted from 1.
    line: Option<usize>,
    pub cause: String,
}

impl Draft {
    pub fn of(design: &Design) -> Self {
        Self { design: design.clone(), text: design.genome.to_string() }
    }

    pub fn name(&self) -> &str {
        &self.design.name
    }

    pub fn design(&self) -> Result<Design, Mistake> {
        let mut design = self.design.clone();
        design.genome = self.text.parse().map_err(|error: Error| {
            let place =
                if let Error::Input { place, .. } = &error { place.as_deref() } else { None };
            let line = place.and_then(|place| place.strip_prefix("line ")?.parse().ok());
            Mistake { line, cause: error.to_string() }
        })?;
        match design.name.trim() {
            "" => Err(Mistake { line: None, cause: "it needs a name".into() }),
            _ => Ok(design.named_apart_from(&[])),
        }
    }
}

pub fn show(ui: &mut Ui, known: &Known, desk: &mut Desk) {
    traits(ui, &mut desk.draft.design);
    let wrong_line = desk.draft.design().err().and_then(|mistake| mistake.line);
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
    let design = desk.draft.design();
    if let Err(mistake) = &design {
        ui.colored_label(WARNING, &mistake.cause);
    }
    ui.horizontal_wrapped(|ui| {
        let mut button = |name| {
            let clicked = ui.add_enabled(design.is_ok(), Button::new(name)).clicked();
            design.as_ref().ok().filter(|_| clicked)
        };
        if button("Sow with the brush").is_some() {
            desk.brush.tool = Tool::Inoculate;
        }
        if let Some(design) = button("Keep in the library") {
            desk.import(vec![design.clone()]);
        }
        if let Some(design) = button("Export…") {
            let stem: String =
                design.name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
            let text = file_of(std::slice::from_ref(design));
            desk.wishes.push(Wish::Save(File::new(format!("{stem}.toml"), text.into_bytes())));
        }
        if IN_PAGE && let Some(design) = button("Share a link…") {
            desk.wishes.push(Wish::OfPage(Favour::ShareOrganism(design.clone())));
        }
    });
    ui.collapsing("What a genome can say", |ui| ui.monospace(GRAMMAR));

    theme::heading(ui, "Your library");
    if desk.library.kept.is_empty() {
        ui.weak("Keep a cell that you like, or drop a file of organisms on the window.");
    }
    for (nth, design) in desk.library.kept.clone().iter().enumerate() {
        ui.horizontal(|ui| {
            shelf(ui, std::slice::from_ref(design), desk);
            // It lands in the editor, from where it can be kept again.
            if ui.small_button("Take out").clicked() {
                desk.draft = Draft::of(&desk.library.kept.remove(nth));
                desk.store_library();
            }
        });
    }
    theme::heading(ui, "Designed organisms");
    ui.horizontal_wrapped(|ui| shelf(ui, &desk.library.designed.clone(), desk));
    theme::heading(ui, "In this scenario");
    let own: Vec<_> = known.about.iter().flat_map(|about| about.scenario.organisms()).collect();
    ui.horizontal_wrapped(|ui| shelf(ui, &own, desk));
}

fn traits(ui: &mut Ui, design: &mut Design) {
    Grid::new("design").show(ui, |ui| {
        let label = ui.weak("Name");
        ui.add(TextEdit::singleline(&mut design.name).char_limit(60)).labelled_by(label.id);
        ui.end_row();
        let sliders = [
            ("Diet", Slider::new(&mut design.diet, 0..=100)),
            ("Armour", Slider::new(&mut design.armour, 0..=100).suffix("%")),
            ("Optimum", Slider::new(&mut design.optimum, 0.0..=63.75).step_by(0.25).suffix(" °C")),
            ("Tag", Slider::new(&mut design.tag, 0..=63)),
            ("Key", Slider::new(&mut design.key, 0..=63)),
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

fn shelf(ui: &mut Ui, designs: &[Design], desk: &mut Desk) {
    for design in designs {
        if ui.button(&design.name).clicked() {
            desk.draft = Draft::of(design);
        }
    }
}
