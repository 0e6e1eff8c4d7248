//! Links that repeat a world, or hold an organism. `docs/formats.md` describes them.
//!
//! It needs nothing but the engine, so that the fuzzer can take this file by itself.

use std::collections::BTreeMap;

use base64::prelude::*;
use gigaplate_engine::{Organism, Scenario, ScenarioBuilder, Size, View};

const VERSION: u32 = 1;
/// Of what follows the `#`. Every browser takes twice as many.
pub const MOST_CHARACTERS: usize = 32_000;
/// Of a stranger's text in a message.
const MOST_QUOTED: usize = 40;

/// How the maker of a link was looking at its world.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Outlook {
    pub view: View,
    /// The position in the middle, and points to a position.
    pub camera: Option<[f32; 3]>,
}

pub enum Shared {
    /// A recording, as yet unread.
    World(Vec<u8>, Outlook),
    Scenario(ScenarioBuilder, Option<Size>),
    Organism(Organism),
}

/// None if the recording is too long for a link.
#[cfg(any(test, target_arch = "wasm32"))]
pub fn of_world(recording: &[u8], Outlook { view, camera }: Outlook) -> Option<String> {
    let camera = camera.map_or(String::new(), |[x, y, zoom]| format!("&x={x}&y={y}&zoom={zoom}"));
    let (view, world) = (view.name(), BASE64_URL_SAFE_NO_PAD.encode(recording));
    Some(format!("v={VERSION}&view={view}{camera}&world={world}"))
        .filter(|fragment| fragment.len() <= MOST_CHARACTERS)
}

/// `file` holds just one.
#[cfg(any(test, target_arch = "wasm32"))]
pub fn of_organism(file: &str) -> String {
    format!("v={VERSION}&organism={}", BASE64_URL_SAFE_NO_PAD.encode(file))
}

/// `link` is a whole address, or its end from the `#` on.
pub fn read(link: &str) -> Result<Shared, String> {
    let (_, fragment) = link.trim().split_once('#').ok_or("it has no #, and so holds no world")?;
    if fragment.len() > MOST_CHARACTERS {
        return Err(format!(
            "it has {} characters, and may have {MOST_CHARACTERS}",
            fragment.len()
        ));
    }
    let mut fields = Fields::of(fragment)?;
    if let Some(version) = fields.parse::<u32>("v")?.filter(|found| !(1..=VERSION).contains(found))
    {
        return Err(format!("it has version {version}, and this Gigaplate reads up to {VERSION}"));
    }
    let shared = if let Some(recording) = fields.bytes("world")? {
        Shared::World(recording, fields.outlook()?)
    } else if let Some(text) = fields.bytes("organism")? {
        Shared::Organism(organism(text)?)
    } else if let Some(name) = fields.parse::<String>("scenario")? {
        fields.fresh(&name)?
    } else {
        return Err("it names no world, organism or scenario".into());
    };
    match fields.0.keys().next() {
        Some(key) => Err(format!("\"{key:.MOST_QUOTED$}\" has no meaning in it")),
        None => Ok(shared),
    }
}

fn organism(text: Vec<u8>) -> Result<Organism, String> {
    let text = String::from_utf8(text).map_err(|_| "its organism is damaged")?;
    let organisms = Organism::read("organism", &text).map_err(|error| error.to_string())?;
    let only = organisms.and_then(|organisms| <[_; 1]>::try_from(organisms).ok());
    only.map(|[organism]| organism).ok_or_else(|| "it must hold just one organism".into())
}

/// Those that have yet to be used.
struct Fields(BTreeMap<String, String>);

impl Fields {
    fn of(fragment: &str) -> Result<Self, String> {
        let mut fields = BTreeMap::new();
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            // Mail breaks long lines.
            let [key, value] = [key, value].map(|text| text.replace(char::is_whitespace, ""));
            if fields.insert(key.to_lowercase(), value).is_some() {
                return Err(format!("it gives \"{key:.MOST_QUOTED$}\" twice"));
            }
        }
        Ok(Self(fields))
    }

    fn parse<T: std::str::FromStr>(&mut self, key: &str) -> Result<Option<T>, String> {
        let parse = |text: String| {
            text.parse().map_err(|_| format!("its {key} cannot be \"{text:.MOST_QUOTED$}\""))
        };
        self.0.remove(key).map(parse).transpose()
    }

    fn bytes(&mut self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let decoded = self.0.remove(key).map(|text| BASE64_URL_SAFE_NO_PAD.decode(text));
        decoded.transpose().map_err(|_| format!("its {key} is damaged or cut short"))
    }

    fn outlook(&mut self) -> Result<Outlook, String> {
        let camera = match [self.parse::<f32>("x")?, self.parse("y")?, self.parse("zoom")?] {
            [None, None, None] => None,
            [Some(x), Some(y), Some(zoom)] if (x + y + zoom).is_finite() => Some([x, y, zoom]),
            _ => return Err("its x, y and zoom must be three numbers".into()),
        };
        Ok(Outlook { view: self.parse("view")?.unwrap_or_default(), camera })
    }

    fn fresh(&mut self, name: &str) -> Result<Shared, String> {
        let name = format!("{name:.MOST_QUOTED$}");
        let mut builder = Scenario::built_in(&name).map_err(|error| error.to_string())?;
        if let Some(seed) = self.parse("seed")? {
            builder = builder.seed(seed);
        }
        Ok(Shared::Scenario(builder, self.parse("size")?))
    }
}
