//! A worker that keeps the lineage of a world on the GPU and packs its snapshots, so that neither
//! holds up a frame.

use gigaplate_engine::viewing::wire::decode;
use gigaplate_engine::viewing::{Call, Helper, HelperState, Reply};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::host::Host;
use super::wire::{encode, post_to_page};

/// The page's side.
pub fn start(host: Host) -> Helper {
    let (call_sender, calls) = async_channel::unbounded::<(Call, Reply)>();
    let (answer_sender, answers) = async_channel::unbounded();
    let on_message =
        Closure::<dyn Fn(Vec<u8>)>::new(move |bytes| _ = answer_sender.try_send(bytes));
    host.start_worker("helper", on_message.into_js_value());
    spawn_local(async move {
        while let Ok((call, reply)) = calls.recv().await {
            host.post_to_worker(encode(&call));
            drop(call);
            let Ok(answer) = answers.recv().await else { return };
            reply(answer);
        }
    });
    Helper::new(move |call, reply| _ = call_sender.try_send((call, reply)))
}

/// The worker's side.
#[wasm_bindgen]
#[derive(Default)]
pub struct WorkerHelper(HelperState);

#[wasm_bindgen]
impl WorkerHelper {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn receive(&mut self, message: &[u8]) {
        post_to_page(&self.0.answer(decode(message))[..].into());
    }
}
