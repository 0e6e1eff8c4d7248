//! The backend that keeps the world on a GPU and runs the WGSL twins there.

mod picture;
mod shaders;
mod store;
mod transfer;

use std::time::Duration;

use gigaplate_runtime::{AdapterKind, Batch, BoundKernel, Gpu, Readback, Result};
use web_time::Instant;

use self::picture::Easel;
use self::shaders::{Shader, THREADS, TILE_ROWS};
use self::store::{MAX_BATCH, Store};
use crate::layout::Newcomer;
use crate::rates::Rates;
use crate::rules::census::{Heads, Purpose};
use crate::rules::stencil::{Bounds, Stencil};
use crate::rules::tally::{
    FOUNDER_COUNTERS, MARKER_COUNTERS, NEWCOMER_COUNTER, SLOT_COUNTERS, TALLIES, Tallies,
};
use crate::rules::{Pass, Tick, edit::Edit};
use crate::world::World;

pub(crate) struct GpuStepper {
    world: World,
    store: Store,
    /// In the order of [`Pass::TICK`].
    passes: [BoundKernel; 4],
    edit: BoundKernel,
    survey: BoundKernel,
    list_newcomers: BoundKernel,
    free_extinct: BoundKernel,
    clear_heads: BoundKernel,
    hash_positions: BoundKernel,
    hash_slots: BoundKernel,
    stir: BoundKernel,
    /// Of the stencil.
    bounds: Bounds,
    batch_ticks: usize,
    /// Into how many parts each pass over the world is cut.
    pub slices: u32,
    /// In workgroups.
    smallest_slice: u32,
    easel: Option<Easel>,
    /// The device's totals when they were last read.
    tallied: Tallies,
    newcomers: Option<Readback<Newcomer>>,
}

impl GpuStepper {
    pub async fn new(gpu: &Gpu, world: World) -> Result<Self> {
        let store = Store::new(gpu, &world).await?;
        // A submission that runs for seconds can lose the device.
        let (positions_a_batch, smallest_slice): (u32, _) = match gpu.report().kind {
            AdapterKind::Discrete => (1 << 29, 16),
            AdapterKind::Software => (1 << 22, 2),
            _ => (1 << 26, 16),
        };
        Ok(Self {
            passes: [
                store.bind(&Shader::INTENT).await?,
                store.bind(&Shader::RESOLVE).await?,
                store.bind(&Shader::APPLY).await?,
                store.bind(&Shader::SPECIATE).await?,
            ],
            edit: store.bind(&Shader::EDIT).await?,
            survey: store.bind(&Shader::SURVEY).await?,
            list_newcomers: store.bind(&Shader::LIST_NEWCOMERS).await?,
            free_extinct: store.bind(&Shader::FREE_EXTINCT).await?,
            clear_heads: store.bind(&Shader::CLEAR_HEADS).await?,
            hash_positions: store.bind(&Shader::HASH_POSITIONS).await?,
            hash_slots: store.bind(&Shader::HASH_SLOTS).await?,
            stir: store.bind(&Shader::STIR).await?,
            bounds: Bounds::default(),
            batch_ticks: ((positions_a_batch / world.padded_area) as usize).clamp(1, MAX_BATCH),
            tallied: Tallies::default(),
            newcomers: None,
            slices: 1,
            smallest_slice,
            easel: None,
            world,
            store,
        })
    }

    fn gpu(&self) -> &Gpu {
        &self.store.gpu
    }

    /// Workgroups over the world, for tiles with this many columns to a thread.
    fn over_world(&self, columns: u32) -> [u32; 3] {
        tiles(self.world.width, self.world.height, THREADS * columns)
    }

    fn over_stencil(&self) -> [u32; 3] {
        tiles(self.bounds.width, self.bounds.height, THREADS)
    }

    fn over_slots(&self) -> [u32; 3] {
        [self.world.slots.div_ceil(THREADS), 1, 1]
    }

