//! The file dialog. It is drawn in the window, so it needs no desktop toolkit.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Key, Modal, ScrollArea, TextEdit, Ui};

use crate::storage::file::File;
use crate::ui::theme;

const EXTENSIONS: [&str; 4] = ["gplate", "gprec", "toml", "png"];
const MAX_LISTED: usize = 2000;

pub enum Choice {
    Open(PathBuf),
    Save(PathBuf, File),
}

#[derive(Default)]
pub struct Dialog {
    /// Empty until it is first shown.
    folder: PathBuf,
    /// For each entry of the folder: whether it is a file, and its name.
    entries: Vec<(bool, String)>,
    prompt: Option<Prompt>,
}

struct Prompt {
    to_save: Option<File>,
    name: String,
    is_new: bool,
    /// The name of an existing file that the user has been warned about.
    warned: Option<String>,
}

impl Dialog {
    pub fn open(&mut self, to_save: Option<File>) {
        let name = to_save.as_ref().map(|file| file.name.clone()).unwrap_or_default();
        self.prompt = Some(Prompt { to_save, name, is_new: true, warned: None });
        self.open_folder(&std::env::current_dir().unwrap_or_default().join(&self.folder));
    }

    fn open_folder(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let is_supported = |path: &Path| {
            path.extension().is_some_and(|extension| {
                EXTENSIONS.iter().any(|supported| extension.eq_ignore_ascii_case(supported))
            })
        };
        let entry = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
            (path.is_dir() || is_supported(&path)).then(|| (!path.is_dir(), name))
        };
        let found = std::fs::read_dir(folder).into_iter().flatten().flatten();
        self.entries = found.filter_map(|found| entry(found.path())).take(MAX_LISTED).collect();
        self.entries.sort();
        self.entries.insert(0, (false, "..".to_owned()));
    }

    pub fn show(&mut self, ctx: &Context) -> Option<Choice> {
        let mut prompt = self.prompt.take()?;
        let modal =
            Modal::new(Id::unique("file")).show(ctx, |ui| self.show_contents(ui, &mut prompt));
        let path = self.folder.join(prompt.name.trim());
        match modal.inner {
            Some(false) => return None,
            None if modal.should_close() => return None,
            None => {}
            Some(true) if path.is_dir() => {
                self.open_folder(&path);
                prompt.name =
                    prompt.to_save.as_ref().map(|file| file.name.clone()).unwrap_or_default();
                prompt.is_new = true;
            }
            Some(true) => match prompt.to_save {
                None => return Some(Choice::Open(path)),
                Some(file) if !path.exists() || prompt.warned.as_ref() == Some(&prompt.name) => {
                    return Some(Choice::Save(path, file));
                }
                Some(_) => prompt.warned = Some(prompt.name.clone()),
            },
        }
        self.prompt = Some(prompt);
        None
    }

    /// Returns true if the user accepts, false if they cancel, and None otherwise.
    fn show_contents(&mut self, ui: &mut Ui, prompt: &mut Prompt) -> Option<bool> {
        theme::fit_width(ui, ui.ctx().content_rect(), 480.0);
        let title = if prompt.to_save.is_some() { "Save" } else { "Open" };
        ui.heading(title);
        ui.weak(self.folder.display().to_string());
        let (mut accepted, mut entered) = (false, None);
        ScrollArea::vertical().max_height(260.0).auto_shrink(false).show(ui, |ui| {
            for (is_file, name) in &self.entries {
                let shown = if *is_file { name.clone() } else { format!("{name}/") };
                let row = ui.selectable_label(prompt.name == *name, shown);
                if row.clicked() && *is_file {
                    (prompt.name, accepted) = (name.clone(), row.double_clicked());
                } else if row.clicked() {
                    entered = Some(self.folder.join(name));
                }
            }
        });
        entered.into_iter().for_each(|folder| self.open_folder(&folder));
        let field = TextEdit::singleline(&mut prompt.name).hint_text("a name, or a whole path");
        let mut field = field.desired_width(f32::INFINITY).show(ui);
        // egui's first pass over a new dialog only measures it, and cannot take the focus.
        if prompt.is_new && !ui.is_sizing_pass() {
            theme::select_all(ui.ctx(), &mut field, &prompt.name);
            field.response.request_focus();
            prompt.is_new = false;
        }
        accepted |= field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let replaces = prompt.warned.as_ref() == Some(&prompt.name);
        if replaces {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists.");
        }
        ui.horizontal(|ui| {
            accepted |= ui.button(if replaces { "Replace" } else { title }).clicked();
            if ui.button("Cancel").clicked() { Some(false) } else { accepted.then_some(true) }
        })
        .inner
    }
}
