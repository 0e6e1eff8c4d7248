//! The ends of a colour scale, as they are given or fitted to a world. They are kept as levels.

use super::map::Map;
use super::marks::{number, round_down};
use crate::experiment::error::{Error, Result};
use crate::model::declared::declarations::Domain;
use crate::model::layout::BASE_MIC;
use crate::model::quantity::{Quantity, Unit};
use crate::pictures::View;
use crate::pictures::colouring::{BY_CELL_FIELD, BY_GROUND_FIELD, BY_MAP, BY_RESISTANCE};
use crate::scenario::Scenario;
use crate::simulation::{Export, Simulation};

/// One value in this many, at each end, may lie outside a fitted range.
const OUTLIERS: usize = 1000;
/// About how many positions a fit looks at, at most.
const MAX_SAMPLES: usize = 1 << 21;
/// A narrower range would make one level look like a large difference.
const LEAST_SPAN: f64 = 4.0;

/// A quantity that a view shows on a colour scale.
#[derive(Debug, Clone, Copy)]
pub struct ScaledQuantity {
    pub quantity: Quantity,
    /// The levels at the ends of a declared quantity's `scale`.
    pub declared_ends: Option<[f64; 2]>,
}

impl ScaledQuantity {
    /// None for a view of kinds, of density, or of colours that the scenario works out itself.
    pub fn of(scenario: &Scenario, view: View) -> Option<Self> {
        let declarations = &scenario.declarations;
        let quantity = scenario.quantities().find(|quantity| quantity.key == view.name())?;
        let scaled = Self { quantity, declared_ends: None };
        let View::Declared(name) = view else {
            let kind = view.colouring(&Default::default()).kind;
            return matches!(kind, BY_RESISTANCE | BY_CELL_FIELD | BY_GROUND_FIELD | BY_MAP)
                .then_some(scaled);
        };
        let Domain { states, scale, .. } = declarations.domains().find(|each| each.name == name)?;
        let is_hidden = declarations.views.iter().any(|view| view.name == name);
        let declared_ends = Some(scale.map(|end| scaled.level(end)));
        (states.is_empty() && !is_hidden).then_some(Self { declared_ends, ..scaled })
    }

    pub fn value(&self, level: f64) -> f64 {
        self.quantity.unit.value(level)
    }

    pub fn level(&self, value: f64) -> f64 {
        match self.quantity.unit {
            unit @ Unit::Dose => value.log2() * unit.levels() + f64::from(BASE_MIC),
            unit => (value - unit.value(0.0)) * unit.levels(),
        }
    }

    pub fn max_level(&self) -> f64 {
        self.level(self.quantity.most).round()
    }

    /// Whether its scenario declares a `scale` that is not just the range of its values.
    pub fn has_chosen_ends(&self) -> bool {
        self.declared_ends.is_some_and(|ends| ends.map(f64::round) != [0.0, self.max_level()])
    }

    /// The levels that are nearest to two values.
    pub fn between(&self, values: [f64; 2]) -> Result<[u32; 2]> {
        let [low, high] = values.map(|value| self.level(value).round());
        let (name, unit) = (self.quantity.key, self.quantity.description.unit);
        // Level 0 of a dose is none at all, which a logarithmic scale cannot reach.
        let least = if matches!(self.quantity.unit, Unit::Dose) { 1.0 } else { 0.0 };
        let range = format!("the range {},{}", values[0], values[1]);
        if ![low, high].iter().all(|level| (least..=self.max_level()).contains(level)) {
            let [least, most] = [least, self.max_level()].map(|level| self.value(level));
            let [least, most] = [least, most].map(|end| number((end * 1e9).round() / 1e9));
            let allowed = format!("{least} to {most} {unit}");
            return Err(Error::input(format!(
                "{range} leaves that of {name}, which is {}",
                allowed.trim_end()
            )));
        }
        if low >= high {
            return Err(Error::input(format!("{range} must rise, by at least one step of {name}")));
        }
        Ok([low as u32, high as u32])
    }

    /// A range for what the map shows. An `earlier` one stays for as long as it holds that, and then
    /// widens with room to spare, so that a film's colours change their meaning only a few times.
    pub async fn fit(
        &self,
        world: &mut Simulation,
        map: &Map,
        earlier: Option<[u32; 2]>,
    ) -> Result<Option<[u32; 2]>> {
        let Some([low, high]) = self.extent(world, map).await? else { return Ok(earlier) };
        let Some([bottom, top]) = earlier.map(|ends| ends.map(f64::from)) else {
            return Ok(Some(self.round_outward([low, high])));
        };
        if bottom <= low && high <= top {
            return Ok(earlier);
        }
        let spare = (high.max(top) - low.min(bottom)) / 2.0;
        Ok(Some(self.round_outward([
            if low < bottom { low - spare } else { bottom },
            if high > top { high + spare } else { top },
        ])))
    }

    /// The lowest and the highest level on the map, without outliers.
    async fn extent(&self, world: &mut Simulation, map: &Map) -> Result<Option<[f64; 2]>> {
        let (columns, rows) = (&map.horizontal.positions, &map.vertical.positions);
        let is_dose = matches!(self.quantity.unit, Unit::Dose);
        let width = world.scenario().size().width() as usize;
        // An odd stride does not keep to one colour of a chequered world.
        let stride = (columns.len() * rows.len() / MAX_SAMPLES) | 1;
        let export = Export::new(world.scenario(), self.quantity.key)?;
        let (mut plane, mut values, mut y) = (world.export(&export).await?, Vec::new(), 0);
        while y < rows.end
            && let Some(band) =
                plane.next_band_as(|value| value.filter(|&value| value > 0.0 || !is_dose)).await?
        {
            for row in band.chunks(width) {
                if rows.contains(&y) {
                    let shown = &row[columns.start as usize..columns.end as usize];
                    let sampled = shown.iter().skip(y as usize % stride).step_by(stride);
                    values.extend(sampled.flatten());
                }
                y += 1;
            }
        }
        let Some(last) = values.len().checked_sub(1) else { return Ok(None) };
        let [low, high] = [last / OUTLIERS, last - last / OUTLIERS]
            .map(|rank| self.level(*values.select_nth_unstable_by(rank, f64::total_cmp).1).round());
        // The bottom of a scale of doses is left for none, well apart from the lowest dose.
        let below = if is_dose { 1.0 + (high - low) / 4.0 } else { 0.0 };
        Ok(Some([(low - below).max(0.0), high]))
    }

    fn round_outward(&self, [low, high]: [f64; 2]) -> [u32; 2] {
        let (unit, most) = (self.quantity.unit, self.max_level().max(1.0));
        let missing = (LEAST_SPAN - (high - low)).max(0.0) / 2.0;
        let (low, high) = (low - missing, high + missing);
        let (stride, origin) = match unit {
            Unit::Dose => (unit.levels(), self.level(1.0)),
            _ => (round_down((high - low) / unit.levels() / 5.0) * unit.levels(), self.level(0.0)),
        };
        let strides = |level: f64| (level - origin) / stride;
        let [low, high] = [(strides(low) + 1e-9).floor(), (strides(high) - 1e-9).ceil()]
            .map(|strides| origin + strides * stride);
        let low = (low + 1e-6).floor().clamp(0.0, most - 1.0);
        [low as u32, (high - 1e-6).ceil().clamp(low + 1.0, most) as u32]
    }
}
