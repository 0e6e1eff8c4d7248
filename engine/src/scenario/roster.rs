//! Reading organisms: a scenario's own, and the designed ones that any scenario may name.

use super::document::Node;
use super::units::optimum;
use crate::common::error::Result;
use crate::model::climate::ROOM_TEMPERATURE;
use crate::model::command::Strain;
use crate::model::genome::Genome;
use crate::model::layout::{MAX_TAG, PERCENT, RESERVED_SLOTS, Traits};
use crate::model::rates::DEGREE;

/// Designed organisms, as TOML. A scenario can inoculate any of them by name.
pub static ORGANISMS: &str = include_str!("../../organisms.toml");

/// A scenario's organisms, in the order of their reserved slots.
pub struct Roster {
    pub enrolled: Vec<Strain>,
    designed: Vec<Strain>,
}

impl Roster {
    /// Adds the organisms of a document to those that are `enrolled` already.
    pub fn read(document: &Node, enrolled: Vec<Strain>) -> Result<Self> {
        Ok(Self {
            enrolled: enrol(document, enrolled)?,
            designed: enrol(&Node::parse("organisms", ORGANISMS)?, Vec::new())?,
        })
    }

    /// The place of the organism that `name` gives. A designed one joins at its first mention.
    pub fn find(&mut self, name: &Node) -> Result<u32> {
        let own = |designed: &&Strain| self.enrolled.iter().all(|own| own.name != designed.name);
        let known = self.enrolled.iter().chain(self.designed.iter().filter(own));
        let choices: Vec<_> = known
            .enumerate()
            .map(|(nth, organism)| (organism.name.as_str(), (nth, organism)))
            .collect();
        let (nth, organism) = name.choice(&choices)?;
        if nth < self.enrolled.len() {
            return Ok(nth as u32);
        }
        if self.enrolled.len() == RESERVED_SLOTS as usize {
            return Err(too_many(name));
        }
        self.enrolled.push(organism.clone());
        Ok(self.enrolled.len() as u32 - 1)
    }
}

pub fn enrol(document: &Node, mut enrolled: Vec<Strain>) -> Result<Vec<Strain>> {
    for (name, node) in document.optional("organisms", Node::entries)?.unwrap_or_default() {
        let organism = organism(name, node)?;
        match enrolled.iter().find(|known| known.name == *name) {
            Some(known) if *known == organism => {}
            Some(_) => return Err(node.error("another organism has this name")),
            None if enrolled.len() == RESERVED_SLOTS as usize => return Err(too_many(node)),
            None => enrolled.push(organism),
        }
    }
    Ok(enrolled)
}

fn too_many(node: &Node) -> crate::common::error::Error {
    node.error(format!("a scenario has at most {RESERVED_SLOTS} organisms"))
}

fn organism(name: &str, table: &Node) -> Result<Strain> {
    table.only(&["genome", "diet", "armour", "optimum", "key", "tag"])?;
    let text = table.require("genome")?;
    let up_to = |name, most: u32| table.optional(name, |node| node.whole(0..=most));
    let optimum = table.optional("optimum", optimum)?;
    Ok(Strain {
        name: name.to_owned(),
        genome: Genome::parse(text.text()?)
            .map_err(|(line, cause)| text.error_within(line, cause))?,
        traits: Traits(0)
            .with_diet(up_to("diet", PERCENT)?.unwrap_or(0))
            .with_armour(up_to("armour", PERCENT)?.unwrap_or(0))
            .with_key(up_to("key", MAX_TAG)?.unwrap_or(0))
            .with_optimum(optimum.unwrap_or(ROOM_TEMPERATURE * DEGREE as u32)),
        tag: up_to("tag", MAX_TAG)?.unwrap_or(0),
    })
}
