//! The GPU backend. It keeps the world in device buffers, and runs the WGSL version of the rules.

mod activity;
mod batch_length;
mod buffers;
#[cfg(not(target_arch = "wasm32"))]
pub mod copy;
pub mod device;
pub mod ensemble;
mod entries;
mod generate;
mod jobs;
mod kernels;
mod picture;
pub mod planes;
mod shaders;
mod table;
mod ticks;
mod totals;
mod transfer;

use std::sync::Arc;

use gigaplate_runtime::{AdapterKind, Buffer, Gpu};

use self::activity::Activity;
use self::batch_length::BatchLength;
use self::buffers::Buffers;
use self::device::{Batch, BoundKernel, Device, Readback};
use self::kernels::Kernels;
use self::picture::Painter;
use self::shaders::{Shader, THREADS, TILE_ROWS};
use self::table::{SlotBudget, slot_workgroups};
use self::totals::DeviceTotals;
use crate::backend::schedule::Schedule;
use crate::common::error::Result;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{NewSpecies, RESERVED_SLOTS};
use crate::model::maps::{Map, Maps};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::{Bounds, Stencil};
use crate::model::rules::tally::*;
use crate::model::world::World;
use crate::statistics::census::{CellCounts, SurveyMode};

pub(crate) struct GpuStepper {
    pub world: World,
    buffers: Buffers,
    kernels: Kernels,
    pub schedule: Schedule,
    pub budget: SlotBudget,
    /// The rectangle of the current stencil.
    bounds: Bounds,
    /// The bounds and the mask of each named region.
    regions: Vec<(Bounds, Buffer<u32>)>,
    pub activity: Activity,
    batch_length: BatchLength,
    /// How many slices each dispatch over the world is cut into.
    pub slices: u32,
    /// The fewest workgroups in a slice.
    smallest_slice: u32,
    painter: Option<Painter>,
    totals: DeviceTotals,
    new_species: Option<Readback<NewSpecies>>,
}

impl GpuStepper {
    pub async fn new(
        device: &Device,
        world: World,
        layout: PlaneLayout,
        slots: u32,
    ) -> Result<Self> {
        let (report, mut batch_length) = (device.gpu().report(), BatchLength::LONGEST);
        match device.member() {
            Some(member) => member.begin_world().await?,
            None => batch_length = BatchLength::new(report.kind, world.padded_area),
        }
        let (buffers, kind) =
            (Buffers::new(device, &world, layout, slots as usize).await?, report.kind);
        let mut stepper = Self {
            kernels: Kernels::default(),
            budget: SlotBudget::new(report.limits.buffer_bytes, &world),
            regions: Vec::new(),
            activity: Activity::new(kind, &world, device.member().is_none()),
            bounds: Bounds::default(),
            batch_length,
            totals: DeviceTotals::new(),
            schedule: Schedule::default(),
            new_species: None,
            slices: 1,
            smallest_slice: if kind == AdapterKind::Software { 2 } else { 16 },
            painter: None,
            world,
            buffers,
        };
        stepper.list_free(0..RESERVED_SLOTS).await?;
        Ok(stepper)
    }

    /// Call it after replacing a buffer or a texture.
    fn unbind(&mut self) {
        (self.kernels, self.painter) = Default::default();
    }

