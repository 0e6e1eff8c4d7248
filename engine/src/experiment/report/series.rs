//! Charts of population and energy through time.

use std::io::{Result, Write};

use super::chart::Chart;
use super::style::{BLUE, GREEN, RED, WHITE};
use crate::lineage::Sample;
use crate::statistics::Totals;

const CAUSE_COLOURS: [&str; 7] = ["#e69f00", RED, BLUE, "#cc79a7", "#f0e442", GREEN, WHITE];

struct Line {
    name: &'static str,
    colour: &'static str,
    values: Vec<(u64, f64)>,
}

pub fn write(page: &mut impl Write, samples: &[Sample]) -> Result<()> {
    let level = |name, colour, of: fn(&Sample) -> u64| Line {
        name,
        colour,
        values: samples.iter().map(|sample| (sample.tick, of(sample) as f64)).collect(),
    };
    let rate = |name, colour, of: &dyn Fn(Totals) -> u64| {
        let between = |pair: &[Sample]| {
            let ticks = pair[1].tick.saturating_sub(pair[0].tick).max(1);
            (pair[1].tick, of(pair[1].totals.since(&pair[0].totals)) as f64 / ticks as f64)
        };
        Line { name, colour, values: samples.windows(2).map(between).collect() }
    };
    let deaths = Totals::default().deaths_by_cause().zip(CAUSE_COLOURS).enumerate().map(
        |(nth, ((cause, _), colour))| {
            rate(cause, colour, &|totals| {
                totals.deaths_by_cause().nth(nth).map_or(0, |(_, count)| count)
            })
        },
    );
    let charts = [
        (
            "Cells",
            vec![
                level("all", WHITE, |sample| sample.population),
                level("hunters", RED, |sample| sample.hunters),
            ],
        ),
        ("Species", vec![level("living", WHITE, |sample| sample.species)]),
        (
            "Energy taken in, a tick",
            vec![
                rate("light", GREEN, &|totals| totals.energy_light),
                rate("ground", BLUE, &|totals| totals.energy_ground),
                rate("prey", RED, &|totals| totals.energy_prey),
            ],
        ),
        ("Deaths, a tick", deaths.collect()),
    ];
    writeln!(page, "<h2>Population and energy</h2>\n<div class=pair>")?;
    for (title, lines) in charts {
        write_chart(page, title, lines, samples.last().map_or(0, |last| last.tick))?;
    }
    writeln!(page, "</div>")
}

fn write_chart(
    page: &mut impl Write,
    title: &str,
    mut lines: Vec<Line>,
    last_tick: u64,
) -> Result<()> {
    lines.retain(|line| line.values.iter().any(|&(_, value)| value > 0.0));
    let values = lines.iter().flat_map(|line| &line.values).map(|&(_, value)| value);
    let most = values.reduce(f64::max).unwrap_or(1.0);
    let chart = Chart {
        width: 500.0,
        height: 220.0,
        right_margin: 16.0,
        origin_label: "tick 0",
        x_max: last_tick,
        y_max: 1.05 * most,
    };
    write!(
        page,
        "<div><h3>{title}</h3><p class=legend>{}",
        if lines.is_empty() { "none" } else { "" }
    )?;
    for Line { name, colour, .. } in &lines {
        write!(page, "<span><i style='background:{colour}'></i>{name}</span>")?;
    }
    writeln!(page, "</p>")?;
    chart.open(page, title, Some(""))?;
    for Line { colour, values, .. } in lines {
        // The first point twice, so that a lone one shows as a dot.
        let points = chart.points(values.iter().take(1).chain(&values).copied());
        writeln!(
            page,
            "<polyline fill=none stroke='{colour}' stroke-width=1.5 stroke-linecap=round stroke-linejoin=round points='{points}' />"
        )?;
    }
    writeln!(page, "</svg></div>")
}
