//! The world's buffers on the device, and kernels bound to them.

use gigaplate_runtime::{
    BoundKernel, Buffer, Gpu, KernelDescriptor, Resource, Result, Texture, Uniforms,
};

use super::shaders::Shader;
use crate::layout::{Newcomer, Origin, Species};
use crate::lod::colour::FIRST_TINT;
use crate::lod::{self, Frame, Level, MOST_LAYERS, Node, lens::Lens};
use crate::rates::Rates;
use crate::rules::stencil::Bounds;
use crate::rules::tally::SLOT_COUNTERS;
use crate::rules::{Tick, edit::Edit};
use crate::world::World;

/// The most ticks in one submission.
pub const MAX_BATCH: usize = 64;

pub struct Store {
    pub gpu: Gpu,
    pub occupancy: Buffer<u32>,
    pub vitals: Buffer<u32>,
    pub traits: Buffer<u32>,
    pub ground: Buffer<u32>,
    pub intents: Buffer<u32>,
    pub claims: Buffer<u32>,
    pub species: Buffer<Species>,
    pub origins: Buffer<Origin>,
    pub newcomers: Buffer<Newcomer>,
    pub counters: Buffer<u32>,
    pub mask: Buffer<u32>,
    pub pyramid: Buffer<Node>,
    pub tints: Buffer<u32>,
    pub climate: Texture,
    pub world: Uniforms<World>,
    pub rates: Uniforms<Rates>,
    pub tick: Uniforms<Tick>,
    pub edit: Buffer<Edit>,
    pub bounds: Uniforms<Bounds>,
    pub lens: Uniforms<Lens>,
    /// These two have a slot for each level that a drawing builds, and each layer that it paints.
    pub frame: Uniforms<Frame>,
    pub level: Uniforms<Level>,
}

impl Store {
    pub async fn new(gpu: &Gpu, world: &World) -> Result<Self> {
        let (area, slots) = (world.padded_area as usize, world.slots as usize);
        let steps = lod::stored_levels(world.size()).count() + MOST_LAYERS;
        let mask_words = world.width.div_ceil(32) as usize * world.height as usize;
        let maps = world.map_size();
        let store = Self {
            gpu: gpu.clone(),
            occupancy: gpu.buffer("the occupancy plane", area).await?,
            vitals: gpu.buffer("the energy plane", area).await?,
            traits: gpu.buffer("the traits plane", area).await?,
            ground: gpu.buffer("the ground plane", area).await?,
            intents: gpu.buffer("the intents", area / 4).await?,
            claims: gpu.buffer("the claims and amounts", 2 * area / 4).await?,
            species: gpu.buffer("the species table", slots).await?,
            origins: gpu.buffer("the species' origins", slots).await?,
            newcomers: gpu.buffer("the list of new species", slots).await?,
            counters: gpu.buffer("the counters", SLOT_COUNTERS as usize + slots).await?,
            mask: gpu.buffer("the brush mask", mask_words).await?,
            pyramid: gpu.buffer("the pyramid", lod::node_count(world.size())).await?,
            tints: gpu.buffer("the tints", FIRST_TINT as usize + slots).await?,
            climate: gpu.texture("the environment maps", maps.width(), maps.height()).await?,
            world: gpu.uniforms("the dimensions", 1).await?,
            rates: gpu.uniforms("the rates", 1).await?,
            tick: gpu.uniforms("the ticks", MAX_BATCH).await?,
            edit: gpu.buffer("the edit", 1).await?,
            bounds: gpu.uniforms("the bounds", 1).await?,
            lens: gpu.uniforms("the lens", 1).await?,
            frame: gpu.uniforms("the frames", steps).await?,
            level: gpu.uniforms("the levels", steps).await?,
        };
        gpu.set_uniforms(&store.world, &[*world]).await?;
        Ok(store)
    }

    pub async fn bind(&self, shader: &Shader) -> Result<BoundKernel> {
        // Kernels that paint no picture never touch `pixels`, but something must be bound there.
        self.bind_with_pixels(shader, &self.mask).await
    }

    pub async fn bind_with_pixels(
        &self,
        shader: &Shader,
        pixels: &Buffer<u32>,
    ) -> Result<BoundKernel> {
        let (source, resources) = shader.assemble();
        let (names, bindings): (Vec<_>, Vec<_>) = resources.into_iter().unzip();
        let descriptor =
            KernelDescriptor::new(shader.label, &source, &bindings).entry_point(shader.entry_point);
        // SAFETY: these are the engine's own shaders, over buffers that `new` sized for the same
        // `World`. Coordinates are compared with its sides or wrapped into them, rectangles are
        // clipped by the host, slots come only from the table's range (a snapshot's are checked),
        // no divisor can be zero, every loop has a fixed bound, and workgroup memory is set before
        // its first barrier.
        // The parity tests run the same shaders with the checks on.
        #[expect(unsafe_code)]
        let descriptor = unsafe { descriptor.unchecked() };
        let resources: Vec<_> = names.iter().map(|name| self.resource(name, pixels)).collect();
        self.gpu.bind(&self.gpu.kernel(&descriptor).await?, &resources).await
    }

    fn resource<'a>(&'a self, name: &str, pixels: &'a Buffer<u32>) -> Resource<'a> {
        match name {
            "occupancy" => self.occupancy.resource(),
            "vitals" => self.vitals.resource(),
            "traits" => self.traits.resource(),
            "ground" => self.ground.resource(),
            "intents" => self.intents.resource(),
            "claims" => self.claims.resource(),
            "species" => self.species.resource(),
            "origins" => self.origins.resource(),
            "newcomers" => self.newcomers.resource(),
            "counters" => self.counters.resource(),
            "mask" => self.mask.resource(),
            "pyramid" => self.pyramid.resource(),
            "tints" => self.tints.resource(),
            "lens" => self.lens.resource(),
            "climate" => self.climate.resource(),
            "world" => self.world.resource(),
            "rates" => self.rates.resource(),
            "tick" => self.tick.resource(),
            "edit" => self.edit.resource(),
            "bounds" => self.bounds.resource(),
            "frame" => self.frame.resource(),
            "level" => self.level.resource(),
            "pixels" => pixels.resource(),
            _ => unreachable!("a built-in shader declares the unknown resource {name}"),
        }
    }
}