    async fn bind(&mut self, shaders: &[Shader<'_>]) -> Result<()> {
        Ok(self.kernels.bind(&self.buffers, shaders).await?)
    }

    fn device(&self) -> &Device {
        &self.buffers.device
    }

    pub fn gpu(&self) -> &Gpu {
        self.device().gpu()
    }

    /// Workgroups over the world, for tiles with this many columns to a thread.
    fn world_workgroups(&self, columns: u32) -> [u32; 3] {
        tiles(self.world.width, self.world.height, THREADS * columns)
    }

    fn stencil_workgroups(&self) -> [u32; 3] {
        tiles(self.bounds.width, self.bounds.height, THREADS)
    }

    /// Adds a dispatch to the batch. If work is sliced, it instead submits the batch and then runs
    /// the dispatch a slice at a time, so that a window can use the device in between.
    async fn dispatch_sliced<'a>(
        &'a self,
        batch: &mut Batch<'a>,
        kernel: &'a BoundKernel,
        slot: u32,
        groups @ [across, down, _]: [u32; 3],
    ) -> Result<()> {
        // Workgroups differ in cost from kernel to kernel, so every dispatch is cut into the same
        // number of slices, down to the smallest size.
        let bands = down.div_ceil(self.slices).max(self.smallest_slice.div_ceil(across.max(1)));
        if self.slices == 1 || bands >= down || self.device().member().is_some() {
            batch.dispatch_slot(kernel, slot, groups);
            return Ok(());
        }
        std::mem::replace(batch, self.device().batch()).submit().await?;
        for first_tile_row in (0..down).step_by(bands as usize) {
            self.device()
                .set_uniforms(&self.buffers.world, &[World { first_tile_row, ..self.world }])
                .await?;
            let mut slice = self.device().batch();
            slice.dispatch_slot(kernel, slot, [across, bands.min(down - first_tile_row), 1]);
            slice.submit().await?;
            self.device().finished().await?;
        }
        Ok(self.device().set_uniforms(&self.buffers.world, &[self.world]).await?)
    }

    pub async fn set_map(&mut self, maps: &Maps, map: Map) -> Result<()> {
        if self.buffers.set_map(maps, map).await? {
            self.unbind();
        }
        self.activity.forget();
        self.device().member().inspect(|member| member.note_maps(maps.digest()));
        Ok(())
    }

    pub async fn set_stencil(&mut self, stencil: &Stencil) -> Result<()> {
        self.bounds = stencil.bounds;
        self.device().upload(&self.buffers.mask, 0, &stencil.mask).await?;
        Ok(self.device().set_uniforms(&self.buffers.bounds, &[stencil.bounds]).await?)
    }

    pub async fn set_regions(&mut self, stencils: &Arc<[Stencil]>) -> Result<()> {
        self.regions.clear();
        for Stencil { bounds, mask } in stencils.iter() {
            let kept = self.device().buffer("a region's mask", mask.len()).await?;
            self.device().upload(&kept, 0, mask).await?;
            self.regions.push((*bounds, kept));
        }
        Ok(())
    }

    pub async fn select_region(&mut self, nth: usize) -> Result<()> {
        self.set_stencil(&Stencil { bounds: self.regions[nth].0, mask: Vec::new() }).await?;
        let mut batch = self.device().batch();
        batch.copy(&self.regions[nth].1, &self.buffers.mask);
        Ok(batch.submit().await?)
    }

