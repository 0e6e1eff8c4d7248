//! Files, storage and dialogs, as `web/app/src/host.ts` provides them.

use wasm_bindgen::prelude::*;

use crate::files::{Answer, Autosave, Favour, Files, Wish, file_of};
use crate::{autosaves, share};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn canvas(this: &Host) -> web_sys::HtmlCanvasElement;
    #[wasm_bindgen(method)]
    pub fn describe(this: &Host, world: &str, notices: &str, has_unsaved_work: bool);
    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Host, hear: JsValue);
    #[wasm_bindgen(method, js_name = tellWorker)]
    pub fn tell_worker(this: &Host, order: js_sys::Uint8Array);

    #[wasm_bindgen(method)]
    fn choose(this: &Host);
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
    fn resume(this: &Host, wanted: Vec<String>);
    #[wasm_bindgen(method)]
    fn enter(this: &Host, wanted: Vec<String>);
    #[wasm_bindgen(method, js_name = library)]
    fn library_text(this: &Host) -> String;
    /// Gives the cause if it fails.
    #[wasm_bindgen(method, js_name = keepLibrary)]
    fn store_library(this: &Host, text: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = offerLink)]
    fn offer_link(this: &Host, words: &str, fragment: &str);
    #[wasm_bindgen(method, js_name = offerFile)]
    fn offer_file(this: &Host, words: &str, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = showCheck)]
    fn show_check(this: &Host);

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    pub fn complain(text: &str);
}

#[wasm_bindgen(js_name = filesOf)]
pub fn files_of(names: Vec<String>, wanted: Vec<String>) -> Result<Vec<String>, JsError> {
    let files = autosaves::files_of(&names, &wanted);
    if files.is_empty() { Err(JsError::new(autosaves::GONE)) } else { Ok(files) }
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
    fn grant(&self, favour: Favour) {
        match favour {
            Favour::ShareWorld(file, outlook) => match share::of_world(&file.bytes, outlook) {
                Some(fragment) => self.offer_link(
                    "Whoever opens this link sees the same history, up to this tick, from where you are looking.",
                    &fragment,
                ),
                None => self.offer_file(
                    "This history is too long for a link. Send its recording, which repeats it just the same.",
                    &file.name,
                    &file.bytes,
                ),
            },
            Favour::ShareOrganism(organism) => self.offer_link(
                &format!("This link puts {} in the lab of whoever opens it.", organism.name),
                &share::of_organism(&file_of(&[organism])),
            ),
            Favour::ShowCheck => self.show_check(),
            Favour::Enter(wanted) => self.enter(wanted),
        }
    }
}

impl Files for Host {
    fn ask(&mut self, wish: Wish) {
        match wish {
            Wish::Choose => self.choose(),
            Wish::Save(file) => self.save(&file.name, &file.bytes),
            Wish::Autosave(Autosave { file, origin, commands }) => {
                self.autosave(&file.name, &file.bytes, origin, commands)
            }
            Wish::Resume(wanted) => self.resume(wanted),
            Wish::OfPage(favour) => self.grant(favour),
        }
    }

    /// They come with the page's other events, to keep their order.
    fn answer(&mut self) -> Option<Answer> {
        None
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<String> {
        self.autosave_names()
    }

    fn library(&self) -> Result<(String, String), String> {
        Ok(("The library".into(), self.library_text()))
    }

    fn keep_library(&self, text: &str) -> Result<(), String> {
        self.store_library(text).map_or(Ok(()), Err)
    }
}
