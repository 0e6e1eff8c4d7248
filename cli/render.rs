//! `gigaplate render`.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gigaplate_engine::{Layer, Picture, Size, View};
use image::{ImageFormat, Rgb, RgbImage};

use crate::failure::BadInput;
use crate::options::{BackendFlags, ScenarioFlags};
use crate::output::Folder;
use crate::pictures::{PICTURE_SIDE, fitting_zoom};
use crate::session::Session;
use crate::source::Source;

const MOST_PIXELS: f64 = Layer::MOST_PIXELS as f64;

/// Draw a world, or a part of it, at any zoom
#[derive(clap::Args)]
pub struct Arguments {
    /// A .gplate snapshot, a .gprec recording, a built-in scenario or a .toml file
    source: String,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE.png")]
    out: PathBuf,
    /// What colours show: life, clade, diet, energy, nutrient, light or another view [default: the scenario's]
    #[arg(long)]
    view: Option<View>,
    /// Pixels to a position, such as 8 or 0.25 [default: what fits the region in 2048 pixels]
    #[arg(long, value_parser = zoom)]
    zoom: Option<f64>,
    /// The part to draw, by its top left corner and its size [default: the whole world]
    #[arg(long, value_name = "X,Y,WxH", value_parser = rectangle)]
    region: Option<([u32; 2], Size)>,
    /// Run this many ticks first [default: none, or all of a recording]
    #[arg(long, value_name = "N", value_parser = crate::options::whole)]
    ticks: Option<u64>,
    #[command(flatten)]
    scenario: ScenarioFlags,
    #[command(flatten)]
    backend: BackendFlags,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    let zoom = text
        .trim()
        .parse()
        .ok()
        .filter(|zoom| (1.0 / f64::from(Layer::LARGEST_BLOCK)..=1024.0).contains(zoom));
    zoom.ok_or("give a number from 0.001 to 1024")
}

fn rectangle(text: &str) -> Result<([u32; 2], Size), &'static str> {
    let parse = || {
        let [x, y, size] = text.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
        let line = |text| crate::options::whole(text).ok()?.try_into().ok();
        Some(([line(x)?, line(y)?], size.parse().ok()?))
    };
    parse().ok_or("write it like 100,50,320x200")
}

/// The positions along one axis, and the pixels that show them.
struct Axis {
    lines: Range<u32>,
    pixels: u32,
}

impl Axis {
    /// The blocks of a picture that one pixel covers, each with how much of the pixel it fills.
    fn blocks(&self, pixel: u32, block: u32) -> impl Iterator<Item = (u32, f64)> + Clone {
        let step = self.lines.len() as f64 / f64::from(self.pixels) / f64::from(block);
        let start =
            f64::from(self.lines.start % block) / f64::from(block) + step * f64::from(pixel);
        let end = start + step;
        let last = (self.lines.end - 1) / block - self.lines.start / block;
        (start as u32..=last.min(end as u32))
            .map(move |nth| (nth, (end.min(f64::from(nth + 1)) - start.max(f64::from(nth))) / step))
    }
}

/// Each pixel is the mean of what it covers, so cells keep their edges and nothing shimmers.
fn resample(picture: &Picture, across: &Axis, down: &Axis) -> RgbImage {
    RgbImage::from_fn(across.pixels, down.pixels, |x, y| {
        let mut sum = [0.0; 3];
        for (row, height) in down.blocks(y, picture.block) {
            for (column, width) in across.blocks(x, picture.block) {
                let colour = &picture.rgba[4 * (row * picture.size.width() + column) as usize..];
                sum.iter_mut()
                    .zip(colour)
                    .for_each(|(sum, &level)| *sum += width * height * f64::from(level));
            }
        }
        Rgb(sum.map(|level| level.round() as u8))
    })
}

impl Arguments {
    fn axes(&self, world: Size) -> Result<(f64, [Axis; 2]), BadInput> {
        let ([x, y], size) = self.region.unwrap_or(([0, 0], world));
        let (columns, rows) =
            (x..x.saturating_add(size.width()), y..y.saturating_add(size.height()));
        if columns.end > world.width() || rows.end > world.height() {
            return Err(BadInput(format!("the region {x},{y},{size} leaves the {world} world")));
        }
        let zoom = self.zoom.unwrap_or(fitting_zoom(size, PICTURE_SIDE));
        if size.area() as f64 * zoom * zoom > MOST_PIXELS {
            return Err(BadInput(format!(
                "{size} positions at zoom {zoom} are over {MOST_PIXELS} pixels; choose a smaller --region or --zoom"
            )));
        }
        Ok((
            zoom,
            [columns, rows].map(|lines| Axis {
                pixels: ((lines.len() as f64 * zoom).round() as u32).max(1),
                lines,
            }),
        ))
    }
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let source = Source::open(&arguments.source, &arguments.scenario)?;
    let (zoom, [across, down]) = arguments.axes(source.scenario().size())?;
    let is_png = |name: &&str| name.to_lowercase().ends_with(".png");
    let name = (arguments.out.file_name().and_then(|name| name.to_str()).filter(is_png))
        .ok_or_else(|| {
            BadInput(format!("{}: the picture's name must end in .png", arguments.out.display()))
        })?;
    let folder = Folder::prepare(arguments.out.parent().unwrap_or(Path::new("")))?
        .shared_as(std::process::id().into());
    folder.check_free([name], arguments.overwrite)?;
    let ticks = arguments.ticks.unwrap_or(if let Source::Recording(recording) = &source {
        recording.tick()
    } else {
        0
    });
    let end = source.first_tick().saturating_add(ticks);

    let backend = arguments.backend.open().await?;
    let mut session = Session::new(source.start(&backend).await?, &backend, None);
    session.run_to(end).await?;
    let mut world = session.world;
    let mut block = 1 << ((1.0 / zoom) as u32).max(1).ilog2();
    let blocks = |block: u32, axis: &Axis| {
        f64::from(axis.lines.end.div_ceil(block) - axis.lines.start / block)
    };
    while blocks(block, &across) * blocks(block, &down) > MOST_PIXELS {
        block *= 2;
    }
    let view = arguments.view.unwrap_or(world.scenario().view());
    let picture = world.picture_of(view, across.lines.clone(), down.lines.clone(), block).await?;
    let image = resample(&picture, &across, &down);
    folder.write(name, async |sink| Ok(image.write_to(sink, ImageFormat::Png)?)).await?;
    let (width, height) = image.dimensions();
    Ok(writeln!(
        out,
        "{} shows tick {}, in {width}x{height} pixels",
        arguments.out.display(),
        world.tick()
    )?)
}
