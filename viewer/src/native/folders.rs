//! Storage on a desktop. A worker thread reads and writes every file but the library, in order, so
//! that no frame waits.

use std::fs;
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gigaplate_engine::{FileKind, decode_text, file_kind};

use super::dialog::{Choice, Dialog};
use super::error::Error;
use crate::storage::autosaves;
use crate::storage::file::{File, encode_recording};
use crate::storage::requests::{Autosave, FileRequest, FileResponse, Storage};
use crate::world::timeline::Timeline;

/// The most that is read of any file but a snapshot or a recording. It is above a scenario's limit.
const MAX_BYTES: u64 = 64 << 20;
const LIBRARY: &str = "library.toml";

/// Work for the worker thread. Its argument is the home folder.
type Job = Box<dyn FnOnce(&Path) -> Result<Option<FileResponse>, String> + Send>;

pub struct FolderStorage {
    home: PathBuf,
    jobs: Sender<Job>,
    responses: Arc<Mutex<Receiver<FileResponse>>>,
    window: Arc<OnceLock<egui::Context>>,
    dialog: Dialog,
}

fn autosaves_in(home: &Path) -> Vec<String> {
    let names = fs::read_dir(home).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names
        .filter_map(|name| name.into_string().ok())
        .filter(|name| name.starts_with(autosaves::PREFIX))
        .collect()
}

fn read(path: PathBuf) -> Result<Option<FileResponse>, String> {
    let read = || {
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let (mut file, mut bytes) = (fs::File::open(&path)?, Vec::new());
        (&mut file).take(MAX_BYTES).read_to_end(&mut bytes)?;
        if matches!(file_kind(&bytes), Some(FileKind::Snapshot | FileKind::Recording)) {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    let bytes = read().map_err(|error| format!("{}: {error}", path.display()))?;
    let name = path.file_name().unwrap_or_default().display().to_string();
    Ok(Some(FileResponse::Opened(File { path: Some(path), ..File::new(name, bytes) })))
}

/// Writes atomically, through a temporary file.
fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(folder.join("."), |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        io::Result::Ok(())
    };
    write().map_err(|error| format!("cannot write {}: {}", path.display(), error.kind()))
}

fn store(home: &Path, Autosave { file, origin, commands }: Autosave) -> FileResponse {
    let outcome = write(&home.join(&file.name), &file.bytes).inspect(|()| {
        for name in autosaves::obsolete(&autosaves_in(home), &file.name, origin.as_deref()) {
            // Another window may have removed it already.
            let _ = fs::remove_file(home.join(name));
        }
    });
    FileResponse::Autosaved(commands, outcome)
}

fn resume(home: &Path, name_patterns: &[String]) -> Result<Option<FileResponse>, String> {
    let mut found =
        autosaves::files_to_resume(&autosaves_in(home), name_patterns).into_iter().map(|name| {
            let path = home.join(&name);
            fs::read(&path)
                .map(|bytes| File::new(name, bytes))
                .map_err(|error| format!("{}: {error}", path.display()))
        });
    let first = found.next().ok_or(autosaves::NOT_FOUND_MESSAGE)??;
    Ok(Some(FileResponse::Opened(File { attachments: found.flatten().collect(), ..first })))
}

impl FolderStorage {
    pub fn new() -> Self {
        let default_home = || dirs::data_local_dir().unwrap_or_default().join("gigaplate");
        Self::at(std::env::var_os("GIGAPLATE_HOME").map_or_else(default_home, PathBuf::from))
    }

    pub fn at(home: PathBuf) -> Self {
        let ((jobs, inbox), (outbox, responses)) = (mpsc::channel::<Job>(), mpsc::channel());
        let window = Arc::<OnceLock<egui::Context>>::default();
        let (folder, window_to_wake) = (home.clone(), Arc::clone(&window));
        std::thread::spawn(move || {
            for job in inbox {
                if let Some(response) =
                    job(&folder).unwrap_or_else(|cause| Some(FileResponse::Failed(cause)))
                {
                    let _ = outbox.send(response);
                    window_to_wake.get().into_iter().for_each(egui::Context::request_repaint);
                }
            }
        });
        Self {
            home,
            jobs,
            responses: Arc::new(Mutex::new(responses)),
            window,
            dialog: Dialog::default(),
        }
    }

    /// Another handle on the same worker thread. Responses will wake this window.
    pub fn for_window(&self, ctx: &egui::Context) -> Self {
        self.window.get_or_init(|| ctx.clone());
        let (home, jobs) = (self.home.clone(), self.jobs.clone());
        Self {
            home,
            jobs,
            responses: self.responses.clone(),
            window: self.window.clone(),
            dialog: Dialog::default(),
        }
    }

    fn spawn_job(
        &self,
        job: impl FnOnce(&Path) -> Result<Option<FileResponse>, String> + Send + 'static,
    ) {
        // The worker lives as long as any sender does.
        let _ = self.jobs.send(Box::new(job));
    }

    fn wait_for_jobs(&self) {
        let (done, finished) = mpsc::channel::<()>();
        self.spawn_job(move |_| {
            drop(done);
            Ok(None)
        });
        let _ = finished.recv();
    }

    /// Waits for every write, and returns any failure that the window has not shown.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.wait_for_jobs();
        let failure = |response| match response {
            FileResponse::Failed(cause) | FileResponse::Autosaved(_, Err(cause)) => Some(cause),
            _ => None,
        };
        let cause = std::iter::from_fn(|| self.poll_response()).find_map(failure);
        cause.map_or(Ok(()), |cause| Err(gigaplate_engine::Error::Write(cause).into()))
    }

    /// Writes the recording of a world whose device was lost. Returns a sentence for the user.
    pub fn rescue(&self, timeline: &Timeline) -> String {
        self.wait_for_jobs();
        let path = self.home.join("rescued.gprec");
        let bytes = encode_recording(&timeline.recording).map_err(|error| error.to_string());
        match bytes.and_then(|bytes| write(&path, &bytes)) {
            Ok(()) => format!("Its recording is in {}", path.display()),
            Err(cause) => cause,
        }
    }
}

