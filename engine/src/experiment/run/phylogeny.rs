//! The tree of life, in the formats that the tools of the field read.

use std::io::Write;

use crate::experiment::error::WriteError;
use crate::experiment::files::folder::FileWriter;
use crate::experiment::files::pictures::hex_colour;
use crate::experiment::files::table::write_rows;
use crate::lineage::{Lineage, Taxon};

type WriteFile = fn(&mut FileWriter, &Lineage) -> Result<(), WriteError>;

/// Each file's name, and the function that writes it.
pub const FILES: [(&str, WriteFile); 5] = [
    ("phylogeny.csv", write_species),
    ("phylogeny.nwk", write_newick),
    ("clades.csv", write_clades),
    ("muller-populations.csv", write_muller_populations),
    ("muller-parents.csv", write_muller_parents),
];

/// `header` holds the names of the columns, with spaces between them.
fn write_table(
    file: &mut FileWriter,
    header: &str,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<(), WriteError> {
    write_rows(file, [header.split(' ').map(str::to_owned).collect()].into_iter().chain(rows))
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The values of a species' four stepwise traits, or blanks.
fn trait_columns(taxon: Option<&Taxon>) -> Vec<String> {
    taxon.map_or(vec![String::new(); 4], |taxon| {
        taxon.genome.stepwise_traits().map(|(_, value)| value.to_string()).collect()
    })
}

/// One row for each species, in the ALife data standard. Ids are row numbers, since some readers keep
/// them in 32 bits. Clades are given by number, since some readers split even a quoted name at a comma.
fn write_species(file: &mut FileWriter, lineage: &Lineage) -> Result<(), WriteError> {
    const HEADER: &str = "id ancestor_list origin_time destruction_time species clade speciations x y population \
        peak_population resistance immunity affinity growth genome";
    let row = |(nth, taxon): (usize, &Taxon)| {
        let parent = taxon.parent.map(|parent| parent.to_string());
        let mut row = vec![
            nth.to_string(),
            format!("[{}]", parent.as_deref().unwrap_or("none")),
            taxon.id.born().to_string(),
            taxon.extinct.map_or("inf".to_owned(), |tick| tick.to_string()),
            taxon.id.to_string(),
            taxon.clade.to_string(),
            taxon.depth.to_string(),
            or_blank(taxon.birthplace.map(|[x, _]| x)),
            or_blank(taxon.birthplace.map(|[_, y]| y)),
            taxon.population.to_string(),
            taxon.peak.to_string(),
        ];
        row.extend(trait_columns(Some(taxon)));
        row.push(taxon.genome.to_string().trim_end().replace('\n', "; "));
        row
    };
    write_table(file, HEADER, lineage.species.iter().enumerate().map(row))
}

/// One tree, with every species as a labelled node and branches in ticks between origins. Several
/// founders hang from an unnamed root. The walk is a loop, since a tree can be too deep for recursion.
fn write_newick(file: &mut FileWriter, lineage: &Lineage) -> Result<(), WriteError> {
    let (species, root) = (&lineage.species, lineage.species.len());
    if species.is_empty() {
        // Readers refuse a tree with no node.
        return Ok(writeln!(file, "'no species';")?);
    }
    let (mut first_child, mut next_sibling) = (vec![None; root + 1], vec![None; root + 1]);
    for (nth, taxon) in species.iter().enumerate().rev() {
        next_sibling[nth] = first_child[taxon.parent.unwrap_or(root)].replace(nth);
    }
    let top_node = first_child[root].filter(|&only| next_sibling[only].is_none()).unwrap_or(root);
    let mut node = top_node;
    loop {
        if let Some(child) = first_child[node].take() {
            write!(file, "(")?;
            node = child;
            continue;
        }
        if let Some(taxon) = species.get(node) {
            let clade = &lineage.clades[taxon.clade];
            match clade.founder == Some(node) {
                true => write!(
                    file,
                    "'{} {}'",
                    taxon.id,
                    clade.name.replace(char::is_control, " ").replace('\'', "''")
                )?,
                false => write!(file, "{}", taxon.id)?,
            }
            write!(
                file,
                ":{}",
                taxon.id.born() - taxon.parent.map_or(0, |parent| species[parent].id.born())
            )?;
        }
        if node == top_node {
            return Ok(writeln!(file, ";")?);
        }
        write!(file, "{}", if next_sibling[node].is_some() { "," } else { ")" })?;
        node = next_sibling[node].or(species[node].parent).unwrap_or(root);
    }
}

fn write_clades(file: &mut FileWriter, lineage: &Lineage) -> Result<(), WriteError> {
    const HEADER: &str = "clade name parent colour founder origin_time population peak_population resistance immunity affinity growth";
    let rows = lineage.clades.iter().enumerate().map(|(nth, clade)| {
        let founder = clade.founder.map(|founder| &lineage.species[founder]);
        let mut row = vec![
            nth.to_string(),
            clade.name.clone(),
            or_blank(clade.parent),
            hex_colour(clade.colour),
            or_blank(founder.map(|founder| founder.id)),
            or_blank(founder.map(|founder| founder.id.born())),
            clade.population.to_string(),
            clade.peak.to_string(),
        ];
        row.extend(trait_columns(founder));
        row
    });
    write_table(file, HEADER, rows)
}

/// Readers interpolate across a missing row. So a clade also gets a row of zero cells in the samples
/// just before and just after those in which it lives.
fn write_muller_populations(file: &mut FileWriter, lineage: &Lineage) -> Result<(), WriteError> {
    let samples = &lineage.samples;
    let rows = samples.iter().enumerate().flat_map(|(nth, sample)| {
        let around = samples.iter().take(nth + 2).skip(nth.saturating_sub(1));
        let mut cells: std::collections::BTreeMap<_, _> =
            around.flat_map(|near| &near.clades).map(|&(clade, _)| (clade, 0)).collect();
        cells.extend(sample.clades.iter().copied());
        cells.into_iter().map(|(clade, cells)| {
            [clade as u64, sample.tick, cells].map(|number| number.to_string()).into()
        })
    });
    write_table(file, "Id Step Pop", rows)
}

fn write_muller_parents(file: &mut FileWriter, lineage: &Lineage) -> Result<(), WriteError> {
    let rows = lineage
        .clades
        .iter()
        .enumerate()
        .filter_map(|(nth, clade)| Some(vec![clade.parent?.to_string(), nth.to_string()]));
    write_table(file, "ParentId ChildId", rows)
}
