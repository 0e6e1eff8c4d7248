//! One owner at a time, by a lock that the system lifts when its process ends, however that is.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// What an owner leaves in its file as it removes it, for whoever had just opened that file.
const REMOVED: &str = "\0";

/// It also keeps notes, which the next owner finds unless this one [finishes](Self::finish).
pub struct Lock {
    file: File,
    path: PathBuf,
    pub notes: String,
}

impl Lock {
    /// None if another process has it.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        loop {
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some cluster file systems are mounted without locks, and must still be of use.
                Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                    return Err(error);
                }
                _ => {}
            }
            let mut notes = String::new();
            file.read_to_string(&mut notes)?;
            if notes != REMOVED {
                return Ok(Some(Self { file, path: path.to_owned(), notes }));
            }
        }
    }

    pub fn note(&mut self, notes: String) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.notes = notes;
        self.file.write_all(self.notes.as_bytes())
    }

    /// Removes the file when it is dropped.
    pub fn finish(&mut self) {
        self.notes.clear();
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        if self.notes.is_empty() && fs::remove_file(&self.path).is_ok() {
            let _ = self.note(REMOVED.to_owned());
        }
    }
}
