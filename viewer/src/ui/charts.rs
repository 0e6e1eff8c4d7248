//! Charts of statistics over time, and histograms of traits.

use egui::{Color32, RichText, Ui};
use egui_plot::{Bar, BarChart, GridInput, GridMark, HoverPosition, Line, Plot};
use gigaplate_engine::{Sample, Totals, TraitHistogram, View};

use super::format::{capitalised, grouped, short};
use super::theme::{self, FAINT, GREEN, ORANGE, PINK, RED, SKY, TEXT, YELLOW};
use super::world_state::WorldState;

/// A line's name, its colour, and its value given a sample and the totals since the previous one.
type Series = (&'static str, Color32, fn(&Sample, &Totals) -> f64);

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Plain,
    /// Each line is its percentage of the sum of them all.
    Shares,
    Logarithmic,
}

const CHARTS: [(&str, Axis, &[Series]); 4] = [
    (
        "Population",
        Axis::Plain,
        &[
            ("cells", TEXT, |now, _| now.population as f64),
            ("hunters", RED, |now, _| now.hunters as f64),
        ],
    ),
    (
        "Energy by source",
        Axis::Shares,
        &[
            ("light", GREEN, |_, span| span.energy_light as f64),
            ("ground", SKY, |_, span| span.energy_ground as f64),
            ("prey", RED, |_, span| span.energy_prey as f64),
        ],
    ),
    (
        "Deaths by cause",
        Axis::Shares,
        &[
            ("hunger", ORANGE, |_, span| span.deaths_starvation as f64),
            ("attack", RED, |_, span| span.deaths_attack as f64),
            ("age", SKY, |_, span| span.deaths_age as f64),
            ("toxin", YELLOW, |_, span| span.deaths_toxin as f64),
            ("antibiotic", PINK, |_, span| span.deaths_antibiotic as f64),
            ("chance", FAINT, |_, span| span.deaths_background as f64),
            ("tools", GREEN, |_, span| span.deaths_command as f64),
        ],
    ),
    (
        "Diversity",
        Axis::Logarithmic,
        &[
            ("species", SKY, |now, _| now.species as f64),
            ("effective clades", ORANGE, |now, _| effective_clades(now)),
        ],
    ),
];

/// The inverse Simpson index: how many equally common clades would be as diverse.
fn effective_clades(sample: &Sample) -> f64 {
    let squares: f64 = sample.clades.iter().map(|&(_, cells)| (cells as f64).powi(2)).sum();
    (sample.population as f64).powi(2) / squares.max(1.0)
}

/// Two to four grid lines, at round values.
fn round_grid_marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let rough = (high - low).max(1.0) / 4.2;
    let decade = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|step| step * decade);
    let step_size = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough).max(1.0);
    let lines = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    lines.map(|index| GridMark { value: index as f64 * step_size, step_size }).collect()
}

fn static_plot(name: &str, height: f32) -> Plot<'_> {
    Plot::new(name)
        .height(height)
        .y_axis_min_width(34.0)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .grid_color(theme::BORDER)
        .grid_spacing(4.0..=40.0)
        .x_grid_spacer(round_grid_marks)
        .y_grid_spacer(round_grid_marks)
        .include_y(0.0)
        .include_y(1.0)
        .show_crosshair(false)
}

