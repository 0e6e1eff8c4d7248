//! The Rules tab, which changes parameters while the world runs.

use egui::{CollapsingHeader, Slider, TextEdit, Ui, WidgetInfo};
use gigaplate_engine::{Command, Description, PARAMETERS, Parameter, ParameterKind};

use super::format::capitalised;
use super::state::UiState;
use super::theme;
use super::world_state::WorldState;

#[derive(Default)]
pub struct Parameters {
    search: String,
    /// The index of the parameter being set, its new value, and its old one. The new value is shown
    /// until the driver reports a change.
    pending: Option<(usize, f64, f64)>,
    /// Whether the field with typed text was shown in this frame, and had the focus.
    is_typing: bool,
}

fn section(parameter: &Parameter) -> &'static str {
    parameter.key.split_once('.').map_or(parameter.key, |(section, _)| section)
}

impl Parameters {
    pub fn show(&mut self, ui: &mut Ui, world: &WorldState, state: &mut UiState) {
        let Some(summary) = &world.summary else { return };
        self.pending.take_if(|&mut (index, _, before)| summary.parameters[index] != before);
        ui.horizontal(|ui| {
            let label = ui.weak("Search");
            ui.add(TextEdit::singleline(&mut self.search)).labelled_by(label.id);
        });
        let search = self.search.trim().to_lowercase();
        let found = |(_, parameter): &(usize, &Parameter)| {
            let text = format!("{} {}", parameter.key, parameter.meaning).to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let found: Vec<_> = PARAMETERS.iter().enumerate().filter(found).collect();
        let mut sections: Vec<_> = Vec::new();
        for name in found.iter().map(|(_, parameter)| section(parameter)) {
            if !sections.contains(&name) {
                sections.push(name);
            }
        }
        for name in sections {
            let header = CollapsingHeader::new(capitalised(name))
                .default_open(matches!(name, "light" | "attack"));
            header.open((!search.is_empty()).then_some(true)).show(ui, |ui| {
                for &(index, parameter) in
                    found.iter().filter(|(_, parameter)| section(parameter) == name)
                {
                    self.row(ui, (index, parameter), summary.parameters[index], state);
                }
            });
        }
    }

    /// Commits typed text once its field has lost the focus or is hidden.
    pub fn end_frame(&mut self, state: &mut UiState) {
        if !std::mem::take(&mut self.is_typing) {
            state.commit_typed_parameter();
        }
    }

    fn field(
        &mut self,
        ui: &mut Ui,
        parameter: &'static Parameter,
        value: f64,
        state: &mut UiState,
    ) {
        let is_this_field = |state: &UiState| {
            state.typed_parameter.as_ref().is_some_and(|typed| typed.0.key == parameter.key)
        };
        let typed = state.typed_parameter.as_ref().filter(|_| is_this_field(state));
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
            if !is_this_field(state) {
                state.commit_typed_parameter();
            }
            state.typed_parameter = Some((parameter, text));
        } else if !is_this_field(state) && (response.gained_focus() || response.clicked()) {
            theme::select_all(ui.ctx(), &mut field, &text);
        }
        self.is_typing |= is_this_field(state) && field.response.has_focus();
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        (index, parameter): (usize, &'static Parameter),
        current: f64,
        state: &mut UiState,
    ) {
        let Parameter { kind, default, .. } = *parameter;
        let Description { key, least, most, meaning, .. } = **parameter;
        let mut value =
            self.pending.filter(|pending| pending.0 == index).map_or(current, |pending| pending.1);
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
                self.field(ui, parameter, shown, state);
                ui.add(if kind == ParameterKind::Whole { slider.integer() } else { slider })
            };
            ui.horizontal(row).inner
        };
        ui.label(egui::RichText::new(meaning).weak().size(11.0));
        if response.changed() {
            value = parameter.nearest(value);
            self.pending = Some((index, value, current));
        }
        // One command for a whole drag.
        if value != current
            && (response.drag_stopped() || (response.changed() && !response.dragged()))
        {
            state.send_command(match kind {
                ParameterKind::Switch => Command::set_switch(key, value != 0.0),
                _ => Command::set(key, value),
            });
        }
    }
}
