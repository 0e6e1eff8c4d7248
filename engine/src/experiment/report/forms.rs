//! The gallery of the leading forms, in a scenario with bodies.

use std::io::Write;

use html_escape::encode_text as escape;

use super::data_address;
use crate::experiment::error::WriteError;
use crate::experiment::figures::marks::with_commas;
use crate::experiment::figures::painter::png;
use crate::simulation::{Form, Portrait, Simulation};

const FORMS_SHOWN: usize = 9;

pub async fn write(page: &mut impl Write, world: &mut Simulation) -> Result<(), WriteError> {
    let (forms, all_cells) =
        (world.forms(FORMS_SHOWN).await?, world.statistics().await?.population);
    let Some(first) = forms.first() else { return Ok(()) };
    let shown = match first.portrait.is_grown_alone {
        true => "what that genome grows when it is alone, in the climate where it lives",
        false => "one of its bodies",
    };
    writeln!(page, "<h2>Leading forms</h2>")?;
    writeln!(
        page,
        "<p class=note>Each is a common genotype and those much like it. The picture shows {shown}. Beneath it are its cells, the positions across it, and where it was found.</p>"
    )?;
    writeln!(page, "<div class=gallery>")?;
    for (rank, Form { cells, species, at: [x, y], portrait }) in (1..).zip(&forms) {
        let address = data_address("image/png", &png(&portrait.rgb, [Portrait::SIDE; 2])?);
        writeln!(page, "<article><img alt='Form {rank}' src='{address}'>")?;
        let share = 100.0 * *cells as f64 / all_cells as f64;
        writeln!(page, "<h3>{share:.1}% of all cells, in {} species</h3>", with_commas(*species))?;
        let size = match portrait.cells {
            1 => "1 cell".to_owned(),
            cells => format!("{} cells", with_commas(cells as u64)),
        };
        writeln!(page, "<p>{size} · {} across · at {x},{y}</p>", portrait.positions)?;
        let lines: String = portrait.genes.iter().map(|it| format!("<li>{}", escape(it))).collect();
        writeln!(page, "<ul>{lines}</ul></article>")?;
    }
    Ok(writeln!(page, "</div>")?)
}
