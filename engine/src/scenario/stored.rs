//! A resolved scenario as snapshots and recordings hold it. `validate` checks one that is read back.

use std::io::Cursor;
use std::sync::Arc;

use base64::prelude::*;
use image::ImageFormat;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::stops::StopCondition;
use super::{Pruning, Scenario, files};
use crate::common::optional_keys::{read_with_optional_keys, write_with_optional_keys};
use crate::common::size::Size;
use crate::model::command::{Event, PackedOrganism};
use crate::model::declared::declarations::Declarations;
use crate::model::parameters::Parameters;
use crate::model::pattern::Image;
use crate::model::region::Region;
use crate::model::world::InitialSlots;
use crate::pictures::View;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scenario", deny_unknown_fields)]
struct StoredScenario {
    name: String,
    description: String,
    size: Size,
    walled: bool,
    seed: u64,
    terrain_seed: u64,
    census_interval: u64,
    species_slots: InitialSlots,
    view: View,
    lineage: Pruning,
    parameters: Parameters,
    #[serde(default, skip_serializing_if = "Declarations::is_empty")]
    declarations: Arc<Declarations>,
    organisms: Vec<PackedOrganism>,
    events: Vec<Event>,
    markers: Vec<u32>,
    regions: Vec<(String, Region)>,
    stops: Vec<StopCondition>,
    #[serde(serialize_with = "write_images", deserialize_with = "read_images")]
    images: Vec<Arc<Image>>,
}

impl Serialize for Scenario {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let species_slots = InitialSlots::Count(self.species_slots.for_size(self.size));
        let stored = Self { species_slots, ..self.clone() };
        write_with_optional_keys!(StoredScenario::serialize, &stored, serializer)
    }
}

#[cfg(feature = "wire")]
impl<'de> Deserialize<'de> for Scenario {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_unchecked(deserializer)
    }
}

pub fn read_unchecked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scenario, D::Error> {
    read_with_optional_keys!(StoredScenario::deserialize, deserializer)
}

/// Each is a PNG file in Base64.
fn write_images<S: Serializer>(images: &[Arc<Image>], serializer: S) -> Result<S::Ok, S::Error> {
    let encode = |image: &Arc<Image>| {
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(ser::Error::custom)?;
        Ok(BASE64_STANDARD.encode(png.into_inner()))
    };
    images.iter().map(encode).collect::<Result<Vec<_>, S::Error>>()?.serialize(serializer)
}

fn read_images<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Image>>, D::Error> {
    let mut images = Vec::new();
    for text in Vec::<String>::deserialize(deserializer)? {
        let png = BASE64_STANDARD.decode(text).map_err(de::Error::custom)?;
        let image = files::decode_grey(|| Ok(Box::new(Cursor::new(&png))), &images);
        images.push(Arc::new(image.map_err(de::Error::custom)?));
    }
    Ok(images)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::Totals;

    /// Like what a page and its worker exchange.
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Message {
        #[serde(deserialize_with = "read_unchecked")]
        scenario: Scenario,
        organisms: Vec<PackedOrganism>,
        events: Vec<Event>,
        totals: Totals,
    }

    #[test]
    fn keys_that_files_leave_out_do_not_upset_a_binary_format() {
        let plain = "[world]\nspecies_slots = 300\n[[founders]]\norganism = 'alga'\n";
        let declared = format!("{plain}variables = {{ flag = 1 }}\n[variables.flag]\nmax = 1");
        for (text, count) in [(plain, 0), (&declared, 5)] {
            let scenario = Scenario::from_toml("test", text).build().unwrap();
            let mut totals = Totals { deaths_rule: count, ..Totals::default() };
            totals.firings.add(&[0, count]);
            let (organisms, events) = (scenario.organisms.clone(), scenario.events.clone());
            let sent = Message { scenario, organisms, events, totals };
            let config = bincode::config::legacy();
            let bytes = bincode::serde::encode_to_vec(&sent, config).unwrap();
            assert_eq!(sent, bincode::serde::decode_from_slice(&bytes, config).unwrap().0);
        }
    }
}
