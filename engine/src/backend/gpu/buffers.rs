//! The world's buffers on the device, and kernels bound to them.

use bytemuck::Pod;
use gigaplate_runtime::{Buffer, Result};

use super::activity::{areas, list_words};
use super::device::{BoundKernel, Device, Resource, Texture, Uniforms};
use super::planes::{Location, PLANE_BUFFERS, home, planes_in_buffers};
use super::shaders::{PATCH_TEXELS_PER_ROW, Shader, Specialisation};
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{NewSpecies, Origin, Species};
use crate::model::maps::{Map, Maps};
use crate::model::rates::{Heredity, Rates};
use crate::model::rules::Tick;
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Bounds;
use crate::model::rules::tally::SLOT_COUNTERS;
use crate::model::world::World;
use crate::pictures::colour::FIRST_CLADE_COLOUR;
use crate::pictures::colouring::Colouring;
use crate::pictures::{self, Level, MAX_LAYERS, Node, Viewport};

/// The most ticks in one submission.
pub const MAX_BATCH: usize = 64;

pub struct Buffers {
    pub device: Device,
    pub layout: PlaneLayout,
    is_strip: bool,
    /// Each of these four also holds the planes that `planes.rs` puts behind it.
    pub occupancy: Buffer<u32>,
    pub vitals: Buffer<u32>,
    pub traits: Buffer<u32>,
    pub ground: Buffer<u32>,
    spares: Buffer<u32>,
    /// The plane that each spare is for.
    pub spared: Vec<Plane>,
    pub intents: Buffer<u32>,
    pub claims: Buffer<u32>,
    pub species: Buffer<Species>,
    pub origins: Buffer<Origin>,
    pub new_species: Buffer<NewSpecies>,
    pub free: Buffer<u32>,
    pub counters: Buffer<u32>,
    /// Slots and species on their way to or from the table, once there have been any.
    pub list: Option<Buffer<u32>>,
    pub mask: Buffer<u32>,
    pub activity: Buffer<u32>,
    pub pyramid: Buffer<Node>,
    pub clade_colours: Buffer<u32>,
    /// In the order of [`PAIRS`], and of [`Map::ALL`].
    blocks: [Texture; 2],
    patches: Vec<Patches>,
    pub world: Uniforms<World>,
    pub heredity: Uniforms<Heredity>,
    pub rates: Uniforms<Rates>,
    pub tick: Uniforms<Tick>,
    pub edit: Buffer<Edit>,
    pub bounds: Uniforms<Bounds>,
    pub colouring: Uniforms<Colouring>,
    /// `frame` and `level` have a slot for each level that a drawing builds and each layer that it
    /// paints.
    pub viewport: Uniforms<Viewport>,
    pub level: Uniforms<Level>,
}

/// The maps whose blocks share a texture.
const PAIRS: [[Map; 2]; 2] = [[Map::Light, Map::Antibiotic], [Map::Temperature, Map::Supply]];

struct Patches {
    texture: Texture,
    /// A power of two, or zero until the map has had a patch.
    texels: usize,
}

impl Patches {
    async fn new(device: &Device, map: Map, texels: usize) -> Result<Self> {
        let width = (texels as u32).clamp(1, PATCH_TEXELS_PER_ROW);
        let label =
            ["the light map", "the temperature map", "the supply map", "the antibiotic map"];
        let sides = [width, (texels as u32 / width).max(1)];
        Ok(Self { texture: device.texture(label[map as usize], sides).await?, texels })
    }
}

/// A longer buffer that starts with a copy of this one.
async fn lengthened<T: Pod>(device: &Device, buffer: &Buffer<T>, len: usize) -> Result<Buffer<T>> {
    let longer = device.buffer("the species table", len.max(buffer.len())).await?;
    let mut batch = device.batch();
    batch.copy(buffer, &longer);
    batch.submit().await?;
    Ok(longer)
}

