//! A lock file. The system releases the lock when its process ends, even in a crash.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// Written into a lock file once it is unlinked. A process that opened the file just before then
/// reads this, and so knows that its lock is on a dead file.
const UNLINKED: &str = "\0";

/// An exclusive lock on a file, which can also hold text for the next owner.
///
/// Dropping it removes the file, unless there is such text.
#[derive(Debug)]
pub struct LockFile {
    file: File,
    path: PathBuf,
    text: String,
}

impl LockFile {
    /// Gives `None` if another owner holds the lock.
    pub fn try_lock(path: &Path) -> io::Result<Option<Self>> {
        loop {
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some cluster file systems are mounted without locks. There it goes on unlocked.
                Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                    return Err(error);
                }
                _ => {}
            }
            let mut text = String::new();
            file.read_to_string(&mut text)?;
            if text != UNLINKED {
                return Ok(Some(Self { file, path: path.to_owned(), text }));
            }
        }
    }

    /// What this owner has written, or else what the last one left.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn set_text(&mut self, text: String) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.text = text;
        self.file.write_all(self.text.as_bytes())
    }

    /// Releases the lock and removes the file, whatever text it holds.
    pub fn remove(mut self) {
        self.text.clear();
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        // Errors are ignored, since a lock file that is left behind does no harm.
        if self.text.is_empty() && fs::remove_file(&self.path).is_ok() {
            let _ = self.set_text(UNLINKED.to_owned());
        }
    }
}
