//! How each trait is spread over the living cells, counted where the world lives.

use gigaplate_kernels::Kernels;
use gigaplate_kernels::histogram::Bins;

use super::Simulation;
use crate::backend::stepper::Stepper;
use crate::common::error::{Result, from_kernels};
use crate::model::rules::gauge::TRAIT_STEPS;
use crate::pictures::Frame;
use crate::statistics::TRAITS;

/// Positions gauged at a time, at 28 bytes each.
const BAND: u32 = 1 << 20;

/// The cells at each value of one trait.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TraitHistogram {
    /// As in [`Spread`](crate::Spread).
    #[cfg_attr(feature = "wire", serde(deserialize_with = "crate::statistics::trait_name"))]
    pub name: &'static std::primitive::str,
    /// From one value to the next, in the units of scenarios. The first is zero.
    pub step: f64,
    /// The cells with each value.
    pub cells: Vec<u64>,
}

impl Simulation {
    /// The exact histogram of each trait of [`Survey::traits`](crate::Survey::traits).
    pub async fn trait_histograms(&mut self) -> Result<Vec<TraitHistogram>> {
        let mut cells = vec![0; TRAITS.len() * TRAIT_STEPS as usize];
        let bins = Bins::linear(cells.len(), 0.0, cells.len() as f64).map_err(from_kernels)?;
        let (width, rows) = (self.world.width, BAND.div_ceil(self.world.width));
        let band = |top| Frame {
            top,
            width,
            height: rows.min(self.world.height - top),
            ..Frame::default()
        };
        let bands: Vec<_> = (0..self.world.height).step_by(rows as usize).map(band).collect();
        let mut counts = Vec::new();
        match &self.stepper {
            Stepper::Gpu(gpu) => {
                counts = gpu.count_traits(&bands, &bins).await.map_err(from_kernels)?
            }
            Stepper::Cpu(cpu) => {
                for &band in &bands {
                    let counted = Kernels::cpu().histogram(&bins, &cpu.gauge(band)).await;
                    counts.push(counted.map_err(from_kernels)?.value);
                }
            }
        }
        for counts in counts {
            cells.iter_mut().zip(counts).for_each(|(cells, more)| *cells += u64::from(more));
        }
        let histogram = |((name, steps), cells): ((_, u64), &[u64])| TraitHistogram {
            name,
            step: (steps as f64).recip(),
            cells: cells.to_vec(),
        };
        Ok(TRAITS.into_iter().zip(cells.chunks(TRAIT_STEPS as usize)).map(histogram).collect())
    }
}
