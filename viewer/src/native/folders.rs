//! Files on a desktop. One thread reads and writes all but the library, in order, so that no frame waits.

use std::fs;
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gigaplate_engine::{FileKind, decode_text, file_kind};

use super::Error;
use super::dialog::{Choice, Dialog};
use crate::autosaves;
use crate::files::{Answer, Autosave, File, Files, Wish};
use crate::world::Timeline;

/// Of anything but a snapshot or a recording. It is above the limit of a scenario.
const MOST_BYTES: u64 = 64 << 20;
const LIBRARY: &str = "library.toml";

/// It is given the home folder.
type Job = Box<dyn FnOnce(&Path) -> Result<Option<Answer>, String> + Send>;

pub struct Folders {
    home: PathBuf,
    jobs: Sender<Job>,
    answers: Arc<Mutex<Receiver<Answer>>>,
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

fn read(path: PathBuf) -> Result<Option<Answer>, String> {
    let read = || {
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let (mut file, mut bytes) = (fs::File::open(&path)?, Vec::new());
        (&mut file).take(MOST_BYTES).read_to_end(&mut bytes)?;
        if matches!(file_kind(&bytes), Some(FileKind::Snapshot | FileKind::Recording)) {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    let bytes = read().map_err(|error| format!("{}: {error}", path.display()))?;
    let name = path.file_name().unwrap_or_default().display().to_string();
    Ok(Some(Answer::Opened(File { path: Some(path), ..File::new(name, bytes) })))
}

/// The file is whole before it takes its name.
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

fn store(home: &Path, Autosave { file, origin, commands }: Autosave) -> Answer {
    let outcome = write(&home.join(&file.name), &file.bytes).inspect(|()| {
        for name in autosaves::obsolete(&autosaves_in(home), &file.name, origin.as_deref()) {
            // Another window may have been first.
            let _ = fs::remove_file(home.join(name));
        }
    });
    Answer::Autosaved(commands, outcome)
}

fn resume(home: &Path, wanted: &[String]) -> Result<Option<Answer>, String> {
    let mut files = autosaves::files_of(&autosaves_in(home), wanted).into_iter().map(|name| {
        let path = home.join(&name);
        fs::read(&path)
            .map(|bytes| File::new(name, bytes))
            .map_err(|error| format!("{}: {error}", path.display()))
    });
    let first = files.next().ok_or(autosaves::GONE)??;
    Ok(Some(Answer::Opened(File { companions: files.flatten().collect(), ..first })))
}

impl Folders {
    pub fn new() -> Self {
        let usual = || dirs::data_local_dir().unwrap_or_default().join("gigaplate");
        Self::at(std::env::var_os("GIGAPLATE_HOME").map_or_else(usual, PathBuf::from))
    }

    pub fn at(home: PathBuf) -> Self {
        let ((jobs, inbox), (outbox, answers)) = (mpsc::channel::<Job>(), mpsc::channel());
        let window = Arc::<OnceLock<egui::Context>>::default();
        let (folder, woken) = (home.clone(), Arc::clone(&window));
        std::thread::spawn(move || {
            for job in inbox {
                if let Some(answer) =
                    job(&folder).unwrap_or_else(|cause| Some(Answer::Failed(cause)))
                {
                    let _ = outbox.send(answer);
                    woken.get().into_iter().for_each(egui::Context::request_repaint);
                }
            }
        });
        Self {
            home,
            jobs,
            answers: Arc::new(Mutex::new(answers)),
            window,
            dialog: Dialog::default(),
        }
    }

    /// Another handle on the same worker, which wakes this window.
    pub fn for_window(&self, ctx: &egui::Context) -> Self {
        self.window.get_or_init(|| ctx.clone());
        let (home, jobs) = (self.home.clone(), self.jobs.clone());
        Self {
            home,
            jobs,
            answers: self.answers.clone(),
            window: self.window.clone(),
            dialog: Dialog::default(),
        }
    }

    fn start(&self, job: impl FnOnce(&Path) -> Result<Option<Answer>, String> + Send + 'static) {
        // The worker lives as long as any sender does.
        let _ = self.jobs.send(Box::new(job));
    }

    fn wait(&self) {
        let (done, finished) = mpsc::channel::<()>();
        self.start(move |_| {
            drop(done);
            Ok(None)
        });
        let _ = finished.recv();
    }

    /// Waits for every write, and gives any failure that no window has shown.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.wait();
        let failure = |answer| match answer {
            Answer::Failed(cause) | Answer::Autosaved(_, Err(cause)) => Some(cause),
            _ => None,
        };
        let cause = std::iter::from_fn(|| self.answer()).find_map(failure);
        cause.map_or(Ok(()), |cause| Err(gigaplate_engine::Error::Write(cause).into()))
    }

    /// Puts what is left of a world on the disk, and says where.
    pub fn rescue(&self, timeline: &Timeline) -> String {
        self.wait();
        let (path, mut bytes) = (self.home.join("rescued.gprec"), Vec::new());
        let written = timeline.recording.write(&mut bytes).map_err(|error| error.to_string());
        match written.and_then(|()| write(&path, &bytes)) {
            Ok(()) => format!("Its recording is in {}", path.display()),
            Err(cause) => cause,
        }
    }
}

impl Files for Folders {
    fn ask(&mut self, wish: Wish) {
        match wish {
            Wish::Choose => self.dialog.begin(None),
            Wish::Save(file) => self.dialog.begin(Some(file)),
            Wish::Dropped(file) => {
                let path = file.path().to_owned();
                self.start(|_| read(path));
            }
            Wish::Resume(wanted) => self.start(move |home| resume(home, &wanted)),
            Wish::Autosave(autosave) => self.start(|home| Ok(Some(store(home, autosave)))),
            Wish::OfPage(_) => {}
        }
    }

    fn answer(&mut self) -> Option<Answer> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }

    fn show(&mut self, ctx: &egui::Context) {
        match self.dialog.show(ctx) {
            Some(Choice::Open(path)) => self.start(|_| read(path)),
            Some(Choice::Save(path, file)) => self.start(move |_| {
                write(&path, &file.bytes)?;
                Ok(Some(Answer::Done(format!("Saved {}", path.display()))))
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

    fn keep_library(&self, text: &str) -> Result<(), String> {
        write(&self.home.join(LIBRARY), text.as_bytes())
    }
}
