//! The page's storage and dialogs, which `web/app/src/host.ts` implements.

use wasm_bindgen::prelude::*;

use crate::storage::autosaves;
use crate::storage::file::organisms_to_toml;
use crate::storage::link;
use crate::storage::requests::{Autosave, FileRequest, FileResponse, PageRequest, Storage};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn canvas(this: &Host) -> web_sys::HtmlCanvasElement;
    #[wasm_bindgen(method)]
    pub fn describe(this: &Host, world: &str, notices: &str, has_unsaved_work: bool);
    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Host, role: &str, on_message: JsValue);
    #[wasm_bindgen(method, js_name = postToWorker)]
    pub fn post_to_worker(this: &Host, request: js_sys::Uint8Array);

    #[wasm_bindgen(method, js_name = pickFile)]
    fn pick_file(this: &Host);
    #[wasm_bindgen(method)]
    fn save(this: &Host, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn autosave(
        this: &Host,
        name: &str,
        bytes: &[u8],
        origin: Option<String>,
        commands: Option<u32>,
    );
    #[wasm_bindgen(method, js_name = autosaves)]
    fn autosave_names(this: &Host) -> Vec<String>;
    #[wasm_bindgen(method)]
    fn resume(this: &Host, name_patterns: Vec<String>);
    #[wasm_bindgen(method, js_name = addToHistory)]
    fn add_to_history(this: &Host, name_patterns: Vec<String>);
    #[wasm_bindgen(method, js_name = library)]
    fn library_text(this: &Host) -> String;
    /// Returns the error message if it fails.
    #[wasm_bindgen(method, js_name = saveLibrary)]
    fn store_library(this: &Host, text: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = offerLink)]
    fn offer_link(this: &Host, text: &str, fragment: &str);
    #[wasm_bindgen(method, js_name = offerFile)]
    fn offer_file(this: &Host, text: &str, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = showCheck)]
    fn show_check(this: &Host);

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    pub fn log_error(text: &str);
}

#[wasm_bindgen(js_name = filesToResume)]
pub fn files_to_resume(
    names: Vec<String>,
    name_patterns: Vec<String>,
) -> Result<Vec<String>, JsError> {
    let found = autosaves::files_to_resume(&names, &name_patterns);
    if found.is_empty() { Err(JsError::new(autosaves::NOT_FOUND_MESSAGE)) } else { Ok(found) }
}

#[wasm_bindgen]
pub fn obsolete(names: Vec<String>, name: &str, origin: Option<String>) -> Vec<String> {
    autosaves::obsolete(&names, name, origin.as_deref())
}

#[wasm_bindgen]
pub fn snapshots(names: Vec<String>) -> Vec<String> {
    autosaves::snapshots(&names)
}

impl Host {
    fn handle_page_request(&self, request: PageRequest) {
        match request {
            PageRequest::ShareWorld(world, name) => match link::for_world(&world) {
                Some((fragment, has_text)) => {
                    let about_text = match (has_text, &world.text) {
                        (true, _) => " It also holds the scenario's text.",
                        (false, Some(_)) => " The scenario's text is too long to go with it.",
                        (false, None) => "",
                    };
                    self.offer_link(
                        &format!("Whoever opens this link sees the same history, up to this tick, from where you are looking.{about_text}"),
                        &fragment,
                    )
                }
                None => self.offer_file(
                    "This history is too long for a link. Send its recording, which repeats it just the same.",
                    &name,
                    &world.recording,
                ),
            },
            PageRequest::ShareOrganism(organism) => self.offer_link(
                &format!("This link puts {} in the lab of whoever opens it.", organism.name),
                &link::for_organism(&organisms_to_toml(&[organism])),
            ),
            PageRequest::ShowBrowserCheck => self.show_check(),
            PageRequest::AddToHistory(name_patterns) => self.add_to_history(name_patterns),
        }
    }
}

impl Storage for Host {
    fn request(&mut self, request: FileRequest) {
        match request {
            FileRequest::PickFile => self.pick_file(),
            FileRequest::Save(file) => self.save(&file.name, &file.bytes),
            FileRequest::Autosave(Autosave { file, origin, commands }) => {
                self.autosave(&file.name, &file.bytes, origin, commands)
            }
            FileRequest::Resume(name_patterns) => self.resume(name_patterns),
            FileRequest::Page(request) => self.handle_page_request(request),
        }
    }

    /// Responses arrive with the page's other events instead, which keeps them in order.
    fn poll_response(&mut self) -> Option<FileResponse> {
        None
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<String> {
        self.autosave_names()
    }

    fn library(&self) -> Result<(String, String), String> {
        Ok(("The library".into(), self.library_text()))
    }

    fn save_library(&self, text: &str) -> Result<(), String> {
        self.store_library(text).map_or(Ok(()), Err)
    }
}
