//! Every rate and cost, to change while the world runs.

use egui::{CollapsingHeader, Slider, TextEdit, Ui};
use gigaplate_engine::{PARAMETERS, Parameter, ParameterKind};

use super::words::capitalised;
use super::{Desk, Known};
use crate::world::Order;

#[derive(Default)]
pub struct Parameters {
    search: String,
    /// The one that is being set, its value, and what the world had then. It shows until the
    /// world answers.
    held: Option<(usize, f64, f64)>,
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
            known.key.contains(&search) || known.meaning.contains(&search)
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

    fn row(
        &mut self,
        ui: &mut Ui,
        (nth, parameter): (usize, &Parameter),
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
            let slider =
                Slider::new(&mut value, least..=most).text(key).update_while_editing(false);
            let slider = slider
                .logarithmic(is_wide)
                .smallest_positive((default / 100.0).max(1e-7).max(parameter.finest()));
            let slider = slider
                .clamping(egui::SliderClamping::Edits)
                .custom_formatter(|value, _| value.to_string());
            ui.add(if kind == ParameterKind::Whole { slider.integer() } else { slider })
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
            desk.order(Order::Command(format!("do = 'set'\nkey = '{key}'\nvalue = {value}")));
        }
    }
}