impl Buffers {
    pub async fn new(
        device: &Device,
        world: &World,
        layout: PlaneLayout,
        slots: usize,
    ) -> Result<Self> {
        let area = world.padded_area as usize;
        let steps = pictures::stored_levels(world).count() + MAX_LAYERS;
        let mask_words = world.width.div_ceil(32) as usize * world.height as usize;
        let (size, mut patches) = (world.map_size(), Vec::new());
        for map in Map::ALL {
            patches.push(Patches::new(device, map, 0).await?);
        }
        let blocks = async |label| device.texture(label, [size.width(), size.height()]).await;
        let [occupancy, vitals, traits, ground] =
            planes_in_buffers(layout).map(|planes| planes as usize * area);
        Ok(Self {
            device: device.clone(),
            layout,
            is_strip: world.is_strip(),
            occupancy: device.buffer("the occupancy plane", occupancy).await?,
            vitals: device.buffer("the energy plane", vitals).await?,
            traits: device.buffer("the traits plane", traits).await?,
            ground: device.buffer("the ground plane", ground).await?,
            spares: device.buffer("the spare planes", 0).await?,
            spared: Vec::new(),
            intents: device.buffer("the intents", area / 4).await?,
            claims: device.buffer("the claims and amounts", list_words(world).end).await?,
            species: device.buffer("the species table", slots).await?,
            origins: device.buffer("the species' origins", slots).await?,
            new_species: device
                .buffer(
                    "the list of new species",
                    slots * NewSpecies::most_entries(world.extends_genomes()),
                )
                .await?,
            free: device.buffer("the list of free slots", slots).await?,
            counters: device.buffer("the counters", SLOT_COUNTERS as usize + slots).await?,
            list: None,
            mask: device.buffer("the brush mask", mask_words).await?,
            activity: device
                .buffer("the active areas", areas(world).iter().product::<u32>() as usize)
                .await?,
            pyramid: device.buffer("the pyramid", pictures::node_count(world)).await?,
            clade_colours: device
                .buffer("the clade colours", FIRST_CLADE_COLOUR as usize + slots)
                .await?,
            blocks: [
                blocks("the maps of light and antibiotic").await?,
                blocks("the maps of temperature and supply").await?,
            ],
            patches,
            world: device.constant("the dimensions", *world).await?,
            heredity: device.uniforms("the rates of mutation", 1).await?,
            rates: device.uniforms("the rates", MAX_BATCH).await?,
            tick: device.uniforms("the ticks", MAX_BATCH).await?,
            edit: device.buffer("the edit", 1).await?,
            bounds: device.uniforms("the bounds", 1).await?,
            colouring: device.uniforms("the colouring", 1).await?,
            viewport: device.uniforms("the viewports", steps).await?,
            level: device.uniforms("the levels", steps).await?,
        })
    }

    /// Lengthens the species table, or fails and changes nothing. Kernels must be bound again
    /// afterwards.
    pub async fn grow_table(&mut self, slots: usize) -> Result<()> {
        let (device, entries_per_slot) =
            (&self.device, self.new_species.len() / self.species.len());
        (
            self.species,
            self.origins,
            self.new_species,
            self.free,
            self.clade_colours,
            self.counters,
        ) = (
            lengthened(device, &self.species, slots).await?,
            lengthened(device, &self.origins, slots).await?,
            device.buffer("the list of new species", slots * entries_per_slot).await?,
            lengthened(device, &self.free, slots).await?,
            lengthened(device, &self.clade_colours, FIRST_CLADE_COLOUR as usize + slots).await?,
            lengthened(device, &self.counters, SLOT_COUNTERS as usize + slots).await?,
        );
        Ok(())
    }

    /// Kernels must be bound again afterwards.
    pub async fn grow_counters(&mut self, slots: usize) -> Result<()> {
        self.counters =
            lengthened(&self.device, &self.counters, SLOT_COUNTERS as usize + slots).await?;
        Ok(())
    }

    /// Replaces the spares with more. Kernels that use them must be bound again afterwards.
    pub async fn add_spares(&mut self, planes: Vec<Plane>, world: &World) -> Result<()> {
        let words = (self.spared.len() + planes.len()).saturating_mul(world.padded_area as usize);
        self.spares = self.device.buffer("the spare planes", words).await?;
        self.spared.extend(planes);
        Ok(())
    }

