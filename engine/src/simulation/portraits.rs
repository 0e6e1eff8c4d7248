//! Pictures of what a genome grows, and the leading forms of a world.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Simulation;
use super::bodies::Body;
use super::genotypes::LivingSpecies;
use super::replicates::SharedSetUp;
use crate::backend::Backend;
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::declared::declarations::Nursery;
use crate::model::layout::{MAP_BLOCK, NO_PARENT, Origin, Species, UNLISTED};
use crate::model::maps::Grid;
use crate::model::rules_1::RulesVersion;
use crate::model::world::InitialSlots;
use crate::pictures::View;
use crate::pictures::bodies::CloseUp;
use crate::scenario::Scenario;
use crate::statistics::census::SurveyMode;

/// A body in a nursery is measured at this interval.
const TICKS_BETWEEN_LOOKS: u64 = 20;
/// The positions around a body in its portrait, and the fewest and the most across that.
const MARGIN: i32 = 2;
const POSITIONS_ACROSS: [i32; 2] = [15, 512];
/// Genotypes are of one form if they have this share of their sites in common.
const KINDRED_SHARE: f64 = 0.75;
/// The forms that genotypes are sorted into, of which a gallery shows the largest.
const MAX_FORMS: usize = 128;

/// A picture of what a genome grows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Portrait {
    /// As in [`Body::genes`].
    pub genes: Vec<String>,
    /// Whether it was grown alone, in the scenario's nursery. Otherwise it is as it stands.
    pub is_grown_alone: bool,
    /// The cells of the body that it shows.
    pub cells: usize,
    /// The positions along its side.
    pub positions: usize,
    /// Red, green and blue for each pixel of a square of [`Self::SIDE`], row by row.
    pub rgb: Vec<u8>,
}

impl Portrait {
    /// In pixels.
    pub const SIDE: u32 = 480;
}

/// A common genotype, and those that are much like it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Form {
    /// Their cells.
    pub cells: u64,
    /// How many of them live.
    pub species: u64,
    /// The position of a cell of the commonest.
    pub at: [u32; 2],
    /// What that cell's genome grows.
    pub portrait: Portrait,
}

impl Simulation {
    /// What the genome of the body at this position grows: its largest size in the scenario's
    /// nursery, under the climate that it has here. That is run on the CPU, and changes nothing.
    pub async fn portrait(&mut self, at: [u32; 2]) -> Result<Option<Portrait>> {
        let (declarations, Some(body)) = (self.scenario.declarations.clone(), self.body(at).await?)
        else {
            return Ok(None);
        };
        let nursery = declarations.body.iter().find_map(|body| body.nursery.as_ref());
        let grown = match nursery {
            Some(nursery) => Box::pin(self.grow(body.root, nursery)).await?,
            None => None,
        };
        let is_grown_alone = grown.is_some();
        let (cells, close_up) = match grown {
            Some(grown) => grown,
            None => (body.cells.len(), self.cut_out(&body).await?),
        };
        let pixel = close_up.width as f32 / Portrait::SIDE as f32;
        let colour = |nth: u32| {
            let at = [nth % Portrait::SIDE, nth / Portrait::SIDE];
            close_up.colour(at.map(|line| (line as f32 + 0.5) * pixel), pixel)
        };
        let rgb = (0..Portrait::SIDE.pow(2)).flat_map(colour).collect();
        Ok(Some(Portrait {
            genes: body.genes,
            is_grown_alone,
            cells,
            positions: close_up.width,
            rgb,
        }))
    }

    /// The `count` forms that have the most cells, in a scenario with bodies. It reads the whole
    /// world, as an export does.
    pub async fn forms(&mut self, count: usize) -> Result<Vec<Form>> {
        if !self.scenario.has_bodies() {
            return Ok(Vec::new());
        }
        let populations = self.slot_populations(SurveyMode::Count).await?;
        let living = self.living_species(&populations).await?;
        let mut forms = Vec::new();
        for kindred in sort_into_forms(&living).into_iter().take(count) {
            let (at, cells) = (kindred[0].at, kindred.iter().map(|it| u64::from(it.cells)).sum());
            let form = |portrait| Form { cells, species: kindred.len() as u64, at, portrait };
            forms.extend(self.portrait(at).await?.map(form));
        }
        Ok(forms)
    }

