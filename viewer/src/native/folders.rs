//! Files on a desktop. One thread reads and writes them, in order, so that no frame waits.

use std::fs;
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use gigaplate_engine::{FileKind, file_kind};

use super::Error;
use super::dialog::{Choice, Dialog};
use crate::files::{AUTOSAVES, Answer, Autosave, File, Files, Wish};
use crate::world::Timeline;

/// Of anything but a snapshot or a recording. It is above the limit of a scenario.
const MOST_BYTES: u64 = 64 << 20;
const LIBRARY: &str = "library.toml";

type Job = Box<dyn FnOnce(&mut Store) -> Result<Option<Answer>, String> + Send>;

/// The worker's own.
struct Store {
    home: PathBuf,
    /// The world that the first autosave is of.
    latest: Option<u64>,
}

pub struct Folders {
    home: PathBuf,
    jobs: Sender<Job>,
    answers: Arc<Mutex<Receiver<Answer>>>,
    window: Arc<OnceLock<egui::Context>>,
    dialog: Dialog,
}

fn autosave_in(home: &Path, nth: usize) -> PathBuf {
    home.join(format!("autosave-{}.gplate", nth + 1))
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

/// The file is whole before it takes its name, and `make_way` runs just before that.
fn write(path: &Path, bytes: &[u8], make_way: impl FnOnce()) -> Result<(), String> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(folder.join("."), |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        make_way();
        file.persist(path)?;
        io::Result::Ok(())
    };
    write().map_err(|error| format!("cannot write {}: {}", path.display(), error.kind()))
}

impl Store {
    fn autosave(&mut self, world: u64, bytes: &[u8]) -> Result<(), String> {
        write(&autosave_in(&self.home, 0), bytes, || {
            if self.latest.replace(world) != Some(world) {
                for nth in (1..AUTOSAVES).rev() {
                    // There may be fewer.
                    let _ =
                        fs::rename(autosave_in(&self.home, nth - 1), autosave_in(&self.home, nth));
                }
            }
        })
    }
}

impl Folders {
    pub fn new() -> Self {
        let usual = || dirs::data_local_dir().unwrap_or_default().join("gigaplate");
        let home = std::env::var_os("GIGAPLATE_HOME").map_or_else(usual, PathBuf::from);
        let ((jobs, inbox), (outbox, answers)) = (mpsc::channel::<Job>(), mpsc::channel());
        let window = Arc::<OnceLock<egui::Context>>::default();
        let (mut store, woken) = (Store { home: home.clone(), latest: None }, Arc::clone(&window));
        std::thread::spawn(move || {
            for job in inbox {
                if let Some(answer) =
                    job(&mut store).unwrap_or_else(|cause| Some(Answer::Failed(cause)))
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

    fn start(
        &self,
        job: impl FnOnce(&mut Store) -> Result<Option<Answer>, String> + Send + 'static,
    ) {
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
        let failure = |answer| if let Answer::Failed(cause) = answer { Some(cause) } else { None };
        let cause = std::iter::from_fn(|| self.answer()).find_map(failure);
        cause.map_or(Ok(()), |cause| Err(gigaplate_engine::Error::Write(cause).into()))
    }

    /// Puts what is left of a world on the disk, and says where.
    pub fn rescue(&self, timeline: &Timeline) -> String {
        self.wait();
        let (path, mut bytes) = (self.home.join("rescued.gprec"), Vec::new());
        let written = timeline.recording.write(&mut bytes).map_err(|error| error.to_string());
        match written.and_then(|()| write(&path, &bytes, || ())) {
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
            Wish::Resume(nth) => self.start(move |store| read(autosave_in(&store.home, nth))),
            Wish::Autosave(Autosave { world, bytes, .. }) => {
                self.start(move |store| store.autosave(world, &bytes).map(|()| None))
            }
            Wish::KeepLibrary(text) => {
                self.start(move |store| {
                    write(&store.home.join(LIBRARY), text.as_bytes(), || ()).map(|()| None)
                });
            }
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
                write(&path, &file.bytes, || ())?;
                Ok(Some(Answer::Done(format!("Saved {}", path.display()))))
            }),
            None => {}
        }
    }

    fn autosaves(&self) -> Vec<Duration> {
        let written =
            |nth| fs::metadata(autosave_in(&self.home, nth)).and_then(|file| file.modified()).ok();
        (0..AUTOSAVES).map_while(written).map(|time| time.elapsed().unwrap_or_default()).collect()
    }

    fn library(&self) -> Result<(String, String), String> {
        let path = self.home.join(LIBRARY);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(format!("{}: {error}", path.display()))
            }
            text => Ok((path.display().to_string(), text.unwrap_or_default())),
        }
    }
}
