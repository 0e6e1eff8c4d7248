//! A folder for results. Each file is written under a temporary name, and renamed when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::lock::LockFile;
use crate::experiment::error::{Error, Result, WriteError};

pub type FileWriter = BufWriter<File>;

/// A folder that exists and can be written to. Its files are named by paths relative to it.
#[derive(Debug, Clone)]
pub struct OutputFolder {
    path: PathBuf,
    /// The extension that a file has until it is whole.
    partial_extension: String,
}

impl OutputFolder {
    /// Creates the folder if it is missing, and checks that it takes files.
    pub fn create(path: &Path) -> Result<Self> {
        let unwritable = |error: io::Error| {
            Error::input(format!("cannot write to {}: {}", path.display(), error.kind()))
        };
        if path.exists() && !path.is_dir() {
            return Err(unwritable(io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).map_err(unwritable)?;
        tempfile::tempfile_in(path.join(".")).map_err(unwritable)?;
        Ok(Self { path: path.to_owned(), partial_extension: "partial".to_owned() })
    }

    /// The folder of a single file that is yet to be written, and the file's name in it.
    pub fn for_file(path: &Path, overwrite: bool) -> Result<(Self, String)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name =
            name.ok_or_else(|| Error::input(format!("cannot write to {}", path.display())))?;
        let folder = Self::create(path.parent().unwrap_or(Path::new("")))?;
        folder.check_writable([name], overwrite)?;
        static FILES: AtomicU32 = AtomicU32::new(0);
        let id = u64::from(FILES.fetch_add(1, Relaxed)) << 32 | u64::from(std::process::id());
        Ok((folder.with_writer_id(id), name.to_owned()))
    }

    /// Puts `id` in the temporary names, so that several processes may write the same file at once.
    pub fn with_writer_id(self, id: u64) -> Self {
        Self { partial_extension: format!("{id}.partial"), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn partial_path(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}.{}", self.partial_extension))
    }

    /// Refuses names that cannot be written, and existing files unless they may be overwritten.
    pub fn check_writable(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        overwrite: bool,
    ) -> Result<()> {
        for path in names.into_iter().map(|name| self.path(name.as_ref())) {
            let shown = path.display();
            if path.is_dir() {
                return Err(Error::input(format!("cannot write to {shown}: it is a folder")));
            }
            if let Some(file) = path.parent().filter(|parent| parent.is_file()) {
                return Err(Error::input(format!(
                    "cannot write to {shown}: {} is not a folder",
                    file.display()
                )));
            }
            if path.exists() && !overwrite {
                return Err(Error::FileExists { path });
            }
        }
        Ok(())
    }

    /// Takes the lock file of this name, or fails at once if another owner holds it.
    pub fn lock(&self, name: &str) -> Result<LockFile> {
        let path = self.path(name);
        let lock = create_parent(&path).and_then(|()| LockFile::try_lock(&path));
        lock.map_err(|error| self.write_error(name, error))?
            .ok_or_else(|| Error::FolderInUse { folder: self.path.clone() })
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(|source| Error::Remove { path: self.path(name), source }),
        }
    }

    /// The entries of a subfolder such as `runs/`, with that prefix. `""` lists the folder itself.
    pub fn names_in(&self, subfolder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(subfolder)).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| Some(format!("{subfolder}{}", entry.file_name().to_str()?)))
            .collect()
    }

    pub fn write_error(&self, name: &str, source: impl Into<WriteError>) -> Error {
        Error::Write { path: self.path(name), source: source.into() }
    }

    /// Opens a file under its temporary name, which it keeps until [`commit`](Self::commit).
    pub fn begin(&self, name: &str) -> Result<FileWriter> {
        let partial = self.partial_path(name);
        let file = create_parent(&partial).and_then(|()| File::create(&partial));
        file.map(BufWriter::new).map_err(|error| self.write_error(name, error))
    }

    /// Gives a file its name. It is synced first, so a crash leaves either the old file or the new.
    pub fn commit(&self, name: &str) -> Result<()> {
        let rename = || {
            File::options().write(true).open(self.partial_path(name))?.sync_all()?;
            fs::rename(self.partial_path(name), self.path(name))
        };
        rename().map_err(|error| self.write_error(name, error))
    }

    /// Writes a whole file, or else leaves the folder as it was.
    pub fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut FileWriter) -> Result<(), WriteError>,
    ) -> Result<()> {
        let mut file = self.begin(name)?;
        let filled = fill(&mut file);
        self.commit_or_discard(name, file, filled)
    }

    /// As [`write`](Self::write), for content that is streamed from a world.
    pub async fn write_async(
        &self,
        name: &str,
        fill: impl AsyncFnOnce(&mut FileWriter) -> Result<(), WriteError>,
    ) -> Result<()> {
        let mut file = self.begin(name)?;
        let filled = fill(&mut file).await;
        self.commit_or_discard(name, file, filled)
    }

    fn commit_or_discard(
        &self,
        name: &str,
        mut file: FileWriter,
        filled: Result<(), WriteError>,
    ) -> Result<()> {
        let flushed = filled.and_then(|()| Ok(file.flush()?));
        drop(file);
        flushed
            .map_err(|error| self.write_error(name, error))
            .and_then(|()| self.commit(name))
            .inspect_err(|_| self.discard(name))
    }

    /// Removes what has been written of a file that will not be whole.
    pub fn discard(&self, name: &str) {
        // The first error is the one to report.
        let _ = fs::remove_file(self.partial_path(name));
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