    /// The square around a body, with no other cell.
    async fn cut_out(&mut self, body: &Body) -> Result<CloseUp> {
        let ends = |n: usize| {
            let lines = body.cells.iter().map(|cell| cell.offset[n]);
            lines.fold([0, 0], |[low, high], line| [low.min(line), high.max(line)])
        };
        let ends = [0, 1].map(ends);
        let widest = ends.iter().fold(0, |most, [low, high]| most.max(high - low + 1));
        let side = (widest + 2 * MARGIN).clamp(POSITIONS_ACROSS[0], POSITIONS_ACROSS[1]);
        let first = ends.map(|[low, high]| (low + high + 1 - side).div_euclid(2));
        let corner = [0, 1].map(|n| i64::from(body.root[n]) + i64::from(first[n]));
        // A nursery has no clades.
        let view = Some(self.scenario.view()).filter(|&view| view != View::Clade);
        let mut close_up =
            self.close_up(view.unwrap_or(View::Species), corner, [side as usize; 2]).await?;
        let mut is_own = vec![false; close_up.positions.len()];
        for cell in &body.cells {
            let [x, y] = [0, 1].map(|n| cell.offset[n] - first[n]);
            if (0..side).contains(&x) && (0..side).contains(&y) {
                is_own[(y * side + x) as usize] = true;
            }
        }
        for ([_, beneath], _) in close_up.positions.iter_mut().zip(is_own).filter(|(_, own)| !own) {
            *beneath &= 0xff_ffff;
        }
        Ok(close_up)
    }

    /// The most cells that a root grows to, and its picture then. There is none if it dies at once.
    async fn grow(
        &mut self,
        root: [u32; 2],
        nursery: &Nursery,
    ) -> Result<Option<(usize, CloseUp)>> {
        let (mut small, centre) = (self.empty_nursery(root, nursery).await?, [nursery.side / 2; 2]);
        let index = self.world.index_at(root);
        let mut cell = self.stepper.read_positions(index..index + 1).await?;
        let slot = cell.slot(0);
        let species =
            Species { taken: UNLISTED, ..self.stepper.read_slots(slot..slot + 1).await?.0[0] };
        let origin = Origin { parent: NO_PARENT, site: species.founder, ..Origin::default() };
        small.stepper.set_founder(&species, &origin).await?;
        cell.occupancy[0] = cell.occupancy[0].with_slot(species.founder);
        cell.fields.iter_mut().for_each(Vec::clear);
        small.stepper.write_positions(small.world.index_at(centre), &cell).await?;
        if let Some(code) = &nursery.start
            && let Some(kernel) = small.model.command(code)?
        {
            small.select_whole_world().await?;
            small.run_kernel(&kernel).await?;
        }
        let mut largest: Option<(usize, CloseUp)> = None;
        while small.elapsed < nursery.ticks.into() {
            // It has no events and no census.
            let end = (small.elapsed + TICKS_BETWEEN_LOOKS).min(nursery.ticks.into());
            small.elapsed += small.run_ticks_until(end).await? as u64;
            let Some(body) = small.body(centre).await? else { break };
            if largest.as_ref().is_none_or(|&(cells, _)| body.cells.len() >= cells) {
                largest = Some((body.cells.len(), small.cut_out(&body).await?));
            }
        }
        Ok(largest)
    }

    async fn empty_nursery(&self, root: [u32; 2], nursery: &Nursery) -> Result<Box<Self>> {
        let size = Size::new(nursery.side, nursery.side)?;
        let scenario = Scenario {
            size,
            species_slots: InitialSlots::Usual,
            regions: Vec::new(),
            parameters: self.parameters.clone(),
            ..self.scenario.clone()
        };
        let mut small = Box::new(
            Self::empty(&scenario, &Backend::Cpu, RulesVersion::CURRENT, SharedSetUp::none())
                .await?,
        );
        small.specialise(scenario.nursery_values(&self.model.conditions.values, nursery), false)?;
        small.maps.0 = self.maps.0.each_ref().map(|grid| {
            Arc::new(Grid::of_blocks(size.in_blocks(MAP_BLOCK), std::iter::repeat(grid.at(root))))
        });
        small.send_maps().await?;
        small.start_fields().await?;
        Ok(small)
    }
}

fn are_kindred(first: &LivingSpecies, second: &LivingSpecies) -> bool {
    let common = first.sites.iter().filter(|site| second.sites.contains(site)).count();
    let most = first.sites.len().max(second.sites.len());
    first.genotype == second.genotype || most > 0 && common as f64 >= KINDRED_SHARE * most as f64
}

/// The species of each form, with the most cells first. From the commonest down, each genotype
/// joins the first form that it is like, or else starts one.
fn sort_into_forms(living: &[LivingSpecies]) -> Vec<Vec<&LivingSpecies>> {
    let cells = |all: &Vec<&LivingSpecies>| Reverse(all.iter().map(|it| it.cells).sum::<u32>());
    let mut by_genotype = BTreeMap::<_, Vec<_>>::new();
    living
        .iter()
        .for_each(|species| by_genotype.entry(species.genotype).or_default().push(species));
    let mut genotypes: Vec<_> = by_genotype.into_values().collect();
    genotypes.sort_by_key(cells);
    let mut forms: Vec<Vec<&LivingSpecies>> = Vec::new();
    for mut alike in genotypes {
        alike.sort_by_key(|species| Reverse(species.cells));
        match forms.iter().position(|form| are_kindred(form[0], alike[0])) {
            Some(nth) => forms[nth].extend(alike),
            None if forms.len() < MAX_FORMS => forms.push(alike),
            None => {}
        }
    }
    forms.sort_by_key(cells);
    forms
}
