//! A copy of a world on its device, to be read while the world runs on.

use std::ops::Range;

use bytemuck::{Pod, zeroed_vec};
use gigaplate_runtime::{Buffer, Error, Gpu, Result};

use super::GpuStepper;
use crate::backend::capacity::Processor;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{Origin, Species};
use crate::model::planes::{Planes, state_planes};

/// The planes that hold a world's state, and its species table.
pub(crate) struct WorldCopy {
    gpu: Gpu,
    layout: PlaneLayout,
    planes: Vec<Buffer<u32>>,
    species: Buffer<Species>,
    origins: Buffer<Origin>,
}

impl GpuStepper {
    /// `None` if the device has no room for it, or is shared with an ensemble.
    pub async fn copy_world(&self) -> Result<Option<WorldCopy>> {
        if self.device().member().is_some() {
            return Ok(None);
        }
        match self.try_copy().await {
            Err(Error::OutOfMemory { .. }) => Ok(None),
            copied => copied,
        }
    }

    async fn try_copy(&self) -> Result<Option<WorldCopy>> {
        let (gpu, area, layout) =
            (self.gpu(), self.world.padded_area as usize, self.buffers.layout);
        let source = |plane| self.plane_slice(plane, 0..area);
        let names = state_planes(layout.variables.into(), layout.fields.into());
        let sources = names.map(source).collect::<Result<Vec<_>>>()?;
        let table_bytes = self.slots() * size_of::<(Species, Origin)>();
        let bytes = 4 * area as u64 * sources.len() as u64 + 3 * table_bytes as u64;
        if bytes > Processor::of(Some(gpu)).memory {
            return Ok(None);
        }

        let (label, mut planes) = ("a copy of the world", Vec::new());
        for _ in &sources {
            planes.push(gpu.buffer(label, area).await?);
        }
        let (species, origins) =
            (gpu.buffer(label, self.slots()).await?, gpu.buffer(label, self.slots()).await?);
        // The table may have to grow while the copy lives. A graphics card tells whether there is
        // room for that only by giving it.
        let room = gpu.buffer::<Species>(label, self.slots()).await?;
        drop((room, gpu.buffer::<Species>(label, self.slots()).await?));

        let mut batch = gpu.batch();
        sources.iter().zip(&planes).for_each(|(source, plane)| batch.copy(source, plane));
        batch.copy(&self.buffers.species, &species);
        batch.copy(&self.buffers.origins, &origins);
        batch.submit().await?;
        Ok(Some(WorldCopy { gpu: gpu.clone(), layout, planes, species, origins }))
    }
}

impl WorldCopy {
    pub async fn read_table(&self) -> Result<(Vec<Species>, Vec<Origin>)> {
        Ok((self.read(&self.species).await?, self.read(&self.origins).await?))
    }

    async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = zeroed_vec(buffer.len());
        self.gpu.read_into(buffer, &mut values).await.map(|()| values)
    }

    /// In one submission, since each waits behind the ticks that are queued.
    pub async fn read_positions(&self, indices: Range<usize>) -> Result<Planes> {
        let mut batch = self.gpu.batch();
        let reads: Vec<_> =
            self.planes.iter().map(|plane| batch.read(plane, indices.clone())).collect();
        batch.submit().await?;
        let mut chunk = Planes::new(indices.len(), PlaneLayout { scratch: 0, ..self.layout });
        for (plane, read) in chunk.state_planes().zip(reads) {
            read.collect_into(chunk.plane_mut(plane)).await?;
        }
        Ok(chunk)
    }
}
