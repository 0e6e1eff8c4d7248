//! The measures of open-ended evolution, beside their neutral control.

use std::io::{self, Write};

use super::chart::Section;
use super::lines::{Line, TimeChart};
use super::style::{BLUE, GREY};
use crate::experiment::figures::marks::with_commas;
use crate::lineage::{Measures, Modes, Sample};

/// Each has its name, its title, its unit and its value.
type Measure = ([&'static str; 3], fn(&Measures) -> f64);

const MEASURES: [Measure; 4] = [
    (["change", "Change", "genotypes new since the last count"], |it| it.change as f64),
    (["novelty", "Novelty", "genotypes never counted before"], |it| it.novelty as f64),
    (["complexity", "Complexity", "most sites in a genotype"], |it| it.complexity as f64),
    (["ecology", "Ecology", "entropy of genotypes, in bits"], |it| it.ecology),
];

fn by_filter(modes: &[Modes]) -> impl DoubleEndedIterator<Item = &[Modes]> {
    modes.chunk_by(|earlier, later| earlier.filter == later.filter)
}

/// It charts the longest filter that makes a line.
pub fn section(modes: &[Modes], samples: &[Sample]) -> Section {
    let mut section = Section::new("Open-ended evolution", Vec::new());
    let Some(rows) = by_filter(modes).rfind(|rows| rows.len() > 1) else { return section };
    section.note = format!(
        "The MODES measures, of the genotypes that still had descendants {} ticks later. In the \
         control, the same births and deaths fall on individuals at random. It is drawn afresh \
         at each count, which overstates its change and novelty.",
        with_commas(rows[0].filter)
    );
    for ([name, title, y_label], value) in MEASURES {
        let line = |name, colour, of: fn(&Modes) -> &Measures| Line {
            name,
            colour,
            values: rows.iter().map(|row| (row.tick, value(of(row)))).collect(),
        };
        let lines = [line("control", GREY, |row| &row.control), line("run", BLUE, |row| &row.run)];
        if !lines.iter().all(Line::is_zero) {
            let chart = TimeChart { name, title, y_label, samples, shows_zero: true };
            section.charts.push(chart.of_lines(&lines));
        }
    }
    section
}

/// The means of the later half of each filter's rows.
pub fn write_table(page: &mut impl Write, modes: &[Modes]) -> io::Result<()> {
    if by_filter(modes).all(|rows| rows.len() < 2) {
        return Ok(());
    }
    writeln!(
        page,
        "<table id=modes><caption>Means over the later half, with the control's in brackets</caption>"
    )?;
    write!(page, "<tr><th>Filter, in ticks")?;
    MEASURES.iter().try_for_each(|([_, title, _], _)| write!(page, "<th>{title}"))?;
    for rows in by_filter(modes) {
        let later = &rows[rows.len() / 2..];
        write!(page, "\n<tr><td>{}", with_commas(rows[0].filter))?;
        for (_, value) in MEASURES {
            let mean = |of: fn(&Modes) -> &Measures| {
                later.iter().map(|row| value(of(row))).sum::<f64>() / later.len() as f64
            };
            write!(page, "<td>{:.1} ({:.1})", mean(|row| &row.run), mean(|row| &row.control))?;
        }
    }
    writeln!(page, "</table>")
}
