//! Drawing a world as an image, once or as the frames of a film.

use std::cmp::Reverse;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use super::band::{Annotations, Band, Entry};
use super::colour_bar::ColourBar;
use super::map::Map;
use super::options::{ColourRange, PictureOptions};
use super::range::ScaledQuantity;
use crate::common::size::Size;
use crate::experiment::error::{Error, Result};
use crate::pictures::{Legend, View};
use crate::scenario::Scenario;
use crate::simulation::{Highlight, Simulation};

/// The most pixels along the longer side of a map, by default.
pub const PICTURE_SIDE: u32 = 2048;

/// A picture of a world, in memory.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels. The map is at the top left, and any annotations are beneath it.
    pub height: u32,
    /// Red, green and blue for each pixel, row by row.
    pub rgb: Vec<u8>,
    /// The values at the ends of its colour scale, if they were fitted or given.
    pub range: Option<[f64; 2]>,
    /// The rows above any annotations.
    pub(super) map_height: u32,
    /// The colours of its legend.
    pub(super) legend_colours: Vec<[u8; 3]>,
}

impl Image {
    /// Draws the world as it stands.
    pub async fn draw(world: &mut Simulation, options: &PictureOptions) -> Result<Self> {
        Painter::still(world.scenario(), options, PICTURE_SIDE)?.draw(world).await
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        if self.rgb.len() as u64 != 3 * u64::from(self.width) * u64::from(self.height) {
            return Err(Error::input("the image's pixels do not match its size"));
        }
        png(&self.rgb, [self.width, self.height])
    }
}

/// `rgb` has three bytes for each pixel.
pub fn png(rgb: &[u8], [width, height]: [u32; 2]) -> Result<Vec<u8>> {
    let (mut png, colours) = (Vec::new(), image::ExtendedColorType::Rgb8);
    let encoded = PngEncoder::new(&mut png).write_image(rgb, width, height, colours);
    encoded.map_err(std::io::Error::other)?;
    Ok(png)
}

/// Checked options, and what must stay the same from one frame to the next.
#[derive(Debug)]
pub struct Painter {
    world_size: Size,
    pub(super) map: Map,
    view: View,
    scaled: Option<ScaledQuantity>,
    /// The ends of the colour scale, if it is not the standard one.
    levels: Option<[u32; 2]>,
    fits: bool,
    is_annotated: bool,
    is_series: bool,
    /// Sized by the first frame.
    band: Option<Band>,
}

impl Painter {
    /// For one picture, whose map is by default within `side` pixels.
    pub fn still(scenario: &Scenario, options: &PictureOptions, side: u32) -> Result<Self> {
        let mut painter = Self::new(scenario, options, side)?;
        if options.range.is_none() && painter.is_annotated {
            painter.fits = painter.scaled.is_some_and(|scaled| !scaled.has_chosen_ends());
        }
        Ok(painter)
    }

    /// For frames that can be compared with each other.
    pub fn series(scenario: &Scenario, options: &PictureOptions, side: u32) -> Result<Self> {
        let painter = Self::new(scenario, options, side)?;
        if painter.fits && !painter.is_annotated {
            return Err(Error::input(
                "bare frames cannot have a fitted range, since nothing would show that it moves; give its two ends",
            ));
        }
        Ok(Self { is_series: true, ..painter })
    }

    fn new(scenario: &Scenario, options: &PictureOptions, side: u32) -> Result<Self> {
        let view = options.view.unwrap_or(scenario.view());
        if let View::Declared(name) = view {
            scenario.view_named(name.as_str())?;
        }
        let scaled = ScaledQuantity::of(scenario, view);
        let levels = match (options.range, scaled) {
            (Some(ColourRange::Between(values)), Some(scaled)) => Some(scaled.between(values)?),
            (Some(ColourRange::Between(_)), None) => {
                return Err(Error::input(format!("the view {} takes no range", view.name())));
            }
            _ => None,
        };
        let fits = options.range == Some(ColourRange::Fit);
        Ok(Self {
            world_size: scenario.size(),
            map: Map::new(scenario.size(), options, side)?,
            view,
            scaled,
            levels,
            fits: fits && scaled.is_some(),
            is_annotated: options.annotated.unwrap_or(fits),
            is_series: false,
            band: None,
        })
    }