    fn over_pass(&self, pass: Pass) -> [u32; 3] {
        match pass {
            Pass::Intent => self.over_world(2),
            Pass::Resolve => self.over_world(4),
            Pass::Apply => self.over_world(1),
            Pass::Speciate => self.over_slots(),
        }
    }

    fn record<'a>(&'a self, batch: &mut Batch<'a>, slot: u32, passes: &[Pass]) {
        for &pass in passes {
            batch.dispatch_slot(&self.passes[pass as usize], slot, self.over_pass(pass));
        }
    }

    /// Records a dispatch. When work is sliced, it runs the batch so far and then the dispatch, a
    /// slice at a time, and others get the device in between.
    async fn sweep<'a>(
        &'a self,
        batch: &mut Batch<'a>,
        kernel: &'a BoundKernel,
        slot: u32,
        groups @ [across, down, _]: [u32; 3],
    ) -> Result<()> {
        // The cost of a workgroup differs by kernel, so all are cut alike, down to small ones.
        let bands = down.div_ceil(self.slices).max(self.smallest_slice.div_ceil(across.max(1)));
        if self.slices == 1 || bands >= down {
            batch.dispatch_slot(kernel, slot, groups);
            return Ok(());
        }
        std::mem::replace(batch, self.gpu().batch()).submit().await?;
        for first_band in (0..down).step_by(bands as usize) {
            self.gpu()
                .set_uniforms(&self.store.world, &[World { first_band, ..self.world }])
                .await?;
            let mut slice = self.gpu().batch();
            slice.dispatch_slot(kernel, slot, [across, bands.min(down - first_band), 1]);
            slice.submit().await?;
            self.gpu().finished().await?;
        }
        self.gpu().set_uniforms(&self.store.world, &[self.world]).await
    }

    pub async fn set_rates(&mut self, rates: &Rates) -> Result<()> {
        self.gpu().set_uniforms(&self.store.rates, &[*rates]).await
    }

    pub async fn set_climate(&mut self, texels: &[[u32; 2]]) -> Result<()> {
        self.gpu().set_texture(&self.store.climate, texels).await
    }

    pub async fn set_stencil(&mut self, stencil: &Stencil) -> Result<()> {
        self.bounds = stencil.bounds;
        self.gpu().upload(&self.store.mask, 0, &stencil.mask).await?;
        self.gpu().set_uniforms(&self.store.bounds, &[stencil.bounds]).await
    }

    pub async fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.command(&self.edit, edit).await
    }

    pub async fn stir(&mut self, key: [u32; 4]) -> Result<()> {
        self.command(&self.stir, &Edit { key, ..Edit::default() }).await
    }

    async fn command(&self, kernel: &BoundKernel, edit: &Edit) -> Result<()> {
        self.gpu().upload(&self.store.edit, 0, &[*edit]).await?;
        let mut batch = self.gpu().batch();
        self.sweep(&mut batch, kernel, 0, self.over_stencil()).await?;
        batch.submit().await
    }

    pub async fn run(&mut self, ticks: &[Tick]) -> Result<()> {
        // A short first batch is soon recorded, and sets an idle device to work.
        let (first, rest) = ticks.split_at(self.batch_ticks.div_ceil(4).min(ticks.len()));
        for ticks in [first].into_iter().chain(rest.chunks(self.batch_ticks)) {
            self.gpu().set_uniforms(&self.store.tick, ticks).await?;
            let mut batch = self.gpu().batch();
            for slot in 0..ticks.len() as u32 {
                for (pass, kernel) in Pass::TICK.into_iter().zip(&self.passes) {
                    self.sweep(&mut batch, kernel, slot, self.over_pass(pass)).await?;
                }
            }
            batch.submit().await?;
        }
        Ok(())
    }

    /// Without timestamps the host's clock stands in, and each time includes a round trip.
    pub async fn run_passes(&mut self, tick: &Tick, passes: &[Pass]) -> Result<Vec<Duration>> {
        self.gpu().set_uniforms(&self.store.tick, &[*tick]).await?;
        if self.gpu().report().timestamps {
            let mut batch = self.gpu().batch();
            self.record(&mut batch, 0, passes);
            let times = batch.submit_timed().await?.collect().await?;
            return Ok(times.iter().map(|time| time.duration).collect());
        }
        self.gpu().finished().await?;
        let mut times = Vec::new();
        for &pass in passes {
            let start = Instant::now();
            let mut batch = self.gpu().batch();
            self.record(&mut batch, 0, &[pass]);
            batch.submit().await?;
            self.gpu().finished().await?;
            times.push(start.elapsed());
        }
        Ok(times)
    }

    pub async fn survey(&mut self, purpose: Purpose) -> Result<(Tallies, Heads)> {
        let counters = &self.store.counters;
        let mut batch = self.gpu().batch();
        self.sweep(&mut batch, &self.survey, 0, self.over_stencil()).await?;
        if purpose != Purpose::Count {
            batch.dispatch(&self.list_newcomers, self.over_slots());
        }
        if purpose == Purpose::Census {
            batch.dispatch(&self.free_extinct, self.over_slots());
        }
        let [labels, slots] = [0..SLOT_COUNTERS as usize, SLOT_COUNTERS as usize..counters.len()]
            .map(|range| batch.read(counters, range));
        let heads = counters.len() as u32 - NEWCOMER_COUNTER;
        batch.dispatch(&self.clear_heads, [heads.div_ceil(THREADS), 1, 1]);
        batch.submit().await?;
        let mut stripes = labels.collect().await?;
        let founders = stripes.split_off(FOUNDER_COUNTERS as usize);
        let markers = stripes.split_off(MARKER_COUNTERS as usize);
        let listed = stripes.split_off(NEWCOMER_COUNTER as usize)[0];
        if purpose != Purpose::Count {
            let mut batch = self.store.gpu.batch();
            self.newcomers = Some(batch.read(&self.store.newcomers, 0..listed as usize));
            batch.submit().await?;
        }
        Ok((self.since_last(&stripes), Heads { markers, founders, slots: slots.collect().await? }))
    }

    pub async fn take_newcomers(&mut self) -> Result<Vec<Newcomer>> {
        match self.newcomers.take() {
            Some(listed) => listed.collect().await,
            None => Ok(Vec::new()),
        }
    }

    pub async fn hash(&mut self) -> Result<()> {
        let mut batch = self.gpu().batch();
        self.sweep(&mut batch, &self.hash_positions, 0, self.over_world(1)).await?;
        batch.dispatch(&self.hash_slots, self.over_slots());
        batch.submit().await
    }

    pub async fn take_tallies(&mut self) -> Result<Tallies> {
        let mut batch = self.gpu().batch();
        let stripes = batch.read(&self.store.counters, 0..NEWCOMER_COUNTER as usize);
        batch.submit().await?;
        Ok(self.since_last(&stripes.collect().await?))
    }

    /// As if it had run for long, so that each tally is about to carry.
    #[cfg(test)]
    pub async fn fill_low_words(&mut self) -> Result<()> {
        let stripes = [u32::MAX - 3, 0].repeat(NEWCOMER_COUNTER as usize / 2);
        self.gpu().upload(&self.store.counters, 0, &stripes).await?;
        self.take_tallies().await.map(drop)
    }

    fn since_last(&mut self, stripes: &[u32]) -> Tallies {
        let total = (stripes.chunks(2 * TALLIES as usize))
            .map(|stripe| Tallies(bytemuck::pod_read_unaligned(bytemuck::cast_slice(stripe))))
            .fold(Tallies::default(), Tallies::plus);
        total.minus(std::mem::replace(&mut self.tallied, total))
    }
}

fn tiles(width: u32, height: u32, tile_width: u32) -> [u32; 3] {
    [width.div_ceil(tile_width), height.div_ceil(TILE_ROWS), 1]
}
