//! Choosing a file. It is drawn in the window, so it needs nothing of the desktop.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Context, Id, Key, Modal, ScrollArea, TextEdit, Ui};

use crate::files::File;

const EXTENSIONS: [&str; 4] = ["gplate", "gprec", "toml", "png"];
const MOST_LISTED: usize = 2000;

pub enum Choice {
    Open(PathBuf),
    Save(PathBuf, File),
}

#[derive(Default)]
pub struct Dialog {
    /// Empty until it is first shown.
    folder: PathBuf,
    /// Whether each is a file, and its name.
    entries: Vec<(bool, String)>,
    request: Option<Request>,
}

struct Request {
    to_save: Option<File>,
    name: String,
    is_new: bool,
    /// The name that the user has been told exists.
    warned: Option<String>,
}

impl Dialog {
    pub fn begin(&mut self, to_save: Option<File>) {
        let name = to_save.as_ref().map(|file| file.name.clone()).unwrap_or_default();
        self.request = Some(Request { to_save, name, is_new: true, warned: None });
        self.enter(&std::env::current_dir().unwrap_or_default().join(&self.folder));
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let is_ours = |path: &Path| {
            path.extension()
                .is_some_and(|end| EXTENSIONS.iter().any(|ours| end.eq_ignore_ascii_case(ours)))
        };
        let entry = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
            (path.is_dir() || is_ours(&path)).then(|| (!path.is_dir(), name))
        };
        let found = std::fs::read_dir(folder).into_iter().flatten().flatten();
        self.entries = found.filter_map(|found| entry(found.path())).take(MOST_LISTED).collect();
        self.entries.sort();
        self.entries.insert(0, (false, "..".to_owned()));
    }

    pub fn show(&mut self, ctx: &Context) -> Option<Choice> {
        let mut request = self.request.take()?;
        let modal = Modal::new(Id::unique("file")).show(ctx, |ui| self.contents(ui, &mut request));
        let path = self.folder.join(request.name.trim());
        match modal.inner {
            Some(false) => return None,
            None if modal.should_close() => return None,
            None => {}
            Some(true) if path.is_dir() => {
                self.enter(&path);
                request.name =
                    request.to_save.as_ref().map(|file| file.name.clone()).unwrap_or_default();
                request.is_new = true;
            }
            Some(true) => match request.to_save {
                None => return Some(Choice::Open(path)),
                Some(file) if !path.exists() || request.warned.as_ref() == Some(&request.name) => {
                    return Some(Choice::Save(path, file));
                }
                Some(_) => request.warned = Some(request.name.clone()),
            },
        }
        self.request = Some(request);
        None
    }

    /// Whether the user has accepted or cancelled, if either.
    fn contents(&mut self, ui: &mut Ui, request: &mut Request) -> Option<bool> {
        ui.set_width((ui.ctx().content_rect().width() - 40.0).clamp(100.0, 480.0));
        let verb = if request.to_save.is_some() { "Save" } else { "Open" };
        ui.heading(verb);
        ui.weak(self.folder.display().to_string());
        let (mut accepted, mut entered) = (false, None);
        ScrollArea::vertical().max_height(260.0).auto_shrink(false).show(ui, |ui| {
            for (is_file, name) in &self.entries {
                let shown = if *is_file { name.clone() } else { format!("{name}/") };
                let row = ui.selectable_label(request.name == *name, shown);
                if row.clicked() && *is_file {
                    (request.name, accepted) = (name.clone(), row.double_clicked());
                } else if row.clicked() {
                    entered = Some(self.folder.join(name));
                }
            }
        });
        entered.into_iter().for_each(|folder| self.enter(&folder));
        let field = TextEdit::singleline(&mut request.name).hint_text("a name, or a whole path");
        let mut field = field.desired_width(f32::INFINITY).show(ui);
        // A new dialog's first pass only measures it.
        if request.is_new && !ui.is_sizing_pass() {
            let whole =
                CCursorRange::two(CCursor::new(0), CCursor::new(request.name.chars().count()));
            field.state.cursor.set_char_range(Some(whole));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
            request.is_new = false;
        }
        accepted |= field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let replaces = request.warned.as_ref() == Some(&request.name);
        if replaces {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists.");
        }
        ui.horizontal(|ui| {
            accepted |= ui.button(if replaces { "Replace" } else { verb }).clicked();
            if ui.button("Cancel").clicked() { Some(false) } else { accepted.then_some(true) }
        })
        .inner
    }
}