    pub async fn draw(&mut self, world: &mut Simulation) -> Result<Image> {
        let (size, expected) = (world.scenario().size(), self.world_size);
        if size != expected {
            return Err(Error::input(format!("this world is {size}, and not {expected}")));
        }
        if let Some(scaled) = self.scaled.filter(|_| self.fits) {
            self.levels = scaled.fit(world, &self.map, self.levels).await?;
        }
        let mut image = self.map.draw(world, self.view, self.levels).await?;
        let (map_height, mut legend_colours) = (image.height(), Vec::new());
        if self.is_annotated {
            let annotations = self.annotations(world).await?;
            // A film starts with few clades, and needs room for more.
            let least_rows = if self.is_series && self.view == View::Clade { 2 } else { 1 };
            let band = self.band.get_or_insert_with(|| Band::new(&image, &annotations, least_rows));
            image = band.draw(&image, &annotations);
            legend_colours = annotations.colours();
        }
        let range = (self.scaled.zip(self.levels))
            .map(|(scaled, levels)| levels.map(|level| scaled.value(level.into())));
        let (width, height) = image.dimensions();
        Ok(Image { width, height, rgb: image.into_raw(), range, map_height, legend_colours })
    }

    async fn annotations(&self, world: &mut Simulation) -> Result<Annotations> {
        let (view, legend) = (self.view, world.legend(self.view));
        let mut heading = vec![match view {
            View::Life => Entry::Words("cells live on:".to_owned()),
            View::Species => Entry::Words("species: a colour for each genome".to_owned()),
            _ if legend.scale.is_empty() => Entry::Words(format!("{}:", view.name())),
            _ => {
                let colouring = world.colouring(view, &Highlight::Everything).await?;
                let colouring = self.levels.map_or(colouring, |levels| colouring.between(levels));
                Entry::Bar(ColourBar::new(view.name(), &legend, self.scaled.as_ref(), &colouring))
            }
        }];
        if view == View::Resistance {
            heading.push(Entry::Bar(ColourBar::of_ground_dose()));
        }
        Ok(Annotations {
            tick: world.tick(),
            positions_per_pixel: self.map.horizontal.step,
            heading,
            kinds: self.kinds(world, &legend).await?,
            terrain: self.terrain(world, legend).await?,
        })
    }

    async fn kinds(&self, world: &mut Simulation, legend: &Legend) -> Result<Vec<Entry>> {
        if self.view == View::Clade {
            let mut clades = world.current_lineage_summary().await?.clades;
            clades.retain(|clade| clade.population > 0);
            clades.sort_by_key(|clade| Reverse(clade.population));
            let swatches =
                clades.into_iter().map(|clade| Entry::Swatch(vec![clade.colour], clade.name));
            return Ok(swatches.collect());
        }
        let swatch = |(nth, (colour, name)): (usize, &([u8; 3], String))| {
            Entry::Swatch(legend.shades.get(nth).cloned().unwrap_or(vec![*colour]), name.clone())
        };
        Ok(legend.kinds.iter().enumerate().map(swatch).collect())
    }

    /// It leaves out what the world lacks. A film keeps what comes and goes, so as not to flicker.
    async fn terrain(&self, world: &mut Simulation, legend: Legend) -> Result<Vec<Entry>> {
        let now = world.statistics().await?;
        let is_shown = |(_, name): &(_, String)| match name.as_str() {
            "wall" => now.open_ground < self.world_size.area(),
            // The bar of the dose stands for it.
            "bare ground" => self.view != View::Resistance,
            "nutrient" => self.is_series || now.stored_nutrient > 0,
            "detritus" => self.is_series || now.stored_detritus > 0,
            "toxin" => self.is_series || now.toxin > 0,
            _ => true,
        };
        let shown = legend.terrain.into_iter().filter(is_shown);
        Ok(shown.map(|(colour, name)| Entry::Swatch(vec![colour], name)).collect())
    }
}
