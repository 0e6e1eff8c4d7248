//! Files, storage and dialogs, as `web/app/src/host.ts` provides them.

use std::time::Duration;

use wasm_bindgen::prelude::*;

use crate::files::{AUTOSAVES, Answer, Autosave, Favour, Files, Wish, file_of};
use crate::share;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn canvas(this: &Host) -> web_sys::HtmlCanvasElement;
    #[wasm_bindgen(method)]
    pub fn describe(this: &Host, world: &str, notices: &str);
    #[wasm_bindgen(method, js_name = startWorker)]
    pub fn start_worker(this: &Host, hear: JsValue);
    #[wasm_bindgen(method, js_name = tellWorker)]
    pub fn tell_worker(this: &Host, order: js_sys::Uint8Array);

    #[wasm_bindgen(method)]
    fn choose(this: &Host);
    #[wasm_bindgen(method)]
    fn save(this: &Host, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn autosave(this: &Host, world: u64, bytes: &[u8], is_last: bool, most: usize);
    #[wasm_bindgen(method, js_name = autosaveAges)]
    fn autosave_ages(this: &Host) -> Vec<f64>;
    #[wasm_bindgen(method)]
    fn resume(this: &Host, nth: usize);
    #[wasm_bindgen(method, js_name = library)]
    fn library_text(this: &Host) -> String;
    #[wasm_bindgen(method, js_name = keepLibrary)]
    fn keep_library(this: &Host, text: &str);
    #[wasm_bindgen(method, js_name = offerLink)]
    fn offer_link(this: &Host, words: &str, fragment: &str);
    #[wasm_bindgen(method, js_name = offerFile)]
    fn offer_file(this: &Host, words: &str, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = showCheck)]
    fn show_check(this: &Host);

    #[wasm_bindgen(js_namespace = console, js_name = error)]
    pub fn complain(text: &str);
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
        }
    }
}

impl Files for Host {
    fn ask(&mut self, wish: Wish) {
        match wish {
            Wish::Choose => self.choose(),
            Wish::Save(file) => self.save(&file.name, &file.bytes),
            Wish::Autosave(Autosave { world, bytes, is_last }) => {
                self.autosave(world, &bytes, is_last, AUTOSAVES)
            }
            Wish::Resume(nth) => self.resume(nth),
            Wish::KeepLibrary(text) => self.keep_library(&text),
            Wish::OfPage(favour) => self.grant(favour),
        }
    }

    /// They come with the page's other events, to keep their order.
    fn answer(&mut self) -> Option<Answer> {
        None
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<Duration> {
        let age = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.autosave_ages().into_iter().map(age).collect()
    }

    fn library(&self) -> Result<(String, String), String> {
        Ok(("The library".into(), self.library_text()))
    }
}
