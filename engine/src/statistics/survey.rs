//! What is in a world, or in a region of it, at one moment.
//!
//! A backend adds up the sums of the table below, and each trait's levels and their squares, in
//! the tallies from [`FIRST_SURVEYED`] on.

use super::census::CellCounts;
use super::declared::Biology;
use super::figure::Figure;
use super::sum::{PositionRun, Sum};
use super::traits::{CELL_WORDS, FIELDS, TRAIT_COUNT, TRAITS, trait_levels_wgsl};
use crate::model::command::PackedOrganism;
use crate::model::genome::Genome;
use crate::model::layout::HUNTER_DIET;
use crate::model::quantities;
use crate::model::quantity::Quantity;
use crate::model::rules::tally::{FIRST_SURVEYED, TALLIES, Tallies};
use crate::model::species_id::SpeciesId;

macro_rules! sums {
    ($($(#[$meta:meta])* $field:ident = $sum:expr;)*) => {
        /// The cells and the ground of a world, or of a region of it.
        #[derive(Debug, Clone, PartialEq)]
        #[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub struct Survey {
            $($(#[$meta])* pub $field: u64,)*
            /// Species with a living cell.
            pub species: u64,
            /// How many equally common species would be as varied: the inverse of Simpson's index.
            pub diversity: f64,
            /// The species with the most cells. A tie goes to the lowest id.
            pub leader: Option<Leader>,
            /// Each summarised trait over all cells, such as diet, armour and resistance. A blank
            /// lattice has none.
            pub traits: Vec<Spread>,
            /// Each marker that the scenario gives out, and the cells that carry it.
            pub markers: Vec<(u32, u64)>,
            /// Each of the scenario's organisms, and the cells that descend from it.
            pub founders: Vec<(String, u64)>,
            /// Energy in the declared fields that are marked as energy.
            pub stored_fields: u64,
            /// The columns of the scenario's fields, variables and statistics.
            pub declared: Vec<(String, Figure)>,
            pub(crate) biology: Biology,
        }

        const SUMS: &[(&str, Sum)] = &[$((stringify!($field), $sum)),*];

        /// Expanded by the macro, so that each loop is compiled for its own constant field.
        #[inline(always)]
        fn take_sums<const N: usize>(run: &PositionRun<'_, N>) -> [u32; SUMS.len()] {
            [$(const { $sum }.over(run)),*]
        }

        impl Survey {
            /// Only the sums are filled in.
            fn of_sums(tallies: &Tallies) -> Self {
                let [$($field),*] = std::array::from_fn(|nth| surveyed(tallies, nth));
                Self {
                    $($field,)*
                    species: 0,
                    diversity: 0.0,
                    leader: None,
                    traits: Vec::new(),
                    markers: Vec::new(),
                    founders: Vec::new(),
                    stored_fields: 0,
                    declared: Vec::new(),
                    biology: Biology::Standard,
                }
            }

            fn sums(&self) -> [u64; SUMS.len()] {
                [$(self.$field),*]
            }
        }
    };
}

// Each row is a field of `Survey`, a column of statistics, and a sum on both backends.
sums! {
    /// Living cells.
    population = Sum::cells();
    /// Cells of diet 66 or more, which can take neither light nor nutrient.
    hunters = Sum::count_at_least(&quantities::DIET, HUNTER_DIET);
    /// Positions without a wall.
    open_ground = Sum::count_without(&quantities::WALL);
    /// Energy in cells.
    stored_cells = Sum::total(&quantities::ENERGY);
    /// Energy in the ground as nutrient.
    stored_nutrient = Sum::total(&quantities::NUTRIENT);
    /// Energy in the ground as detritus.
    stored_detritus = Sum::total(&quantities::DETRITUS);
    /// Toxin in the ground.
    toxin = Sum::total(&quantities::TOXIN);
}

// Offsets from `FIRST_SURVEYED`.
const TRAIT_SUMS: usize = SUMS.len();
const TRAIT_SQUARES: usize = TRAIT_SUMS + TRAIT_COUNT;
const SURVEYED: usize = TRAIT_SQUARES + TRAIT_COUNT;

const _: () = assert!(FIRST_SURVEYED + SURVEYED as u32 <= TALLIES, "raise TALLIES in tally.rs");

fn surveyed(tallies: &Tallies, offset: usize) -> u64 {
    tallies.get(FIRST_SURVEYED + offset as u32)
}

/// Adds a run of positions to the tallies. `words` is in the order of
/// [`Word`](crate::model::quantity::Word).
#[inline(always)]
pub fn survey_positions<const N: usize>(words: [&[u32; N]; 5], tallies: &mut Tallies) {
    let run = PositionRun::new(words);
    let mut count = |offset: usize, sum| tallies.count(FIRST_SURVEYED + offset as u32, sum);
    for (nth, sum) in take_sums(&run).into_iter().enumerate() {
        count(nth, sum);
    }
    for (nth, &field) in FIELDS.iter().enumerate() {
        let (sum, squares) = run.sum_and_squares(field);
        count(TRAIT_SUMS + nth, sum);
        count(TRAIT_SQUARES + nth, squares);
    }
}

/// The part of `census.wgsl` that follows from the tables.
pub fn survey_wgsl() -> String {
    let (mut fields, mut additions, mut counts) =
        (String::new(), [String::new(), String::new()], String::new());
    for (tally, (name, sum)) in (FIRST_SURVEYED..).zip(SUMS) {
        // With a prefix, a name cannot be one of WGSL's many reserved words.
        fields += &format!("    of_{name}: u32,\n");
        additions[usize::from(sum.over_cells)] +=
            &format!("    sums.of_{name} += {};\n", sum.term_wgsl());
        counts += &format!("    count({tally}u, sums.of_{name});\n");
    }
    let [over_positions, over_cells] = additions;
    format!(
        "const TRAIT_SUMS = FIRST_SURVEYED + {TRAIT_SUMS}u;\n\
         const TRAIT_SQUARES = FIRST_SURVEYED + {TRAIT_SQUARES}u;\n\
         struct Sums {{\n{fields}}}\n\
         var<private> sums: Sums;\n\
         fn add_position_sums(occupancy_word: u32, ground_word: u32) {{\n{over_positions}}}\n\
         fn add_cell_sums({CELL_WORDS}) {{\n{over_cells}}}\n\
         fn count_sums() {{\n{counts}}}\n{}",
        trait_levels_wgsl()
    )
}

/// The most numerous species.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Leader {
    /// Its id.
    pub id: SpeciesId,
    /// Its cells.
    pub population: u64,
    /// Its genome.
    pub genome: Genome,
}

/// One trait over all living cells, in the units of scenarios. With no cells, both numbers are zero.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Spread {
    /// The trait.
    #[cfg_attr(feature = "wire", serde(deserialize_with = "super::traits::trait_name"))]
    pub name: &'static std::primitive::str,
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub deviation: f64,
}

impl Survey {
    /// Also gives the cells of the largest species. The caller fills in `leader` from that, since
    /// its genome is still on the backend.
    pub(crate) fn new(
        markers: &[u32],
        organisms: &[PackedOrganism],
        tallies: &Tallies,
        counts: &CellCounts,
    ) -> (Self, u32) {
        let sums = Self::of_sums(tallies);
        let spread = |(nth, quantity): (usize, &Quantity)| {
            let cells = u128::from(sums.population.max(1));
            let [sum, squares] =
                [TRAIT_SUMS, TRAIT_SQUARES].map(|first| u128::from(surveyed(tallies, first + nth)));
            let scale = cells as f64 * quantity.unit.levels();
            let deviation = ((cells * squares - sum * sum) as f64).sqrt() / scale;
            Spread { name: quantity.key, mean: sum as f64 / scale, deviation }
        };
        let (species, squares, largest) = counts.summarise_species();
        let cells = |counts: &[u64], nth: usize| counts.get(nth).copied().unwrap_or(0);
        let survey = Self {
            species: species.into(),
            diversity: u128::from(sums.population).pow(2) as f64 / squares.max(1) as f64,
            traits: TRAITS.into_iter().enumerate().map(spread).collect(),
            markers: (markers.iter())
                .map(|&marker| (marker, cells(&counts.markers, marker as usize)))
                .collect(),
            founders: (organisms.iter().enumerate())
                .map(|(nth, organism)| (organism.name.clone(), cells(&counts.founders, nth)))
                .collect(),
            ..sums
        };
        (survey, largest)
    }

    /// All the energy in cells and in the ground. For a whole world it always equals
    /// [`Totals::net_energy`](crate::Totals::net_energy).
    pub fn stored_energy(&self) -> u64 {
        self.stored_cells + self.stored_nutrient + self.stored_detritus + self.stored_fields
    }

    /// Its columns, in the order of `stats.csv`.
    pub(super) fn figures(&self) -> impl Iterator<Item = (String, Figure)> {
        use Figure::{Count, Measure, Missing};
        let mut sums = SUMS.iter().zip(self.sums()).map(|(&(name, _), sum)| (name, Count(sum)));
        let population = sums.next();
        let leader = self.leader.as_ref();
        let derived = [
            ("species", Count(self.species)),
            ("occupancy", Measure(self.population as f64 / self.open_ground.max(1) as f64)),
            ("diversity", Measure(self.diversity)),
            ("leader", leader.map_or(Missing, |leader| Figure::Species(leader.id))),
            ("leader_population", Count(leader.map_or(0, |leader| leader.population))),
        ];
        let surviving =
            [("markers", surviving(&self.markers)), ("founders", surviving(&self.founders))];
        let named = population.into_iter().chain(derived).chain(sums).chain(surviving);
        let named = named.filter(|(name, _)| self.biology.has_column(name));

        let of_cells = |value: f64| if self.population == 0 { Missing } else { Measure(value) };
        let traits = self.traits.iter().flat_map(move |&Spread { name, mean, deviation }| {
            [(format!("{name}_mean"), of_cells(mean)), (format!("{name}_sd"), of_cells(deviation))]
        });
        let founders =
            self.founders.iter().map(|(name, cells)| (format!("founder_{name}"), Count(*cells)));
        let markers =
            self.markers.iter().map(|(marker, cells)| (format!("marker_{marker}"), Count(*cells)));
        (named.map(|(name, figure)| (name.to_owned(), figure)))
            .chain(traits)
            .chain(self.declared.iter().cloned())
            .chain(founders)
            .chain(markers)
    }
}

/// How many of the groups have a living cell.
fn surviving<T>(groups: &[(T, u64)]) -> Figure {
    Figure::Count(groups.iter().filter(|(_, cells)| *cells != 0).count() as u64)
}
