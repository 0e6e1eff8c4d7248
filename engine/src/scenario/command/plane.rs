//! The command that sets a whole plane: checking an array's values, and turning them into levels.

use super::parse::{self, CELL_KEYS};
use super::{Command, Inoculation, Request};
use crate::common::error::{Error, Result};
use crate::model::compressed::CompressedWords;
use crate::model::plane_update::PlaneUpdate;
use crate::model::quantities::{ALIVE, QUANTITIES};
use crate::model::quantity::{Owner, Quantity, Source, Unit};
use crate::model::region::Region;
use crate::scenario::Scenario;
use crate::scenario::array::{Array, shape_text};
use crate::scenario::files::Loader;
use crate::scenario::input::{InputValue, choose, fold_case};
use crate::scenario::location::{Located, Location};
use crate::scenario::organism_list::OrganismList;

/// The cells that `alive` sows under the standard biology, in a world that has no organism.
const DEFAULT_ORGANISM: &str = "alga";

/// Resolves to a [`PlaneUpdate`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct PlaneRequest {
    region: Option<String>,
    quantity: Located<String>,
    array: Located<Array>,
    seasons: Option<[bool; 2]>,
    /// Only `alive` has one.
    pub inoculation: Option<Inoculation>,
}

impl Command {
    /// Sets a plane, such as `nutrient` or `REGION.nutrient`, from the array that an
    /// [export](crate::Export) of it would give. A NaN leaves its position as it is.
    ///
    /// ```
    /// # use gigaplate_engine::{Array, Backend, Command, Scenario, Simulation};
    /// # pollster::block_on(async {
    /// # let scenario = Scenario::from_toml("empty", "").size("2x1".parse()?).build()?;
    /// # let mut world = Simulation::new(&scenario, &Backend::Cpu).await?;
    /// let array = Array::new([1, 2], &[300.0, f64::NAN])?;
    /// world.execute(&Command::set_plane("nutrient", array)).await?;
    /// # assert_eq!(world.statistics().await?.totals.energy_added, 300);
    /// # Ok::<(), gigaplate_engine::Error>(()) }).unwrap();
    /// ```
    pub fn set_plane(quantity: &str, array: Array) -> Self {
        let name = Location::argument("quantity").holding(quantity);
        let array = Location::argument("array").holding(array);
        Self::new(Request::SetPlane(PlaneRequest::new(name, array)))
    }
}

impl PlaneRequest {
    fn new(Located { value: name, location }: Located<&str>, array: Located<Array>) -> Self {
        let name = fold_case(name);
        let (region, quantity) = match name.rsplit_once('.') {
            Some((region, quantity)) => (Some(region.to_owned()), quantity),
            None => (None, &name[..]),
        };
        let inoculation = (quantity == ALIVE.key).then(Inoculation::unnamed);
        let quantity = location.holding(quantity.to_owned());
        Self { region, quantity, array, seasons: None, inoculation }
    }

    pub fn read(table: &InputValue, loader: &Loader<'_>) -> Result<Self> {
        let name = table.require("quantity")?;
        let name = name.location().holding(name.text()?);
        let mut request = Self::new(name, loader.array(table.require("array")?)?);
        if request.inoculation.is_some() {
            request.inoculation = Some(parse::inoculation(table, loader)?);
        } else if let Some(input) = CELL_KEYS.iter().find_map(|key| table.get(key)) {
            return Err(input.error("this goes with quantity = \"alive\""));
        }
        let is_this_map = |known: &Quantity| {
            known.key == request.quantity.value && matches!(known.source, Source::Map(_))
        };
        match table.get("season") {
            Some(input) if !QUANTITIES.iter().any(is_this_map) => {
                Err(input.error("only a map has seasons"))
            }
            season => Ok(Self { seasons: season.map(parse::seasons).transpose()?, ..request }),
        }
    }

    pub fn resolve(
        &self,
        scenario: &Scenario,
        organisms: &mut OrganismList,
    ) -> Result<PlaneUpdate> {
        let Located { value: name, location } = &self.quantity;
        let choices: Vec<_> = scenario.quantities().map(|known| (known.key, known)).collect();
        let quantity = choose(name, &choices, location)?;
        if quantity.owner == Owner::Species {
            return Err(location.error(format!(
                "\"{name}\" belongs to a cell's species, so it cannot be set cell by cell; define an organism for each strain, and sow it by setting \"alive\" with that \"organism\""
            )));
        }
        let region = match &self.region {
            Some(name) => scenario.region(name).map_err(|error| location.error(error))?.clone(),
            None => Region::everywhere(scenario.size),
        };
        let Located { value: array, location: array_location } = &self.array;
        let [columns, rows] = region.rectangle(scenario.size).map(|lines| lines.len() as u32);
        check_array(array, [rows, columns], &quantity)
            .map_err(|error| array_location.error(error))?;

        let level = |nth| quantity.stored_level(array.value(nth));
        let is_skipped = |nth| array.value(nth).is_nan().into();
        Ok(PlaneUpdate {
            quantity: name.parse().map_err(|cause: String| location.error(cause))?,
            region,
            levels: CompressedWords::from_fn(array.len(), quantity.max_stored_level(), level),
            skipped: (array.find(f64::is_nan))
                .map(|_| CompressedWords::from_fn(array.len(), 1, is_skipped)),
            seasons: self.seasons,
            inoculum: (self.inoculation.clone())
                .map(|sown| {
                    with_default_organism(sown, scenario, organisms).resolve(scenario, organisms)
                })
                .transpose()?,
        })
    }
}

fn with_default_organism(
    mut inoculation: Inoculation,
    scenario: &Scenario,
    organisms: &OrganismList,
) -> Inoculation {
    let first = organisms.all.first().map(|organism| organism.name.as_str());
    let default = first.or(scenario.has_standard_biology().then_some(DEFAULT_ORGANISM));
    inoculation.name.value = inoculation.name.value.or(default.map(str::to_owned));
    inoculation
}

fn check_array(array: &Array, shape: [u32; 2], quantity: &Quantity) -> Result<()> {
    if array.shape() != shape {
        let [found, wanted] = [array.shape(), shape].map(|sides| shape_text(&sides));
        return Err(Error::input(format!(
            "the array's shape is {found}, and the plane's is {wanted}: rows, and then columns"
        )));
    }
    let (name, least, most) = (quantity.key, quantity.least, quantity.most);
    // A label cannot be rounded to its nearest.
    let is_label = matches!(quantity.unit, Unit::Flag | Unit::Named(_))
        || matches!(quantity.source, Source::Marker)
        || quantity.states().next().is_some();
    // As an `f32`, an end of the range may lie just outside it.
    let range = least.min((least as f32).into())..=most.max((most as f32).into());
    let is_allowed = |value: f64| {
        value.is_nan() || range.contains(&value) && (!is_label || value == f64::from(value as u32))
    };
    let kind = if is_label { "is a whole number" } else { "runs" };
    array.check(is_allowed, &format!("\"{name}\" {kind} from {least} to {most}"))
}
