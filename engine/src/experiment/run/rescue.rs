//! Saving a world whose run has no folder.

use std::path::{Path, PathBuf};

use crate::experiment::error::Result;
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::scheduled::Content;
use crate::simulation::Simulation;

/// Saves a snapshot in `folder` as `gigaplate-TICK.gplate`, or with a further number if that name is
/// taken, and gives its path. It is for a cancelled run that has no folder of its own.
pub async fn save_under_free_name(
    folder: impl AsRef<Path>,
    world: &mut Simulation,
) -> Result<PathBuf> {
    let (folder, tick) = (OutputFolder::create(folder.as_ref())?, world.tick());
    let mut name = format!("gigaplate-{tick}.gplate");
    let mut attempt = 1;
    // The name is locked, since a job array's tasks are all ended at once and may share this tick.
    let _lock = loop {
        match LockFile::try_lock(&folder.path(&format!("{name}.lock")))? {
            Some(lock) if !folder.path(&name).exists() => break lock,
            _ => attempt += 1,
        }
        name = format!("gigaplate-{tick}-{attempt}.gplate");
    };
    Content::Snapshot.save(&folder, &name, world).await?;
    Ok(folder.path(&name))
}
