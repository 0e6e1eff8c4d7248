//! Histograms of each trait and each declared variable over the living cells, counted on the backend.

use super::Simulation;
use crate::common::error::Result;
use crate::model::quantity::{Quantity, Unit};
use crate::statistics::bins::{self, bin_width, counting_kernels};
use crate::statistics::traits::{TRAITS, bins_of};

/// The cells at each value of one trait.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TraitHistogram {
    /// The trait, as in [`Spread`](crate::Spread), or a declared variable.
    #[cfg_attr(
        feature = "wire",
        serde(deserialize_with = "crate::statistics::traits::trait_name")
    )]
    pub name: &'static std::primitive::str,
    /// The value at which the first bin starts. For a standard trait it is zero.
    pub least: f64,
    /// The width of a bin, in the units of scenarios.
    pub step: f64,
    /// The cells with each value.
    pub cells: Vec<u64>,
}

impl Simulation {
    /// The exact histogram of each trait of [`Survey::traits`](crate::Survey::traits), and then one
    /// of each declared variable, in at most 64 bins over its range.
    pub async fn trait_histograms(&mut self) -> Result<Vec<TraitHistogram>> {
        let mut histograms = match self.scenario.has_standard_biology() {
            true => self.standard_histograms().await?,
            false => Vec::new(),
        };
        histograms.extend(self.variable_histograms().await?);
        Ok(histograms)
    }

    async fn variable_histograms(&mut self) -> Result<Vec<TraitHistogram>> {
        let declarations = self.scenario.declarations.clone();
        let variables = || declarations.stored().skip(declarations.fields.len());
        let all = variables().flat_map(|(domain, field)| bins::bins_of(field, domain.max_level));
        let kernels = counting_kernels(&all.collect::<Vec<_>>());
        if !kernels.is_empty() {
            self.select_whole_world().await?;
        }
        let mut counts = self.count_bins(&kernels).await?.into_iter();
        let histograms = variables().map(|(domain, field)| TraitHistogram {
            name: domain.name.as_str(),
            least: Unit::of(domain).value(0.0),
            step: f64::from(bin_width(domain.max_level)) * domain.step,
            cells: counts.by_ref().take(bins::bins_of(field, domain.max_level).count()).collect(),
        });
        Ok(histograms.collect())
    }

    async fn standard_histograms(&mut self) -> Result<Vec<TraitHistogram>> {
        let cells = self.stepper.count_traits().await?;
        let histogram = |(nth, quantity): (usize, &Quantity)| TraitHistogram {
            name: quantity.key,
            least: 0.0,
            step: quantity.step(),
            cells: cells[bins_of(nth)].to_vec(),
        };
        Ok(TRAITS.into_iter().enumerate().map(histogram).collect())
    }
}
