//! `gigaplate render`.

use std::io::Write;
use std::path::PathBuf;

use gigaplate_engine::Size;
use gigaplate_engine::experiment::{PictureFile, PictureOptions, Run, WorldSource};

use crate::backend::BackendFlags;
use crate::figures::{PictureFlags, pixels};
use crate::messages::note_start;
use crate::options::ScenarioFlags;
use crate::progress::show_run;

/// Draw a world, or a part of it, at any zoom
#[derive(clap::Args)]
pub struct Arguments {
    /// A .gplate snapshot, a .gprec recording, a built-in scenario or a .toml file
    source: String,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE.png")]
    out: PathBuf,
    #[command(flatten)]
    picture: PictureFlags,
    /// Pixels to a position, such as 8 or 0.25 [default: what fits the region in 2048 pixels]
    #[arg(long, value_parser = zoom)]
    zoom: Option<f64>,
    /// Pixels across the picture, in place of a zoom
    #[arg(long, value_name = "PIXELS", conflicts_with = "zoom", value_parser = pixels)]
    width: Option<u32>,
    /// The part to draw, by its top left corner and its size [default: the whole world]
    #[arg(long, value_name = "X,Y,WxH", value_parser = rectangle)]
    region: Option<([u32; 2], Size)>,
    /// Run this many ticks first [default: none, or all of a recording]
    #[arg(long, value_name = "N", value_parser = crate::options::whole)]
    ticks: Option<u64>,
    #[command(flatten)]
    scenario: ScenarioFlags,
    #[command(flatten)]
    pub backend: BackendFlags,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    let zoom = text.trim().parse().ok().filter(|zoom| PictureOptions::ZOOMS.contains(zoom));
    zoom.ok_or("give a number from 0.001 to 1024")
}

fn rectangle(text: &str) -> Result<([u32; 2], Size), &'static str> {
    let parse = || {
        let [x, y, size] = text.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
        let coordinate = |text| crate::options::whole(text).ok()?.try_into().ok();
        Some(([coordinate(x)?, coordinate(y)?], size.parse().ok()?))
    };
    parse().ok_or("write it like 100,50,320x200")
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let source = WorldSource::open(&arguments.source, &arguments.scenario.overrides())?;
    let mut options = arguments.picture.options(source.scenario())?;
    options.width = arguments.width;
    options.zoom = arguments.zoom;
    options.region = arguments.region;
    options.overwrite = arguments.overwrite;
    options.check(source.scenario())?;
    let picture = PictureFile::prepare(&arguments.out, source.scenario().size(), &options)?;
    let ticks = arguments.ticks.unwrap_or(match &source {
        WorldSource::Recording(recording) => recording.tick(),
        _ => 0,
    });
    let end = source.first_tick().saturating_add(ticks);

    let backend = arguments.backend.open_for(source.scenario().size()).await?;
    let mut run = Run::new(source.start(&backend).await?, None)?;
    note_start(run.world(), &backend);
    run.run_to(end, show_run(run.world(), end, || false)).await?;
    let mut world = run.into_world();
    let [width, height] = picture.write(&mut world).await?;
    Ok(writeln!(
        out,
        "{} shows tick {}, in {width}x{height} pixels",
        arguments.out.display(),
        world.tick()
    )?)
}
