//! The folder of `--out`. Each file is written under another name and renamed when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gigaplate_engine::{Export, Simulation};
use image::{ImageFormat, Pixel, RgbImage, RgbaImage};
use npyz::WriterBuilder;

use crate::BadInput;

/// The longer side of a picture, in pixels. Small worlds are enlarged toward it.
const PICTURE_SIDE: u32 = 2048;
const LARGEST_ZOOM: u32 = 16;

/// A folder that is known to take files, and to hold no results that should be kept.
pub struct Folder(PathBuf);

impl Folder {
    /// `names` are the files that will be written.
    pub fn prepare(
        path: &Path,
        names: impl IntoIterator<Item = String>,
        overwrite: bool,
    ) -> Result<Self, BadInput> {
        let unwritable = |error: io::Error| {
            BadInput(format!("cannot write to {}: {}", path.display(), error.kind()))
        };
        if path.exists() && !path.is_dir() {
            return Err(unwritable(io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).map_err(unwritable)?;
        tempfile::tempfile_in(path).map_err(unwritable)?;
        for earlier in names.into_iter().map(|name| path.join(name)) {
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

    /// Where a file stands until it is [complete](Self::complete).
    pub fn partial(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.partial"))
    }

    pub fn cannot_write(&self, name: &str) -> String {
        format!("cannot write {}", self.0.join(name).display())
    }

    pub fn complete(&self, name: &str) -> anyhow::Result<()> {
        let rename = || {
            File::options().write(true).open(self.partial(name))?.sync_all()?;
            fs::rename(self.partial(name), self.0.join(name))
        };
        rename().with_context(|| self.cannot_write(name))
    }

    pub async fn save_picture(&self, name: &str, world: &mut Simulation) -> anyhow::Result<()> {
        let picture = world.picture(world.scenario().view(), PICTURE_SIDE).await?;
        let (width, height) = (picture.size.width(), picture.size.height());
        let image =
            RgbaImage::from_raw(width, height, picture.rgba).context("the picture is cut short")?;
        let zoom = (PICTURE_SIDE / width.max(height)).clamp(1, LARGEST_ZOOM);
        let enlarged = |x, y| image.get_pixel(x / zoom, y / zoom).to_rgb();
        (RgbImage::from_fn(width * zoom, height * zoom, enlarged)
            .save_with_format(self.partial(name), ImageFormat::Png))
        .with_context(|| self.cannot_write(name))?;
        self.complete(name)
    }

    pub async fn save_plane(
        &self,
        name: &str,
        world: &mut Simulation,
        export: &Export,
    ) -> anyhow::Result<()> {
        let mut rows = world.export(export).await?;
        let write = async {
            let file = BufWriter::new(File::create(self.partial(name))?);
            let options = npyz::WriteOptions::<f32>::new().default_dtype();
            let mut array = options.shape(&rows.shape().map(u64::from)).writer(file).begin_nd()?;
            while let Some(band) = rows.next_band().await? {
                array.extend(band)?;
            }
            anyhow::Ok(array.finish()?)
        };
        write.await.with_context(|| self.cannot_write(name))?;
        self.complete(name)
    }
}
