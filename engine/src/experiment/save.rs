//! Saving a world to a file of its own.

use std::path::Path;

use super::error::Result;
use super::files::folder::OutputFolder;
use crate::simulation::Simulation;

/// Writes a recording if the path ends in `.gprec`, and otherwise a snapshot. The file gets its name
/// only once it is whole.
pub async fn save(path: impl AsRef<Path>, world: &mut Simulation, overwrite: bool) -> Result<()> {
    let path = path.as_ref();
    let (folder, name) = OutputFolder::for_file(path, overwrite)?;
    let is_recording = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gprec"));
    let write = folder.write_async(&name, async |file| match is_recording {
        true => Ok(world.recording().await?.write(file)?),
        false => Ok(world.save(file).await?),
    });
    write.await
}
