//! What is in a world, or in a region of it, at one moment.

use super::Figure;
use crate::model::command::Strain;
use crate::model::genome::Genome;
use crate::model::rates::{DEGREE, DOUBLING};
use crate::model::rules::census::Heads;
use crate::model::rules::tally::*;
use crate::model::species_id::SpeciesId;

/// The cells and the ground of a world, or of a region of it.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Survey {
    /// Living cells.
    pub population: u64,
    /// Species with a living cell.
    pub species: u64,
    /// How many equally common species would be as varied: the inverse of Simpson's index.
    pub diversity: f64,
    /// The species with the most cells. Of equals, it is the one with the first id.
    pub leader: Option<Leader>,
    /// Cells of diet 66 or more, which can take neither light nor nutrient.
    pub hunters: u64,
    /// Positions without a wall.
    pub open_ground: u64,
    /// Energy in cells.
    pub stored_cells: u64,
    /// Energy in the ground as nutrient.
    pub stored_nutrient: u64,
    /// Energy in the ground as detritus.
    pub stored_detritus: u64,
    /// Toxin in the ground.
    pub toxin: u64,
    /// Diet, armour, optimum, resistance, immunity, affinity and growth over all cells.
    pub traits: Vec<Spread>,
    /// Each marker that the scenario gives out, and the cells that carry it.
    pub markers: Vec<(u32, u64)>,
    /// Each of the scenario's organisms, and the cells that descend from it.
    pub founders: Vec<(String, u64)>,
}

/// The most numerous species.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Leader {
    /// Which it is.
    pub id: SpeciesId,
    /// Its cells.
    pub population: u64,
    /// Its genome.
    pub genome: Genome,
}

/// One trait over all living cells, in the units of scenarios. With no cells, both figures are zero.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Spread {
    /// The trait.
    #[cfg_attr(feature = "wire", serde(deserialize_with = "trait_name"))]
    pub name: &'static std::primitive::str,
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub deviation: f64,
}

/// Each surveyed trait, and its steps in one unit.
pub const TRAITS: [(&str, u64); SURVEYED_TRAITS as usize] = [
    ("diet", 1),
    ("armour", 1),
    ("optimum", DEGREE),
    ("resistance", DOUBLING),
    ("immunity", 1),
    ("affinity", 1),
    ("growth", 1),
];

/// Its fields spell `str` with a path, since serde would otherwise borrow them from the message.
#[cfg(feature = "wire")]
pub fn trait_name<'de, D: serde::Deserializer<'de>>(source: D) -> Result<&'static str, D::Error> {
    let name: String = serde::Deserialize::deserialize(source)?;
    let known = TRAITS.into_iter().map(|(known, _)| known).find(|known| *known == name);
    known.ok_or_else(|| serde::de::Error::custom("no such trait"))
}

impl Survey {
    /// It lacks its leader, whose genome is still on the backend, and comes with that one's cells.
    pub(crate) fn new(
        markers: &[u32],
        organisms: &[Strain],
        tallies: &Tallies,
        heads: &Heads,
    ) -> (Self, u32) {
        let population = tallies.get(POPULATION);
        let spread = |(nth, (name, steps)): (u32, (&'static str, u64))| {
            let [cells, sum, squares] = [
                population.max(1),
                tallies.get(TRAIT_SUMS + nth),
                tallies.get(TRAIT_SQUARES + nth),
            ]
            .map(u128::from);
            let scale = cells as f64 * steps as f64;
            let deviation = ((cells * squares - sum * sum) as f64).sqrt() / scale;
            Spread { name, mean: sum as f64 / scale, deviation }
        };
        let (species, squares, most) = heads.spread();
        let among = |counts: &[u32], nth: usize| counts.get(nth).map_or(0, |&cells| cells.into());
        let survey = Self {
            population,
            species: species.into(),
            diversity: population.pow(2) as f64 / squares.max(1) as f64,
            leader: None,
            hunters: tallies.get(HUNTERS),
            open_ground: tallies.get(OPEN_GROUND),
            stored_cells: tallies.get(IN_CELLS),
            stored_nutrient: tallies.get(IN_NUTRIENT),
            stored_detritus: tallies.get(IN_DETRITUS),
            toxin: tallies.get(TOXIN),
            traits: (0..).zip(TRAITS).map(spread).collect(),
            markers: (markers.iter())
                .map(|&marker| (marker, among(&heads.markers, marker as usize)))
                .collect(),
            founders: (organisms.iter().enumerate())
                .map(|(nth, organism)| (organism.name.clone(), among(&heads.founders, nth)))
                .collect(),
        };
        (survey, most)
    }

    /// All the energy in cells and in the ground. For a whole world it always equals
    /// [`Totals::net_energy`](super::Totals::net_energy).
    pub fn stored_energy(&self) -> u64 {
        self.stored_cells + self.stored_nutrient + self.stored_detritus
    }

    pub(super) fn figures(&self) -> impl Iterator<Item = (String, Figure)> {
        use Figure::{Count, Measure, Missing};
        let living = |value: f64| if self.population == 0 { Missing } else { Measure(value) };
        let leader = self.leader.as_ref();
        let markers =
            self.markers.iter().map(|(marker, cells)| (format!("marker_{marker}"), *cells));
        let founders =
            self.founders.iter().map(|(name, cells)| (format!("founder_{name}"), *cells));
        let plain = [
            ("population", Count(self.population)),
            ("species", Count(self.species)),
            ("occupancy", Measure(self.population as f64 / self.open_ground.max(1) as f64)),
            ("diversity", Measure(self.diversity)),
            ("leader", leader.map_or(Missing, |leader| Figure::Species(leader.id))),
            ("leader_population", Count(leader.map_or(0, |leader| leader.population))),
            ("hunters", Count(self.hunters)),
            ("open_ground", Count(self.open_ground)),
            ("stored_cells", Count(self.stored_cells)),
            ("stored_nutrient", Count(self.stored_nutrient)),
            ("stored_detritus", Count(self.stored_detritus)),
            ("toxin", Count(self.toxin)),
            ("markers", Count(self.markers.iter().filter(|marker| marker.1 != 0).count() as u64)),
            (
                "founders",
                Count(self.founders.iter().filter(|founder| founder.1 != 0).count() as u64),
            ),
        ];
        let traits = self.traits.iter().flat_map(move |Spread { name, mean, deviation }| {
            [(format!("{name}_mean"), living(*mean)), (format!("{name}_sd"), living(*deviation))]
        });
        (plain.into_iter().map(|(name, figure)| (name.to_owned(), figure)))
            .chain(traits)
            .chain(founders.chain(markers).map(|(name, cells)| (name, Count(cells))))
    }
}
