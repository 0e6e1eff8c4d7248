//! The tree of life, in the formats that the tools of the field read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::folder::{FileWriter, OutputFolder};
use super::pictures::hex_colour;
use super::table::{Entry, Table, write_rows};
use crate::experiment::error::Result;
use crate::lineage::{Lineage, Taxon};

type WriteFile = fn(&mut FileWriter, &Lineage) -> io::Result<()>;

/// Each file's name, and the function that writes it.
const FILES: [(&str, WriteFile); 5] = [
    ("phylogeny.csv", |file, lineage| write_table(file, SPECIES_COLUMNS, species_rows(lineage))),
    ("phylogeny.nwk", |file, lineage| writeln!(file, "{}", newick(lineage))),
    ("clades.csv", |file, lineage| write_table(file, CLADE_COLUMNS, clade_rows(lineage))),
    ("muller-populations.csv", write_muller_populations),
    ("muller-parents.csv", write_muller_parents),
];

// The names of a table's columns, with spaces between them.
const SPECIES_COLUMNS: &str = "id ancestor_list origin_time destruction_time species clade speciations x y \
    population peak_population resistance immunity affinity growth genome clone_population";
const CLADE_COLUMNS: &str = "clade name parent colour founder origin_time population peak_population \
    resistance immunity affinity growth";

pub fn tree_files() -> impl Iterator<Item = &'static str> {
    FILES.into_iter().map(|(name, _)| name)
}

/// Writes each of the [`tree_files`], with `prefix` before its name.
pub fn save_tree(folder: &OutputFolder, prefix: &str, lineage: &Lineage) -> Result<()> {
    FILES.into_iter().try_for_each(|(name, write)| {
        folder.write(&format!("{prefix}{name}"), |file| Ok(write(file, lineage)?))
    })
}

/// The content of `phylogeny.csv`: a row for each species in the tree of life.
pub fn phylogeny_table(lineage: &Lineage) -> Table {
    table(SPECIES_COLUMNS, species_rows(lineage))
}

/// The rows of [`phylogeny_table`] whose species have cells, with the most numerous first.
pub fn species_table(lineage: &Lineage) -> Table {
    let (species, clones) = (&lineage.species, lineage.clone_populations());
    let mut living: Vec<_> =
        (0..species.len()).filter(|&nth| species[nth].population > 0).collect();
    living.sort_by_key(|&nth| Reverse(species[nth].population));
    table(
        SPECIES_COLUMNS,
        living.into_iter().map(|nth| species_row(nth, &species[nth], clones[nth])),
    )
}

/// The content of `clades.csv`.
pub fn clades_table(lineage: &Lineage) -> Table {
    table(CLADE_COLUMNS, clade_rows(lineage))
}

fn table(columns: &str, rows: impl Iterator<Item = Vec<Entry>>) -> Table {
    Table { names: columns.split(' ').map(str::to_owned).collect(), rows: rows.collect() }
}

fn write_table(
    file: &mut FileWriter,
    columns: &str,
    rows: impl Iterator<Item = impl IntoIterator<Item = impl ToString>>,
) -> io::Result<()> {
    write_rows(&mut *file, [columns.split(' ')])?;
    write_rows(file, rows)
}

/// The values of a species' four stepwise traits, or blanks.
fn trait_columns(taxon: Option<&Taxon>) -> Vec<Entry> {
    taxon.map_or(vec![Entry::Missing; 4], |taxon| {
        taxon.genome.stepwise_traits().map(|(_, value)| Entry::Exact(value)).collect()
    })
}

fn species_rows(lineage: &Lineage) -> impl Iterator<Item = Vec<Entry>> {
    let species = lineage.species.iter().zip(lineage.clone_populations());
    species.enumerate().map(|(nth, (taxon, clone))| species_row(nth, taxon, clone))
}