    pub async fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.run_command(Shader::EDIT, edit).await
    }

    pub async fn stir(&mut self, key: [u32; 4]) -> Result<()> {
        self.run_command(Shader::STIR, &Edit { key, ..Edit::default() }).await
    }

    async fn run_command(&mut self, shader: Shader<'_>, edit: &Edit) -> Result<()> {
        self.activity.forget();
        self.bind(&[shader]).await?;
        let kernel = self.kernels.get(&shader);
        self.device().upload(&self.buffers.edit, 0, &[*edit]).await?;
        let mut batch = self.device().batch();
        self.dispatch_sliced(&mut batch, kernel, 0, self.stencil_workgroups()).await?;
        Ok(batch.submit().await?)
    }

    pub async fn narrow_mask(&mut self, edit: &Edit) -> Result<Vec<u32>> {
        self.bind(&[Shader::NARROW_MASK]).await?;
        let words = self.bounds.width.div_ceil(32) * self.bounds.height;
        self.device().upload(&self.buffers.edit, 0, &[*edit]).await?;
        let mut batch = self.device().batch();
        self.dispatch_sliced(
            &mut batch,
            self.kernels.get(&Shader::NARROW_MASK),
            0,
            self.stencil_workgroups(),
        )
        .await?;
        let mask = batch.read(&self.buffers.mask, 0..words as usize);
        batch.submit().await?;
        Ok(mask.collect().await?)
    }

    /// The counts by slot end at the first slot that has never been used.
    pub async fn survey(&mut self, mode: SurveyMode) -> Result<(Tallies, CellCounts)> {
        use Shader as S;
        self.bind(&[S::SURVEY, S::LIST_NEW_SPECIES, S::FREE_EXTINCT, S::CLEAR_CELL_COUNTS]).await?;
        let mut batch = self.device().batch();
        self.dispatch_sliced(
            &mut batch,
            self.kernels.get(&Shader::SURVEY),
            0,
            self.stencil_workgroups(),
        )
        .await?;
        if mode != SurveyMode::Count {
            batch.dispatch(
                self.kernels.get(&Shader::LIST_NEW_SPECIES),
                slot_workgroups(self.slots()),
            );
        }
        if mode == SurveyMode::Collect {
            batch.dispatch(self.kernels.get(&Shader::FREE_EXTINCT), slot_workgroups(self.slots()));
        }
        let reading = self.request_reading(&mut batch, SLOT_COUNTERS);
        // Unless species may have been born since the last count, that saves a second wait.
        let early = self.budget.is_current().then(|| self.take_cell_counts(&mut batch));
        batch.submit().await?;
        let (tallies, mut counters) = self.take_reading(reading).await?;
        let mut split_off = |counter: u32| counters.split_off((counter - FREE_COUNTER) as usize);
        let [founders, markers] = [FOUNDER_COUNTERS, MARKER_COUNTERS]
            .map(|first| split_off(first).into_iter().map(u64::from).collect());
        let listed = split_off(NEW_SPECIES_COUNTER)[0];
        self.budget.take_last_count(&split_off(FREE_COUNTER))?;

        let cell_counts = match early {
            Some(cell_counts) => cell_counts,
            None => {
                let mut batch = self.device().batch();
                let cell_counts = self.take_cell_counts(&mut batch);
                batch.submit().await.map(|()| cell_counts)?
            }
        };
        if mode != SurveyMode::Count {
            let mut batch = self.buffers.device.batch();
            self.new_species = Some(batch.read(&self.buffers.new_species, 0..listed as usize));
            batch.submit().await?;
        }
        let cell_counts = CellCounts { markers, founders, slots: cell_counts.collect().await? };
        if mode == SurveyMode::Collect {
            self.list_free(cell_counts.slots.iter().copied()).await?;
        }
        Ok((tallies, cell_counts))
    }

    fn take_cell_counts<'a>(&'a self, batch: &mut Batch<'a>) -> Readback<u32> {
        let used = SLOT_COUNTERS as usize..(SLOT_COUNTERS + self.budget.unused) as usize;
        let cell_counts = batch.read(&self.buffers.counters, used);
        self.clear_cell_counts(batch);
        cell_counts
    }

    fn clear_cell_counts<'a>(&'a self, batch: &mut Batch<'a>) {
        let counters = (SLOT_COUNTERS - NEW_SPECIES_COUNTER) as usize + self.slots();
        batch.dispatch(self.kernels.get(&Shader::CLEAR_CELL_COUNTS), slot_workgroups(counters));
    }

    pub async fn take_new_species(&mut self) -> Result<Vec<NewSpecies>> {
        match self.new_species.take() {
            Some(listed) => Ok(listed.collect().await?),
            None => Ok(Vec::new()),
        }
    }

    pub async fn hash(&mut self) -> Result<()> {
        self.bind(&[Shader::HASH_SPECIES, Shader::HASH_POSITIONS, Shader::CLEAR_CELL_COUNTS])
            .await?;
        let mut batch = self.device().batch();
        batch.dispatch(self.kernels.get(&Shader::HASH_SPECIES), slot_workgroups(self.slots()));
        self.dispatch_sliced(
            &mut batch,
            self.kernels.get(&Shader::HASH_POSITIONS),
            0,
            self.world_workgroups(1),
        )
        .await?;
        self.clear_cell_counts(&mut batch);
        Ok(batch.submit().await?)
    }
}

fn tiles(width: u32, height: u32, tile_width: u32) -> [u32; 3] {
    [width.div_ceil(tile_width), height.div_ceil(TILE_ROWS), 1]
}
