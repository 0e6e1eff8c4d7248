//! Histograms of each trait over the living cells, counted on the backend.

use gigaplate_kernels::Kernels;
use gigaplate_kernels::histogram::Bins;

use super::Simulation;
use crate::backend::stepper::Stepper;
use crate::common::error::{Result, from_kernels};
use crate::model::quantity::Quantity;
use crate::pictures::Viewport;
use crate::statistics::traits::{BIN_COUNT, TRAITS, bins_of};

/// Positions binned at a time. Each takes four bytes a trait.
const BAND: u32 = 1 << 20;

/// The cells at each value of one trait.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TraitHistogram {
    /// The trait, as in [`Spread`](crate::Spread).
    #[cfg_attr(
        feature = "wire",
        serde(deserialize_with = "crate::statistics::traits::trait_name")
    )]
    pub name: &'static std::primitive::str,
    /// The width of a bin, in the units of scenarios. The first bin is the value zero.
    pub step: f64,
    /// The cells with each value.
    pub cells: Vec<u64>,
}

impl Simulation {
    /// The exact histogram of each trait of [`Survey::traits`](crate::Survey::traits).
    pub async fn trait_histograms(&mut self) -> Result<Vec<TraitHistogram>> {
        let mut cells = vec![0; BIN_COUNT];
        let bins = Bins::linear(cells.len(), 0.0, cells.len() as f64).map_err(from_kernels)?;
        let (width, rows) = (self.world.width, BAND.div_ceil(self.world.width));
        let band = |top| Viewport {
            top,
            width,
            height: rows.min(self.world.height - top),
            ..Viewport::default()
        };
        let bands: Vec<_> = (0..self.world.height).step_by(rows as usize).map(band).collect();
        let mut counts = Vec::new();
        match &self.stepper {
            Stepper::Gpu(gpu) => {
                counts = gpu.count_traits(&bands, &bins).await.map_err(from_kernels)?
            }
            Stepper::Cpu(cpu) => {
                for &band in &bands {
                    let counted = Kernels::cpu().histogram(&bins, &cpu.trait_bins(band)).await;
                    counts.push(counted.map_err(from_kernels)?.value);
                }
            }
        }
        for counts in counts {
            cells.iter_mut().zip(counts).for_each(|(cells, more)| *cells += u64::from(more));
        }
        let histogram = |(nth, quantity): (usize, &Quantity)| TraitHistogram {
            name: quantity.key,
            step: quantity.unit.levels().recip(),
            cells: cells[bins_of(nth)].to_vec(),
        };
        Ok(TRAITS.into_iter().enumerate().map(histogram).collect())
    }
}
