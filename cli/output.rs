//! The files of `--out`. Each is written under another name and renamed when it is whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gigaplate_engine::{Picture, Statistics, Totals};
use image::{ImageFormat, Pixel, RgbImage, RgbaImage};

use crate::BadInput;

const STATISTICS: &str = "stats.csv";
const PICTURE: &str = "final.png";
/// The longer side of the picture, in pixels. Small worlds are enlarged toward it.
pub const PICTURE_SIDE: u32 = 2048;
const LARGEST_ZOOM: u32 = 16;

/// A folder that is known to take files, and to hold no results that should be kept.
pub struct Folder(PathBuf);

impl Folder {
    pub fn prepare(path: &Path, overwrite: bool) -> Result<Self, BadInput> {
        let unwritable = |error: std::io::Error| {
            BadInput(format!("cannot write to {}: {}", path.display(), error.kind()))
        };
        if path.exists() && !path.is_dir() {
            return Err(unwritable(std::io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).map_err(unwritable)?;
        tempfile::tempfile_in(path).map_err(unwritable)?;
        for earlier in [STATISTICS, PICTURE].map(|name| path.join(name)) {
            if earlier.is_dir() {
                return Err(BadInput(format!(
                    "cannot write to {}: it is a folder",
                    earlier.display()
                )));
            }
            if earlier.exists() && !overwrite {
                let cause = format!(
                    "{} exists; choose another folder, or add --overwrite",
                    earlier.display()
                );
                return Err(BadInput(cause));
            }
        }
        Ok(Self(path.to_owned()))
    }

    fn partial(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.partial"))
    }

    fn cannot_write(&self, name: &str) -> String {
        format!("cannot write {}", self.0.join(name).display())
    }

    fn complete(&self, name: &str) -> anyhow::Result<()> {
        let rename = || {
            File::options().write(true).open(self.partial(name))?.sync_all()?;
            fs::rename(self.partial(name), self.0.join(name))
        };
        rename().with_context(|| self.cannot_write(name))
    }

    pub fn start_statistics(&self) -> anyhow::Result<StatisticsFile<'_>> {
        let writer = csv::Writer::from_path(self.partial(STATISTICS))
            .with_context(|| self.cannot_write(STATISTICS))?;
        Ok(StatisticsFile { folder: self, writer, earlier: None })
    }

    pub fn save_picture(&self, picture: Picture) -> anyhow::Result<()> {
        let (width, height) = (picture.size.width(), picture.size.height());
        let image =
            RgbaImage::from_raw(width, height, picture.rgba).context("the picture is cut short")?;
        let zoom = (PICTURE_SIDE / width.max(height)).clamp(1, LARGEST_ZOOM);
        let enlarged = |x, y| image.get_pixel(x / zoom, y / zoom).to_rgb();
        (RgbImage::from_fn(width * zoom, height * zoom, enlarged)
            .save_with_format(self.partial(PICTURE), ImageFormat::Png))
        .with_context(|| self.cannot_write(PICTURE))?;
        self.complete(PICTURE)
    }
}

/// A row at the start, at each census and at the end. Totals cover the ticks since the row before.
pub struct StatisticsFile<'a> {
    folder: &'a Folder,
    writer: csv::Writer<File>,
    earlier: Option<Totals>,
}

impl StatisticsFile<'_> {
    pub fn add(&mut self, statistics: &Statistics) -> anyhow::Result<()> {
        let earlier = self.earlier.replace(statistics.totals);
        let (names, values): (Vec<_>, Vec<_>) =
            columns(statistics, &earlier.unwrap_or_default()).unzip();
        let mut write = || -> csv::Result<()> {
            if earlier.is_none() {
                self.writer.write_record(&names)?;
            }
            self.writer.write_record(&values)?;
            Ok(self.writer.flush()?)
        };
        write().with_context(|| self.folder.cannot_write(STATISTICS))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        drop(self.writer);
        self.folder.complete(STATISTICS)
    }
}

fn columns(now: &Statistics, earlier: &Totals) -> impl Iterator<Item = (String, String)> {
    let counts = [
        ("tick", now.tick),
        ("population", now.population),
        ("species", now.species),
        ("hunters", now.hunters),
        ("open_ground", now.open_ground),
        ("stored_cells", now.in_cells),
        ("stored_nutrient", now.in_nutrient),
        ("stored_detritus", now.in_detritus),
        ("toxin", now.toxin),
    ];
    let counts = counts.into_iter().chain(now.totals.since(earlier).named());
    let traits = now.traits.iter().flat_map(|spread| {
        [("mean", spread.mean), ("sd", spread.deviation)].map(|(figure, value)| {
            let value = if now.population == 0 { String::new() } else { format!("{value:.4}") };
            (format!("{}_{figure}", spread.name), value)
        })
    });
    counts.map(|(name, count)| (name.to_owned(), count.to_string())).chain(traits)
}
