//! A world's planes as NumPy arrays.

use npyz::WriterBuilder;

use super::folder::{FileWriter, OutputFolder};
use crate::experiment::error::{Result, WriteError};
use crate::scenario::Scenario;
use crate::simulation::{Export, Rows, Simulation};

pub fn plane_file(export: &Export) -> String {
    format!("{}.npy", export.name())
}

/// Whether [`plane_file`] gives this name to a plane of the world, or of a region of any name.
pub fn is_plane_file(scenario: &Scenario, name: &str) -> bool {
    let plane = name.strip_suffix(".npy").and_then(|stem| stem.rsplit('.').next());
    plane.is_some_and(|plane| Export::new(scenario, plane).is_ok())
}

pub async fn save_plane(
    folder: &OutputFolder,
    name: &str,
    world: &mut Simulation,
    export: &Export,
) -> Result<()> {
    let write = folder.write_async(name, async |file| {
        let rows = world.export(export).await?;
        match rows.quantity().fits_f32() {
            true => write_array(file, rows, |value| value as f32).await,
            false => write_array(file, rows, |value| value).await,
        }
    });
    write.await
}

async fn write_array<T: npyz::AutoSerialize + Clone + Send>(
    file: &mut FileWriter,
    mut rows: Rows<'_>,
    convert: impl Fn(f64) -> T + Sync,
) -> Result<(), WriteError> {
    let options = npyz::WriteOptions::<T>::new().default_dtype();
    let mut array = options.shape(&rows.shape().map(u64::from)).writer(file).begin_nd()?;
    while let Some(band) = rows.next_band_as(|value| convert(value.unwrap_or(f64::NAN))).await? {
        array.extend(band)?;
    }
    Ok(array.finish()?)
}
