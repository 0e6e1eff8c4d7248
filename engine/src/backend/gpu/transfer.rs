//! Copying parts of the world to the host and back.

use std::ops::Range;

use bytemuck::{cast_slice, cast_vec};
use gigaplate_runtime::{Readback, Result};

use super::GpuStepper;
use crate::model::layout::{Origin, Species};
use crate::model::planes::{Planes, Scratch};

async fn concatenate(readbacks: Vec<Readback<u32>>) -> Result<Vec<u32>> {
    let mut all = Vec::new();
    for readback in readbacks {
        let words = readback.collect().await?;
        if all.is_empty() { all = words } else { all.extend(words) }
    }
    Ok(all)
}

impl GpuStepper {
    pub async fn read_ranges(&mut self, ranges: &[Range<usize>]) -> Result<Planes> {
        let buffers = &self.buffers;
        let mut batch = self.gpu().batch();
        let [occupancy, vitals, traits, ground] =
            [&buffers.occupancy, &buffers.vitals, &buffers.traits, &buffers.ground].map(|plane| {
                ranges.iter().map(|indices| batch.read(plane, indices.clone())).collect()
            });
        batch.submit().await?;
        Ok(Planes {
            occupancy: cast_vec(concatenate(occupancy).await?),
            vitals: cast_vec(concatenate(vitals).await?),
            traits: cast_vec(concatenate(traits).await?),
            ground: cast_vec(concatenate(ground).await?),
        })
    }

    pub async fn write_positions(&mut self, start: usize, excerpt: &Planes) -> Result<()> {
        let (gpu, buffers) = (self.gpu(), &self.buffers);
        gpu.upload(&buffers.occupancy, start, cast_slice(&excerpt.occupancy)).await?;
        gpu.upload(&buffers.vitals, start, cast_slice(&excerpt.vitals)).await?;
        gpu.upload(&buffers.traits, start, cast_slice(&excerpt.traits)).await?;
        gpu.upload(&buffers.ground, start, cast_slice(&excerpt.ground)).await?;
        // Uploads wait in the host's memory until a submission takes them.
        gpu.finished().await
    }

    pub async fn read_scratch(&mut self, indices: Range<usize>) -> Result<Scratch> {
        let buffers = &self.buffers;
        let quads = |skip: usize| (skip + indices.start) / 4..(skip + indices.end) / 4;
        let mut batch = self.gpu().batch();
        let intents = batch.read(&buffers.intents, quads(0));
        let amounts = batch.read(&buffers.claims, quads(self.world.padded_area as usize));
        let claims = batch.read(&buffers.claims, quads(0));
        batch.submit().await?;
        let bytes = |quads: Vec<u32>| cast_slice(&quads).to_vec();
        Ok(Scratch {
            intents: bytes(intents.collect().await?),
            amounts: bytes(amounts.collect().await?),
            claims: bytes(claims.collect().await?),
        })
    }

    pub async fn read_slots(&mut self, slots: Range<usize>) -> Result<(Vec<Species>, Vec<Origin>)> {
        let mut batch = self.gpu().batch();
        let species = batch.read(&self.buffers.species, slots.clone());
        let origins = batch.read(&self.buffers.origins, slots);
        batch.submit().await?;
        Ok((species.collect().await?, origins.collect().await?))
    }

    pub async fn read_origins(&mut self, slots: Range<usize>) -> Result<Vec<Origin>> {
        self.gpu().read(&self.buffers.origins.slice(slots)?).await
    }
}
