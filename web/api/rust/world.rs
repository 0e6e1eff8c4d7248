//! The bindings of `Simulation`.

use std::io::Cursor;

use gigaplate_engine::{
    Backend, Cell, FileKind, Recording, Scenario, Simulation, Size, Snapshot, file_kind,
};
use js_sys::Uint8Array;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use crate::device::Device;
use crate::error::{ApiError, Result};
use crate::options::parse_json;
use crate::to_js;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioOptions {
    scenario: Option<String>,
    toml: Option<String>,
    width: Option<u32>,
    height: Option<u32>,
    /// A string, since JavaScript's numbers are exact only up to 2⁵³.
    seed: Option<String>,
    #[serde(default)]
    set: Map<String, Value>,
    /// The pictures' names. Their bytes are a separate argument.
    pictures: Vec<String>,
}

impl ScenarioOptions {
    fn build(self, pngs: &[Uint8Array]) -> Result<Scenario> {
        let mut builder = match (self.scenario, self.toml) {
            (name, Some(toml)) => Scenario::from_toml(name.as_deref().unwrap_or("toml"), &toml),
            (name, None) => Scenario::built_in(name.as_deref().unwrap_or("genesis"))?,
        };
        for (name, png) in self.pictures.iter().zip(pngs) {
            builder = builder.picture(name, png.to_vec());
        }
        for (key, value) in self.set {
            builder = builder.set(&key, &value.as_str().map_or(value.to_string(), str::to_owned));
        }
        if let Some(seed) = self.seed {
            let invalid =
                |_| ApiError::input(format!("seed is {seed}, and must be from 0 to 2^64 - 1"));
            builder = builder.seed(seed.parse().map_err(invalid)?);
        }
        Ok(match (self.width, self.height) {
            (Some(width), Some(height)) => builder.size(Size::new(width, height)?).build()?,
            (None, None) => builder.build()?,
            _ => return Err(ApiError::input("give both width and height, or neither")),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PictureRequest {
    view: Option<String>,
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    block: u32,
}

fn cell_to_json(cell: &Cell) -> Value {
    json!({
        "genome": cell.genome.to_string(),
        "energy": cell.energy,
        "age": cell.age,
        "heading": cell.heading,
        "memory": cell.memory,
        "diet": cell.diet,
        "armour": cell.armour,
        "optimum": cell.optimum,
        "key": cell.key,
        "tag": cell.tag,
        "marker": cell.marker,
        "lastAction": cell.last_action.map(|action| action.name()),
    })
}

#[wasm_bindgen]
pub struct World {
    simulation: Simulation,
    backend: Backend,
}

fn backend_of(device: Option<Device>) -> Backend {
    device.map_or(Backend::Cpu, |device| Backend::Gpu(device.gpu().clone()))
}

#[wasm_bindgen]
impl World {
    pub async fn create(
        options: String,
        pngs: Vec<Uint8Array>,
        device: Option<Device>,
    ) -> Result<World> {
        let (scenario, backend) =
            (parse_json::<ScenarioOptions>(&options)?.build(&pngs)?, backend_of(device));
        Ok(Self { simulation: Simulation::new(&scenario, &backend).await?, backend })
    }

    /// A recording opens at its start, and `step` replays it.
    pub async fn load(bytes: Vec<u8>, device: Option<Device>) -> Result<World> {
        let (name, file, backend) = ("the file", Cursor::new(&bytes[..]), backend_of(device));
        let simulation = match file_kind(&bytes) {
            Some(FileKind::Recording) => {
                Simulation::replay(&Recording::read(name, file)?, &backend).await?
            }
            _ => Simulation::load(Snapshot::open(name, file)?, &backend).await?,
        };
        Ok(Self { simulation, backend })
    }

    pub fn state(&self) -> JsValue {
        let (world, scenario) = (&self.simulation, self.simulation.scenario());
        to_js(&json!({
            "backend": self.backend.kind(),
            "width": scenario.size().width(),
            "height": scenario.size().height(),
            "tick": world.tick(),
            "stopped": world.stopped().map(ToString::to_string),
        }))
    }

    /// It resolves when the ticks have run, so that the caller can pace them.
    pub async fn step(&mut self, ticks: u32) -> Result<()> {
        self.simulation.step(ticks.into()).await?;
        if let Backend::Gpu(gpu) = &self.backend {
            gpu.finished().await?;
        }
        Ok(())
    }

    pub async fn command(&mut self, toml: String) -> Result<()> {
        Ok(self.simulation.command(&toml).await?)
    }

    pub fn cautions(&self) -> Vec<String> {
        self.simulation.cautions()
    }

    pub async fn hash(&mut self) -> Result<String> {
        Ok(self.simulation.hash().await?.to_string())
    }

    pub async fn save(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.simulation.save(&mut bytes).await?;
        Ok(bytes)
    }

    pub async fn recording(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.simulation.recording().await?.write(&mut bytes)?;
        Ok(bytes)
    }

    pub async fn statistics(&mut self) -> Result<JsValue> {
        let statistics = self.simulation.statistics().await?;
        let figures = statistics.figures(&statistics.totals).into_iter();
        let field = |(name, figure): (_, gigaplate_engine::Figure)| match figure.number() {
            Some(number) => (name, json!(number)),
            None => (name, json!(Some(figure.to_string()).filter(|text| !text.is_empty()))),
        };
        Ok(to_js(&Value::Object(figures.map(field).collect())))
    }

    pub async fn inspect(&mut self, at: String) -> Result<JsValue> {
        #[derive(Deserialize)]
        struct Position {
            x: u32,
            y: u32,
        }
        let Position { x, y } = parse_json(&at)?;
        let found = self.simulation.inspect([x, y]).await?;
        let ancestry = found.ancestry.iter().map(|each| {
            json!({
                "id": each.id.to_string(),
                "clade": each.clade,
                "extinct": each.extinct,
                "genome": each.genome.to_string(),
            })
        });
        Ok(to_js(&json!({
            "wall": found.site.wall,
            "nutrient": found.site.nutrient,
            "detritus": found.site.detritus,
            "toxin": found.site.toxin,
            "light": found.light,
            "temperature": found.temperature,
            "antibiotic": found.antibiotic,
            "cell": found.site.cell.as_ref().map(cell_to_json),
            "rule": found.rule,
            "ancestry": ancestry.collect::<Vec<_>>(),
        })))
    }

    /// Returns the width, the height and the pixels.
    pub async fn picture(&mut self, request: String) -> Result<Vec<JsValue>> {
        let PictureRequest { view, x, y, width, height, block } = parse_json(&request)?;
        let view = view.map_or(Ok(self.simulation.scenario().view()), |name| name.parse())?;
        let (columns, rows) = (x..x.saturating_add(width), y..y.saturating_add(height));
        let picture = self.simulation.picture_of(view, columns, rows, block).await?;
        let rgba = js_sys::Uint8ClampedArray::from(&picture.rgba[..]);
        Ok(vec![picture.size.width().into(), picture.size.height().into(), rgba.into()])
    }
}