pub fn series(ui: &mut Ui, world: &WorldState) {
    let samples = &world.lineage_summary.samples;
    let spans: Vec<_> =
        samples.windows(2).map(|pair| (&pair[1], pair[1].totals.since(&pair[0].totals))).collect();
    let height = (ui.ctx().content_rect().height() / 4.0 - 82.0).clamp(104.0, 200.0);
    for (title, axis, lines) in CHARTS {
        let value = |line: &Series, (sample, span): &(&Sample, Totals)| match axis {
            Axis::Shares => {
                100.0 * line.2(sample, span)
                    / lines.iter().map(|line| line.2(sample, span)).sum::<f64>().max(1.0)
            }
            _ => line.2(sample, span),
        };
        let shown: Vec<_> =
            lines.iter().filter(|line| spans.iter().any(|span| value(line, span) > 0.0)).collect();
        let unit = if axis == Axis::Shares { "%" } else { "" };
        theme::heading(ui, title);
        ui.spacing_mut().interact_size.y = 12.0;
        if shown.is_empty() {
            ui.weak("There is nothing to show yet.");
            continue;
        }
        let reading = |line: &Series, span| {
            let found = value(line, span);
            format!(
                "{} {}{unit}",
                line.0,
                short(if axis == Axis::Shares { found.round() } else { found })
            )
        };
        ui.horizontal_wrapped(|ui| {
            for (line, last) in shown.iter().zip(spans.last().into_iter().cycle()) {
                theme::named_swatch(ui, &[line.1], &reading(line, last));
            }
        });
        let label = move |height: f64| match axis {
            _ if height < 0.0 => String::new(),
            Axis::Logarithmic => short(10_f64.powf(height)),
            _ => format!("{}{unit}", short(height)),
        };
        let readings = |hover: &HoverPosition<'_>| {
            let (HoverPosition::NearDataPoint { position, .. }
            | HoverPosition::Elsewhere { position }) = hover;
            let nearest =
                spans.iter().min_by_key(|span| span.0.tick.abs_diff(position.x as u64))?;
            let lines = shown.iter().map(|line| format!("\n{}", reading(line, nearest)));
            Some(format!("tick {}{}", grouped(nearest.0.tick), lines.collect::<String>()))
        };
        let plot = static_plot(title, height)
            .include_x(0.0)
            .x_axis_label(RichText::new("tick").size(11.0))
            .label_formatter(readings);
        let plot = plot.x_axis_formatter(|mark, _| short(mark.value));
        plot.y_axis_formatter(move |mark, _| label(mark.value)).show(ui, |plot| {
            for line in &shown {
                let to_axis = |value: f64| {
                    if axis == Axis::Logarithmic { value.max(1.0).log10() } else { value }
                };
                let points: Vec<_> = spans
                    .iter()
                    .map(|span| [span.0.tick as f64, to_axis(value(line, span))])
                    .collect();
                plot.line(Line::new(line.0, points).color(line.1).width(1.6));
            }
        });
    }
}

/// The label of a trait's axis, and how to format its values.
fn trait_axis(name: &str) -> (&str, fn(f64) -> String) {
    match name {
        "resistance" => ("dose borne, in multiples of the MIC", |doublings| {
            format!("{}×", short(doublings.exp2()))
        }),
        "optimum" => ("degrees", |degrees| format!("{}°", short(degrees))),
        "diet" => (name, short),
        _ => ("percent", |share| format!("{}%", short(share))),
    }
}

pub fn traits(ui: &mut Ui, world: &WorldState) {
    for TraitHistogram { name, step, cells, .. } in &world.histograms {
        let present: Vec<_> = (0..).zip(cells).filter(|(_, cells)| **cells > 0).collect();
        let (axis, format_value) = trait_axis(name);
        theme::heading(ui, &capitalised(name));
        match present[..] {
            [] => drop(ui.weak("There are no cells.")),
            [(index, _)] => {
                drop(ui.weak(format!("Every cell has {}.", format_value(f64::from(index) * step))))
            }
            _ => {
                // Only the first sentence is about the trait. The rest is about the view's ground.
                let meaning = name.parse().map_or("", View::meaning);
                ui.weak(meaning.split_inclusive(". ").next().unwrap_or_default());
                let bar = |&(index, &cells): &(u32, &u64)| {
                    Bar::new(f64::from(index) * step, cells as f64)
                        .width(*step)
                        .fill(SKY)
                        .stroke((0.0, SKY))
                };
                let reading = move |bar: &Bar, _: &BarChart| {
                    format!(
                        "{} cells have {}",
                        grouped(bar.value as u64),
                        format_value(bar.argument)
                    )
                };
                let bars = BarChart::new(*name, present.iter().map(bar).collect());
                static_plot(name, 116.0)
                    .x_axis_label(RichText::new(axis).size(11.0))
                    .x_axis_formatter(move |mark, _| format_value(mark.value))
                    .y_axis_formatter(|mark, _| short(mark.value))
                    .show(ui, |plot| plot.bar_chart(bars.element_formatter(Box::new(reading))));
            }
        }
    }
}