/// A row in the ALife data standard. Ids are row numbers, since some readers keep them in 32 bits.
/// Clades are given by number, since some readers split even a quoted name at a comma.
fn species_row(nth: usize, taxon: &Taxon, clone_population: u64) -> Vec<Entry> {
    let parent = taxon.parent.map(|parent| parent.to_string());
    let mut row = vec![
        Entry::Whole(nth as u64),
        Entry::Text(format!("[{}]", parent.as_deref().unwrap_or("none"))),
        Entry::Whole(taxon.id.born()),
        taxon.extinct.map_or(Entry::Exact(f64::INFINITY), Entry::Whole),
        Entry::text(taxon.id),
        Entry::Whole(taxon.clade as u64),
        Entry::Whole(taxon.depth),
        Entry::whole(taxon.birthplace.map(|[x, _]| x)),
        Entry::whole(taxon.birthplace.map(|[_, y]| y)),
        Entry::Whole(taxon.population),
        Entry::Whole(taxon.peak),
    ];
    row.extend(trait_columns(Some(taxon)));
    row.push(Entry::Text(taxon.genome.to_string().trim_end().replace('\n', "; ")));
    row.push(Entry::Whole(clone_population));
    row
}

/// The content of `phylogeny.nwk`: one tree, with every species as a labelled node and branches in
/// ticks between origins. Several founders hang from an unnamed root.
pub fn newick(lineage: &Lineage) -> String {
    let (species, root) = (&lineage.species, lineage.species.len());
    if species.is_empty() {
        // Readers refuse a tree with no node.
        return "'no species';".to_owned();
    }
    let (mut first_child, mut next_sibling) = (vec![None; root + 1], vec![None; root + 1]);
    for (nth, taxon) in species.iter().enumerate().rev() {
        next_sibling[nth] = first_child[taxon.parent.unwrap_or(root)].replace(nth);
    }
    let top_node = first_child[root].filter(|&only| next_sibling[only].is_none()).unwrap_or(root);
    let (mut node, mut text) = (top_node, String::new());
    // A loop, since a tree can be too deep for recursion.
    loop {
        if let Some(child) = first_child[node].take() {
            text.push('(');
            node = child;
            continue;
        }
        if let Some(Taxon { id, parent, clade, .. }) = species.get(node) {
            let clade = &lineage.clades[*clade];
            let length = id.born() - parent.map_or(0, |parent| species[parent].id.born());
            text += &match clade.founder == Some(node) {
                true => {
                    let name = clade.name.replace(char::is_control, " ").replace('\'', "''");
                    format!("'{id} {name}':{length}")
                }
                false => format!("{id}:{length}"),
            };
        }
        if node == top_node {
            return text + ";";
        }
        text.push(if next_sibling[node].is_some() { ',' } else { ')' });
        node = next_sibling[node].or(species[node].parent).unwrap_or(root);
    }
}

fn clade_rows(lineage: &Lineage) -> impl Iterator<Item = Vec<Entry>> {
    lineage.clades.iter().enumerate().map(|(nth, clade)| {
        let founder = clade.founder.map(|founder| &lineage.species[founder]);
        let mut row = vec![
            Entry::Whole(nth as u64),
            Entry::text(&clade.name),
            Entry::whole(clade.parent.map(|parent| parent as u64)),
            Entry::Text(hex_colour(clade.colour)),
            founder.map_or(Entry::Missing, |founder| Entry::text(founder.id)),
            Entry::whole(founder.map(|founder| founder.id.born())),
            Entry::Whole(clade.population),
            Entry::Whole(clade.peak),
        ];
        row.extend(trait_columns(founder));
        row
    })
}

/// Readers interpolate across a missing row. So a clade also gets a row of zero cells in the samples
/// just before and just after those in which it lives.
fn write_muller_populations(file: &mut FileWriter, lineage: &Lineage) -> io::Result<()> {
    let samples = &lineage.samples;
    let rows = samples.iter().enumerate().flat_map(|(nth, sample)| {
        let around = samples.iter().take(nth + 2).skip(nth.saturating_sub(1));
        let mut cells: BTreeMap<_, _> =
            around.flat_map(|near| &near.clades).map(|&(clade, _)| (clade, 0)).collect();
        cells.extend(sample.clades.iter().copied());
        cells.into_iter().map(|(clade, cells)| [clade as u64, sample.tick, cells])
    });
    write_table(file, "Id Step Pop", rows)
}

fn write_muller_parents(file: &mut FileWriter, lineage: &Lineage) -> io::Result<()> {
    let rows =
        lineage.clades.iter().enumerate().filter_map(|(nth, clade)| Some([clade.parent?, nth]));
    write_table(file, "ParentId ChildId", rows)
}