impl Storage for FolderStorage {
    fn request(&mut self, request: FileRequest) {
        match request {
            FileRequest::PickFile => self.dialog.open(None),
            FileRequest::Save(file) => self.dialog.open(Some(file)),
            FileRequest::Dropped(file) => {
                let path = file.path().to_owned();
                self.spawn_job(|_| read(path));
            }
            FileRequest::Resume(name_patterns) => {
                self.spawn_job(move |home| resume(home, &name_patterns))
            }
            FileRequest::Autosave(autosave) => {
                self.spawn_job(|home| Ok(Some(store(home, autosave))))
            }
            FileRequest::Page(_) => {}
        }
    }

    fn poll_response(&mut self) -> Option<FileResponse> {
        self.responses.lock().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }

    fn show(&mut self, ctx: &egui::Context) {
        match self.dialog.show(ctx) {
            Some(Choice::Open(path)) => self.spawn_job(|_| read(path)),
            Some(Choice::Save(path, file)) => self.spawn_job(move |_| {
                write(&path, &file.bytes)?;
                Ok(Some(FileResponse::Done(format!("Saved {}", path.display()))))
            }),
            None => {}
        }
    }

    fn autosaves(&self) -> Vec<String> {
        autosaves_in(&self.home)
    }

    fn library(&self) -> Result<(String, String), String> {
        let path = self.home.join(LIBRARY);
        let name = path.display().to_string();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(format!("{name}: {error}"));
            }
            bytes => bytes.unwrap_or_default(),
        };
        decode_text(&name, &bytes).map(|text| (name, text)).map_err(|error| error.to_string())
    }

    fn save_library(&self, text: &str) -> Result<(), String> {
        write(&self.home.join(LIBRARY), text.as_bytes())
    }
}