    /// Uploads a map, and returns whether kernels must be bound again.
    pub async fn set_map(&mut self, maps: &Maps, map: Map) -> Result<bool> {
        let (device, parts) = (&self.device, |map: Map| maps.0[map as usize].parts());
        let pair = usize::from(PAIRS[1].contains(&map));
        let [first, second] = PAIRS[pair].map(|map| parts(map).0);
        let blocks: Vec<_> =
            first.iter().zip(second).map(|(&first, &second)| [first, second]).collect();
        device.set_texture(&self.blocks[pair], &blocks).await?;

        let mut texels: Vec<[u32; 2]> = bytemuck::cast_slice(parts(map).1).to_vec();
        let patches = &mut self.patches[map as usize];
        let grows = texels.len() > patches.texels;
        if grows {
            *patches = Patches::new(device, map, texels.len().next_power_of_two()).await?;
        }
        if !texels.is_empty() {
            texels.resize(patches.texels, [0; 2]);
            device.set_texture(&patches.texture, &texels).await?;
        }
        Ok(grows)
    }

    pub async fn bind(&self, shader: &Shader<'_>) -> Result<BoundKernel> {
        // Kernels that paint no picture never touch `pixels`, but something must be bound there.
        self.bind_with_pixels(shader, &self.mask).await
    }

    pub async fn bind_with_pixels(
        &self,
        shader: &Shader<'_>,
        pixels: &Buffer<u32>,
    ) -> Result<BoundKernel> {
        let has_patches = Map::ALL.map(|map| self.patches[map as usize].texels > 0);
        let resources = shader.resources().map(|(name, _)| self.resource(name, pixels)).collect();
        let (layout, is_strip) = (self.layout, self.is_strip);
        self.device.bind(shader, Specialisation { layout, has_patches, is_strip }, resources).await
    }

    /// The buffer that holds a plane, and the index of the plane's first word in it.
    pub fn plane(&self, plane: Plane, world: &World) -> (&Buffer<u32>, usize) {
        let Location { buffer, nth } = home(plane);
        let buffers = [&self.occupancy, &self.vitals, &self.traits, &self.ground];
        let which = PLANE_BUFFERS.iter().take_while(|&&name| name != buffer).count();
        (buffers[which], nth as usize * world.padded_area as usize)
    }

    fn resource<'a>(&'a self, name: &str, pixels: &'a Buffer<u32>) -> Resource<'a> {
        let device = &self.device;
        match name {
            "occupancy" => device.resource(&self.occupancy),
            "vitals" => device.resource(&self.vitals),
            "traits" => device.resource(&self.traits),
            "ground" => device.resource(&self.ground),
            "spares" => device.resource(&self.spares),
            "intents" => device.resource(&self.intents),
            "claims" => device.resource(&self.claims),
            "species" => device.resource(&self.species),
            "origins" => device.resource(&self.origins),
            "new_species" => device.resource(&self.new_species),
            "free" => device.resource(&self.free),
            "counters" => device.resource(&self.counters),
            "list" => device.resource(self.list.as_ref().unwrap_or(pixels)),
            "mask" => device.resource(&self.mask),
            "pyramid" => device.resource(&self.pyramid),
            "clade_colours" => device.resource(&self.clade_colours),
            "colouring" => self.colouring.resource(),
            "light_and_dose" => self.blocks[0].resource(),
            "temperature_and_supply" => self.blocks[1].resource(),
            "light_patches" => self.patches[Map::Light as usize].texture.resource(),
            "temperature_patches" => self.patches[Map::Temperature as usize].texture.resource(),
            "supply_patches" => self.patches[Map::Supply as usize].texture.resource(),
            "dose_patches" => self.patches[Map::Antibiotic as usize].texture.resource(),
            "world" => self.world.resource(),
            "activity" => device.resource(&self.activity),
            "heredity" => self.heredity.resource(),
            "rates" => self.rates.resource(),
            "tick" => self.tick.resource(),
            "edit" => device.resource(&self.edit),
            "bounds" => self.bounds.resource(),
            "viewport" => self.viewport.resource(),
            "level" => self.level.resource(),
            "pixels" => device.resource(pixels),
            _ => unreachable!("a built-in shader declares the unknown resource {name}"),
        }
    }
}
