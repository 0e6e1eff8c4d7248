//! The tree of life, in the formats that the tools of the field read.

use std::io::Write;

use gigaplate_engine::{Lineage, Taxon};

use crate::output::Sink;
use crate::pictures::hex;
use crate::table::write_rows;

type Writer = fn(&mut Sink, &Lineage) -> anyhow::Result<()>;

pub const FILES: [(&str, Writer); 5] = [
    ("phylogeny.csv", write_species),
    ("phylogeny.nwk", write_newick),
    ("clades.csv", write_clades),
    ("muller-populations.csv", write_muller_populations),
    ("muller-parents.csv", write_muller_parents),
];

fn with_header(
    sink: &mut Sink,
    header: &str,
    rows: impl Iterator<Item = Vec<String>>,
) -> anyhow::Result<()> {
    write_rows(sink, [header.split(' ').map(str::to_owned).collect()].into_iter().chain(rows))
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn stepwise(taxon: Option<&Taxon>) -> Vec<String> {
    taxon.map_or(vec![String::new(); 4], |taxon| {
        taxon.genome.stepwise_traits().map(|(_, value)| value.to_string()).collect()
    })
}

/// The ALife data standard. Ids count the rows, since some readers keep them in 32 bits, and clades
/// go by number, since some split at every comma.
fn write_species(sink: &mut Sink, lineage: &Lineage) -> anyhow::Result<()> {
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
        row.extend(stepwise(Some(taxon)));
        row.push(taxon.genome.to_string().trim_end().replace('\n', "; "));
        row
    };
    with_header(sink, HEADER, lineage.species.iter().enumerate().map(row))
}

/// One tree, with every species as a labelled node and branches in ticks between origins. Several
/// founders hang from an unnamed root. A tree can be too deep for recursion.
fn write_newick(sink: &mut Sink, lineage: &Lineage) -> anyhow::Result<()> {
    let (species, root) = (&lineage.species, lineage.species.len());
    if species.is_empty() {
        // Readers refuse a tree with no node.
        return Ok(writeln!(sink, "'no species';")?);
    }
    let (mut first_child, mut next_sibling) = (vec![None; root + 1], vec![None; root + 1]);
    for (nth, taxon) in species.iter().enumerate().rev() {
        next_sibling[nth] = first_child[taxon.parent.unwrap_or(root)].replace(nth);
    }
    let top = first_child[root].filter(|&only| next_sibling[only].is_none()).unwrap_or(root);
    let mut at = top;
    loop {
        if let Some(child) = first_child[at].take() {
            write!(sink, "(")?;
            at = child;
            continue;
        }
        if let Some(taxon) = species.get(at) {
            let clade = &lineage.clades[taxon.clade];
            match clade.founder == Some(at) {
                true => write!(
                    sink,
                    "'{} {}'",
                    taxon.id,
                    clade.name.replace(char::is_control, " ").replace('\'', "''")
                )?,
                false => write!(sink, "{}", taxon.id)?,
            }
            write!(
                sink,
                ":{}",
                taxon.id.born() - taxon.parent.map_or(0, |parent| species[parent].id.born())
            )?;
        }
        if at == top {
            return Ok(writeln!(sink, ";")?);
        }
        write!(sink, "{}", if next_sibling[at].is_some() { "," } else { ")" })?;
        at = next_sibling[at].or(species[at].parent).unwrap_or(root);
    }
}

fn write_clades(sink: &mut Sink, lineage: &Lineage) -> anyhow::Result<()> {
    const HEADER: &str = "clade name parent colour founder origin_time population peak_population resistance immunity affinity growth";
    let rows = lineage.clades.iter().enumerate().map(|(nth, clade)| {
        let founder = clade.founder.map(|founder| &lineage.species[founder]);
        let mut row = vec![
            nth.to_string(),
            clade.name.clone(),
            or_blank(clade.parent),
            hex(clade.colour),
            or_blank(founder.map(|founder| founder.id)),
            or_blank(founder.map(|founder| founder.id.born())),
            clade.population.to_string(),
            clade.peak.to_string(),
        ];
        row.extend(stepwise(founder));
        row
    });
    with_header(sink, HEADER, rows)
}

/// Readers take a missing row as a gap to interpolate, so a clade also has a zero on either side
/// of each spell in which it lives.
fn write_muller_populations(sink: &mut Sink, lineage: &Lineage) -> anyhow::Result<()> {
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
    with_header(sink, "Id Step Pop", rows)
}

fn write_muller_parents(sink: &mut Sink, lineage: &Lineage) -> anyhow::Result<()> {
    let rows = lineage
        .clades
        .iter()
        .enumerate()
        .filter_map(|(nth, clade)| Some(vec![clade.parent?.to_string(), nth.to_string()]));
    with_header(sink, "ParentId ChildId", rows)
}
