//! `report.html`: one page that needs no other file, no network and no script.

pub mod chart;
mod clades;
mod declared;
mod distributions;
mod forms;
mod lines;
mod modes;
mod pictures;
mod plot;
mod series;
mod style;
mod traits;

use std::io::Write;

use base64::prelude::*;
use html_escape::encode_text as escape;

use self::chart::{Chart, Section};
use crate::experiment::error::WriteError;
use crate::experiment::figures::marks::with_commas;
use crate::experiment::figures::options::PictureOptions;
use crate::experiment::files::pictures::hex_colour;
use crate::lineage::Lineage;
use crate::scenario::Organism;
use crate::simulation::{Simulation, Specimen};

const GENOMES_SHOWN: usize = 8;

pub struct Report<'a> {
    pub lineage: &'a Lineage,
    /// The most numerous species.
    pub leaders: &'a [Specimen],
    /// The name under which the page offers the recording for download.
    pub recording_name: &'a str,
    pub recording: &'a [u8],
    /// A command line that repeats the run from its scenario.
    pub command: Option<&'a str>,
    pub picture: &'a PictureOptions,
}

impl Report<'_> {
    pub async fn write(
        &self,
        page: &mut impl Write,
        world: &mut Simulation,
    ) -> Result<(), WriteError> {
        let (hash, now) = (world.hash().await?, world.statistics().await?);
        let is_blank = !world.scenario().has_standard_biology();
        let view = self.picture.view.unwrap_or(world.scenario().view());
        let sections = chart::sections(world, self.lineage, view).await?;
        let scenario = world.scenario();
        let (name, description) = (escape(scenario.name()), escape(scenario.description()));
        writeln!(page, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>")?;
        writeln!(page, "<meta name=viewport content='width=device-width, initial-scale=1'>")?;
        writeln!(
            page,
            "<link rel=icon href='data:,'><title>{name} · Gigaplate</title>\n<style>{}</style>",
            include_str!("style.css")
        )?;
        writeln!(page, "<h1>{name}</h1>\n<p>{description}</p>\n<dl>")?;
        let has_cells = scenario.expects_cells();
        let has_species = !is_blank || now.totals.new_species > 0;
        let counts = [
            ("Ticks", Some(now.tick)),
            ("Cells", has_cells.then_some(now.population)),
            ("Living species", has_species.then_some(now.species)),
            ("Species evolved", has_species.then_some(now.totals.new_species)),
        ];
        let figures = [
            ("World", scenario.size().to_string().replace('x', "×")),
            ("Seed", scenario.seed().to_string()),
        ]
        .into_iter()
        .chain(counts.into_iter().filter_map(|(label, count)| Some((label, with_commas(count?)))))
        .chain(world.stopped().map(|stop| ("Stopped", stop.to_string())));
        for (label, value) in figures {
            writeln!(page, "<div><dt>{label}</dt><dd>{}</dd></div>", escape(&value))?;
        }
        writeln!(page, "</dl>")?;
        pictures::write(page, world, self.picture).await?;
        forms::write(page, world).await?;
        write_values(page, world)?;
        sections.iter().try_for_each(|section| write_section(page, section))?;
        modes::write_table(page, &world.modes())?;
        if !is_blank {
            self.write_leaders(page, now.population)?;
        }

        let (recording_name, recording) =
            (self.recording_name, data_address("application/octet-stream", self.recording));
        writeln!(page, "<section><h2>Repeat this run</h2>")?;
        if let Some(command) = self.command {
            writeln!(page, "<p>From its scenario:</p>\n<pre id=repeat>{}</pre>", escape(command))?;
        }
        writeln!(
            page,
            "<p>From <a download={recording_name} href='{recording}'>its recording</a>, which this page holds:</p>"
        )?;
        writeln!(page, "<pre>gigaplate replay {recording_name} --out again</pre>")?;
        writeln!(
            page,
            "<p>On any GPU or CPU it ends with the hash {hash}. Made by Gigaplate {}.</p></section>",
            env!("CARGO_PKG_VERSION")
        )?;
        Ok(())
    }

    fn write_leaders(&self, page: &mut impl Write, cells: u64) -> std::io::Result<()> {
        if self.leaders.is_empty() {
            return Ok(());
        }
        writeln!(
            page,
            "<h2>Leading genomes</h2>\n<p>The most numerous species. A cell follows the first rule that holds and is possible, or else rests.</p>\n<div class=pair>"
        )?;
        let Lineage { species, clades, .. } = self.lineage;
        for Specimen { id, population, organism, .. } in self.leaders.iter().take(GENOMES_SHOWN) {
            let Organism { diet, armour, optimum, genome, .. } = organism;
            let Ok(found) = species.binary_search_by_key(id, |taxon| taxon.id) else { continue };
            let clade = &clades[species[found].clade];
            writeln!(
                page,
                "<article><h3><i style='background:{}'></i>{} · {id}</h3>",
                hex_colour(clade.colour),
                escape(&clade.name)
            )?;
            let share = 100.0 * *population as f64 / cells as f64;
            writeln!(
                page,
                "<p>{} cells, {share:.1}% of all · diet {diet} · armour {armour}% · best at {optimum} °C</p>",
                with_commas(*population)
            )?;
            let genome = genome.to_string();
            let used: Vec<_> = genome.lines().filter(|line| !line.starts_with("unused")).collect();
            writeln!(page, "<pre>{}</pre></article>", escape(&used.join("\n")))?;
        }
        writeln!(page, "</div>")
    }
}

/// An address that holds the file itself.
fn data_address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

fn write_values(page: &mut impl Write, world: &Simulation) -> std::io::Result<()> {
    if world.scenario().values().next().is_none() {
        return Ok(());
    }
    writeln!(page, "<h2>Values</h2>\n<dl>")?;
    for (name, first) in world.scenario().values() {
        let last = world.value(name).filter(|&last| last != first);
        let change = last.map_or(String::new(), |last| format!(" → {last}"));
        writeln!(page, "<div><dt>{name}</dt><dd>{first}{change}</dd></div>")?;
    }
    writeln!(page, "</dl>")
}

fn write_section(page: &mut impl Write, section: &Section) -> std::io::Result<()> {
    let Section { heading, note, charts, is_wide } = section;
    writeln!(page, "<h2>{heading}</h2>")?;
    if !note.is_empty() {
        writeln!(page, "<p class=note>{note}</p>")?;
    }
    writeln!(page, "<div class={}>", if *is_wide { "wide" } else { "pair" })?;
    for Chart { name, title, svg, csv } in charts {
        write!(page, "<figure id=chart-{name}><figcaption>")?;
        if !is_wide {
            write!(page, "<h3>{title}</h3>")?;
        }
        for (ending, media_type, text) in [("svg", "image/svg+xml", svg), ("csv", "text/csv", csv)]
        {
            let (address, label) =
                (data_address(media_type, text.as_bytes()), ending.to_uppercase());
            write!(page, "<a download={name}.{ending} href='{address}'>{label}</a>")?;
        }
        writeln!(page, "</figcaption>\n{svg}</figure>")?;
    }
    writeln!(page, "</div>")
}
