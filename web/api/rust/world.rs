//! The bindings of `Simulation`.

use std::io::Cursor;

use gigaplate_engine::{
    Area, Backend, Cell, Command, DeclaredValue, Export, FileKind, Files, Recording, Scenario,
    Simulation, Size, Snapshot, View, file_kind,
};
use js_sys::{Float32Array, Float64Array, Uint8Array};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use crate::device::Device;
use crate::error::{ApiError, Result};
use crate::model::{legend_to_json, model_to_json};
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rectangle {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

fn area(region: &str) -> Result<Area> {
    let Rectangle { x, y, width, height } = parse_json(region)?;
    Ok(Area::rectangle(x..x.saturating_add(width), y..y.saturating_add(height))?)
}

/// A state is given by its name.
fn declared_to_json(values: &[DeclaredValue]) -> Value {
    let entry = |held: &DeclaredValue| {
        (held.name.as_str(), held.state.map_or(json!(held.value), |state| json!(state)))
    };
    values.iter().map(entry).collect()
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
        "variables": declared_to_json(&cell.variables),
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
        let values: Value = scenario.values().map(|(name, _)| (name, world.value(name))).collect();
        to_js(&json!({
            "backend": self.backend.kind(),
            "width": scenario.size().width(),
            "height": scenario.size().height(),
            "tick": world.tick(),
            "stopped": world.stopped().map(ToString::to_string),
            "values": values,
        }))
    }

    pub fn model(&self) -> JsValue {
        to_js(&model_to_json(self.simulation.scenario()))
    }

    /// It resolves when the ticks have run, so that the caller can pace them.
    pub async fn step(&mut self, ticks: u32) -> Result<()> {
        self.simulation.step(ticks.into()).await?;
        if let Backend::Gpu(gpu) = &self.backend {
            gpu.finished().await?;
        }
        Ok(())
    }

    /// It takes the names of the files that it may use, and then their bytes.
    pub async fn command(
        &mut self,
        toml: String,
        names: Vec<String>,
        contents: Vec<Uint8Array>,
    ) -> Result<()> {
        let add =
            |files: Files, (name, bytes): (&String, &Uint8Array)| files.with(name, bytes.to_vec());
        let files = names.iter().zip(&contents).fold(Files::default(), add);
        Ok(self.simulation.execute(&Command::parse_with(&toml, &files)?).await?)
    }

    pub async fn set(&mut self, key: String, value: f64) -> Result<()> {
        Ok(self.simulation.execute(&Command::set(&key, value)?).await?)
    }

    pub async fn assign(&mut self, name: String, value: String, region: String) -> Result<()> {
        Ok(self.simulation.execute(&Command::assign(&name, value, area(&region)?)).await?)
    }

    pub async fn run(&mut self, statements: String, region: String) -> Result<()> {
        Ok(self.simulation.execute(&Command::run(&statements, area(&region)?)).await?)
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
            "fields": declared_to_json(&found.site.fields),
            "light": found.light,
            "temperature": found.temperature,
            "antibiotic": found.antibiotic,
            "cell": found.site.cell.as_ref().map(cell_to_json),
            "rule": found.rule,
            "ancestry": ancestry.collect::<Vec<_>>(),
        })))
    }

    /// Returns the width, the height and the values.
    pub async fn plane(&mut self, name: String) -> Result<Vec<JsValue>> {
        let export = Export::new(self.simulation.scenario(), &name)?;
        let mut rows = self.simulation.export(&export).await?;
        let [height, width] = rows.shape();
        let values = match rows.quantity().fits_f32() {
            true => Float32Array::new_with_length(width * height).into(),
            false => Float64Array::new_with_length(width * height).into(),
        };
        // `set` is the same method for both types of array, and converts what it is given.
        let (target, mut filled) = (JsValue::unchecked_ref::<Float64Array>(&values), 0);
        while let Some(band) = rows.next_band_as(|value| value.unwrap_or(f64::NAN)).await? {
            target.set(&Float64Array::from(&band[..]), filled);
            filled += band.len() as u32;
        }
        Ok(vec![width.into(), height.into(), values])
    }

    fn view_named(&self, name: Option<String>) -> Result<View> {
        let scenario = self.simulation.scenario();
        Ok(name.map_or(Ok(scenario.view()), |name| scenario.view_named(&name))?)
    }

    pub fn legend(&self, view: Option<String>) -> Result<JsValue> {
        Ok(to_js(&legend_to_json(&self.simulation.legend(self.view_named(view)?))))
    }

    /// Returns the width, the height and the pixels.
    pub async fn picture(&mut self, request: String) -> Result<Vec<JsValue>> {
        let PictureRequest { view, x, y, width, height, block } = parse_json(&request)?;
        let view = self.view_named(view)?;
        let (columns, rows) = (x..x.saturating_add(width), y..y.saturating_add(height));
        let picture = self.simulation.picture_of(view, columns, rows, block).await?;
        let rgba = js_sys::Uint8ClampedArray::from(&picture.rgba[..]);
        Ok(vec![picture.size.width().into(), picture.size.height().into(), rgba.into()])
    }
}
