//! The folder of `--out`. Each file is written under another name and renamed when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::failure::BadInput;
use crate::lock::Lock;

pub type Sink = BufWriter<File>;

/// A folder that is known to take files.
pub struct Folder {
    path: PathBuf,
    /// Ends the name of a file until it is whole.
    unfinished: String,
}

impl Folder {
    pub fn prepare(path: &Path) -> Result<Self, BadInput> {
        let unwritable = |error: io::Error| {
            BadInput(format!("cannot write to {}: {}", path.display(), error.kind()))
        };
        if path.exists() && !path.is_dir() {
            return Err(unwritable(io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).map_err(unwritable)?;
        tempfile::tempfile_in(path.join(".")).map_err(unwritable)?;
        Ok(Self { path: path.to_owned(), unfinished: "partial".to_owned() })
    }

    /// Refuses names that cannot be written, or that would replace something unasked.
    pub fn check_free(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        overwrite: bool,
    ) -> Result<(), BadInput> {
        for earlier in names.into_iter().map(|name| self.path(name.as_ref())) {
            let shown = earlier.display();
            if earlier.is_dir() {
                return Err(BadInput(format!("cannot write to {shown}: it is a folder")));
            }
            if let Some(file) = earlier.parent().filter(|parent| parent.is_file()) {
                return Err(BadInput(format!(
                    "cannot write to {shown}: {} is not a folder",
                    file.display()
                )));
            }
            if earlier.exists() && !overwrite {
                return Err(BadInput(format!(
                    "{shown} exists; choose another place, or add --overwrite"
                )));
            }
        }
        Ok(())
    }

    /// Makes this process the one owner of whatever the lock of this name stands for.
    pub fn lock(&self, name: &str) -> anyhow::Result<Lock> {
        let path = self.path(name);
        let lock =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| Lock::take(&path));
        let in_use = || {
            BadInput(format!(
                "{} is in use by another gigaplate; choose another folder, or wait for it",
                self.path.display()
            ))
        };
        Ok(lock.with_context(|| self.cannot_write(name))?.ok_or_else(in_use)?)
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, name: &str) -> anyhow::Result<()> {
        match fs::remove_file(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => {
                removed.with_context(|| format!("cannot remove {}", self.path(name).display()))
            }
        }
    }

    /// The names in one of its folders, each from the top.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| Some(format!("{folder}{}", entry.file_name().to_str()?)))
            .collect()
    }

    /// For one of several processes that may write the same file at once.
    pub fn shared_as(self, writer: u64) -> Self {
        Self { unfinished: format!("{writer}.partial"), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    fn partial(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}.{}", self.unfinished))
    }

    pub fn cannot_write(&self, name: &str) -> String {
        format!("cannot write {}", self.path(name).display())
    }

    /// Starts a file, which takes its name when it is [complete](Self::complete).
    pub fn start(&self, name: &str) -> anyhow::Result<Sink> {
        let partial = self.partial(name);
        let file = partial
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::create(&partial));
        file.map(BufWriter::new).with_context(|| self.cannot_write(name))
    }

    /// The data reaches the disk before the name does, so a crash leaves the old file or the new.
    pub fn complete(&self, name: &str) -> anyhow::Result<()> {
        let rename = || {
            File::options().write(true).open(self.partial(name))?.sync_all()?;
            fs::rename(self.partial(name), self.path(name))
        };
        rename().with_context(|| self.cannot_write(name))
    }

    /// Writes a whole file, or else leaves the folder as it was.
    pub async fn write(
        &self,
        name: &str,
        fill: impl AsyncFnOnce(&mut Sink) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut sink = self.start(name)?;
        let filled = async { fill(&mut sink).await.and_then(|()| Ok(sink.flush()?)) }.await;
        drop(sink);
        filled
            .with_context(|| self.cannot_write(name))
            .and_then(|()| self.complete(name))
            .inspect_err(|_| {
                // The first error is the one to report.
                let _ = fs::remove_file(self.partial(name));
            })
    }
}
