//! Copying parts of the world to the host and back.

use std::ops::Range;

use bytemuck::{cast_slice, cast_vec};
use gigaplate_runtime::{Buffer, Readback, Result};

use super::GpuStepper;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{Origin, Species};
use crate::model::planes::{Planes, Scratch, state_planes};

async fn concatenate(readbacks: Vec<Readback<u32>>) -> Result<Vec<u32>> {
    let mut all = Vec::new();
    for readback in readbacks {
        let words = readback.collect().await?;
        if all.is_empty() { all = words } else { all.extend(words) }
    }
    Ok(all)
}

impl GpuStepper {
    /// These ranges of each of these planes, joined end to end.
    async fn read_joined(
        &mut self,
        planes: impl Iterator<Item = Plane>,
        ranges: &[Range<usize>],
    ) -> Result<Vec<Vec<u32>>> {
        let mut batch = self.gpu().batch();
        let read = |plane| {
            let (buffer, first) = self.buffers.plane(plane, &self.world);
            let read =
                |part: &Range<usize>| batch.read(buffer, first + part.start..first + part.end);
            ranges.iter().map(read).collect()
        };
        let readbacks: Vec<_> = planes.map(read).collect();
        batch.submit().await?;
        let mut planes = Vec::new();
        for parts in readbacks {
            planes.push(concatenate(parts).await?);
        }
        Ok(planes)
    }

    pub async fn read_ranges(&mut self, ranges: &[Range<usize>]) -> Result<Planes> {
        let PlaneLayout { variables, fields, .. } = self.buffers.layout;
        let planes = state_planes(variables.into(), fields.into());
        let mut planes = self.read_joined(planes, ranges).await?.into_iter();
        let mut next = || planes.next().unwrap_or_default();
        Ok(Planes {
            occupancy: cast_vec(next()),
            vitals: cast_vec(next()),
            traits: cast_vec(next()),
            ground: cast_vec(next()),
            variables: (0..variables).map(|_| next()).collect(),
            fields: (0..fields).map(|_| next()).collect(),
            scratch: Vec::new(),
            slots: Vec::new(),
        })
    }

    pub async fn read_planes_into(
        &mut self,
        planes: &[Plane],
        indices: Range<usize>,
        copy: &mut Planes,
    ) -> Result<()> {
        let mut batch = self.gpu().batch();
        let read = |&plane| {
            let (buffer, first) = self.buffers.plane(plane, &self.world);
            batch.read(buffer, first + indices.start..first + indices.end)
        };
        let readbacks: Vec<_> = planes.iter().map(read).collect();
        batch.submit().await?;
        for (readback, &plane) in readbacks.into_iter().zip(planes) {
            readback.collect_into(copy.with_length(plane, indices.len())).await?;
        }
        Ok(())
    }

    pub async fn write_positions(&mut self, start: usize, excerpt: &Planes) -> Result<()> {
        let own = self.world.indices_of(self.world.own_rows());
        if start < own.end && start + excerpt.positions() > own.start {
            self.activity.forget();
        }
        let gpu = self.gpu();
        for plane in excerpt.state_planes() {
            let (buffer, first) = self.buffers.plane(plane, &self.world);
            gpu.upload(buffer, first + start, excerpt.plane(plane)).await?;
        }
        // Uploads wait in the host's memory until a submission takes them.
        gpu.finished().await
    }

    /// A range of a plane, where it lies on the device.
    pub fn plane_slice(&self, plane: Plane, indices: Range<usize>) -> Result<Buffer<u32>> {
        let (buffer, first) = self.buffers.plane(plane, &self.world);
        buffer.slice(first + indices.start..first + indices.end)
    }

    /// Copies slices of another strip on this device into a halo.
    pub async fn copy_to_halo(
        &mut self,
        start: usize,
        sources: &[(Plane, Buffer<u32>)],
    ) -> Result<()> {
        let target = |(plane, source): &(_, Buffer<_>)| {
            self.plane_slice(*plane, start..start + source.len())
        };
        let targets = sources.iter().map(target).collect::<Result<Vec<_>>>()?;
        let mut batch = self.gpu().batch();
        sources.iter().zip(&targets).for_each(|((_, source), target)| batch.copy(source, target));
        batch.submit().await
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
        let mut batch = self.device().batch();
        let species = batch.read(&self.buffers.species, slots.clone());
        let origins = batch.read(&self.buffers.origins, slots);
        batch.submit().await?;
        Ok((species.collect().await?, origins.collect().await?))
    }

    pub async fn read_origins(&mut self, slots: Range<usize>) -> Result<Vec<Origin>> {
        let mut batch = self.device().batch();
        let origins = batch.read(&self.buffers.origins, slots);
        batch.submit().await?;
        origins.collect().await
    }
}
