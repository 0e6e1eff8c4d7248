//! Every rate and cost, to change while the world runs.

use egui::text::{CCursor, CCursorRange};
use egui::{CollapsingHeader, Slider, TextEdit, Ui, WidgetInfo};
use gigaplate_engine::{PARAMETERS, Parameter, ParameterKind};

use super::words::capitalised;
use super::{Desk, Known};

#[derive(Default)]
pub struct Parameters {
    search: String,
    /// The one that is being set, its value, and what the world had then. It shows until the
    /// world answers.
    held: Option<(usize, f64, f64)>,
    /// Whether this frame has shown the field that is being typed in, with the focus.
    is_typing: bool,
}

fn section(parameter: &Parameter) -> &'static str {
    parameter.key.split_once('.').map_or(parameter.key, |(section, _)| section)
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, known: &Known, desk: &mut Desk) {
        let Some(count) = &known.count else { return };
        self.held.take_if(|&mut (nth, _, before)| count.parameters[nth] != before);
        ui.horizontal(|ui| {
            let label = ui.weak("Search");
            ui.add(TextEdit::singleline(&mut self.search)).labelled_by(label.id);
        });
        let search = self.search.trim().to_lowercase();
        let found = |(_, known): &(usize, &Parameter)| {
            let text = format!("{} {}", known.key, known.meaning).to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let found: Vec<_> = PARAMETERS.iter().enumerate().filter(found).collect();
        let mut sections: Vec<_> = Vec::new();
        for name in found.iter().map(|(_, known)| section(known)) {
            if !sections.contains(&name) {
                sections.push(name);
            }
        }
        for name in sections {
            let header = CollapsingHeader::new(capitalised(name))
                .default_open(matches!(name, "light" | "attack"));
            header.open((!search.is_empty()).then_some(true)).show(ui, |ui| {
                for &(nth, parameter) in found.iter().filter(|(_, known)| section(known) == name) {
                    self.row(ui, (nth, parameter), count.parameters[nth], desk);
                }
            });
        }
    }

    /// What was typed is set once its field is left, in whatever way.
    pub fn end_frame(&mut self, desk: &mut Desk) {
        if !std::mem::take(&mut self.is_typing) {
            desk.set_typed();
        }
    }

    fn field(&mut self, ui: &mut Ui, parameter: &'static Parameter, value: f64, desk: &mut Desk) {
        let is_own =
            |desk: &Desk| desk.typed.as_ref().is_some_and(|typed| typed.0.key == parameter.key);
        let typed = desk.typed.as_ref().filter(|_| is_own(desk));
        let mut text = typed.map_or(value.to_string(), |(_, text)| text.clone());
        let mut field = TextEdit::singleline(&mut text)
            .id_salt(parameter.key)
            .desired_width(58.0)
            .char_limit(30)
            .show(ui);
        let response = &field.response;
        response.widget_info(|| {
            WidgetInfo::labeled(egui::Role::TextInput, true, format!("{} value", parameter.key))
        });
        if response.changed() {
            if !is_own(desk) {
                desk.set_typed();
            }
            desk.typed = Some((parameter, text));
        } else if !is_own(desk) && (response.gained_focus() || response.clicked()) {
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.len()))));
            field.state.store(ui.ctx(), response.id);
        }
        self.is_typing |= is_own(desk) && response.has_focus();
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        (nth, parameter): (usize, &'static Parameter),
        known: f64,
        desk: &mut Desk,
    ) {
        let Parameter { key, kind, least, most, default, meaning, .. } = *parameter;
        let mut value = self.held.filter(|held| held.0 == nth).map_or(known, |held| held.1);
        let response = if kind == ParameterKind::Switch {
            let mut on = value != 0.0;
            let response = ui.checkbox(&mut on, key);
            value = on.into();
            response
        } else {
            let is_wide = most > 50.0 * default && default > 0.0 || most > 2000.0;
            let shown = value;
            let slider = Slider::new(&mut value, least..=most).text(key).show_value(false);
            let slider = slider
                .logarithmic(is_wide)
                .smallest_positive((default / 100.0).max(1e-7).max(parameter.finest()));
            let slider = slider.clamping(egui::SliderClamping::Edits);
            let row = |ui: &mut Ui| {
                self.field(ui, parameter, shown, desk);
                ui.add(if kind == ParameterKind::Whole { slider.integer() } else { slider })
            };
            ui.horizontal(row).inner
        };
        ui.label(egui::RichText::new(meaning).weak().size(11.0));
        if response.changed() {
            value = parameter.nearest(value);
            self.held = Some((nth, value, known));
        }
        // One command for a whole drag.
        if value != known
            && (response.drag_stopped() || (response.changed() && !response.dragged()))
        {
            let value = if kind == ParameterKind::Switch {
                (value != 0.0).to_string()
            } else {
                value.to_string()
            };
            desk.set(key, value);
        }
    }
}
