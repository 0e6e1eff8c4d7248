//! A driver in a worker, so that a long tick on the CPU holds up no frame.

use async_channel::{Receiver, Sender};
use gigaplate_engine::Backend;
use gigaplate_engine::viewing::wire::decode;
use js_sys::{Function, Promise};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::host::Host;
use super::wire::encode;
use crate::world::driver::Driver;
use crate::world::messages::{Request, Update, UpdateSender};
use crate::world::timeline::Timeline;

#[derive(Serialize, Deserialize)]
enum WorkerMessage {
    Update(Update),
    Ended(Option<Box<Timeline>>),
}

/// The page's side: like [`Driver::run`], but in a worker.
pub async fn run_in_worker(
    host: &Host,
    requests: Receiver<Request>,
    updates: UpdateSender,
) -> Option<Timeline> {
    let (end, ended) = async_channel::bounded(1);
    let on_message = Closure::<dyn Fn(Vec<u8>)>::new(move |bytes: Vec<u8>| match decode(&bytes) {
        WorkerMessage::Update(update) => updates.send(update),
        WorkerMessage::Ended(timeline) => _ = end.try_send(timeline),
    });
    host.start_worker("driver", on_message.into_js_value());
    while let Ok(request) = requests.recv().await {
        host.post_to_worker(encode(&Some(request)));
    }
    host.post_to_worker(encode(&None::<Request>));
    ended.recv().await.ok()?.map(|timeline| *timeline)
}

fn post_to_page(message: &WorkerMessage) {
    super::wire::post_to_page(&encode(message));
}

/// The worker's side.
#[wasm_bindgen]
pub struct WorkerDriver(Sender<Request>);

#[wasm_bindgen]
impl WorkerDriver {
    /// `yield_now` returns a promise that resolves once pending messages have been delivered.
    #[wasm_bindgen(constructor)]
    pub fn new(yield_now: Function) -> Self {
        let (sender, requests) = async_channel::unbounded();
        let updates = UpdateSender(Box::new(|update| post_to_page(&WorkerMessage::Update(update))));
        let yield_now = async move || {
            let promise = yield_now.call0(&JsValue::NULL).unwrap_throw();
            JsFuture::from(Promise::from(promise)).await.unwrap_throw();
        };
        spawn_local(async {
            let timeline = Driver::new(Backend::Cpu, requests, updates).run(yield_now).await;
            post_to_page(&WorkerMessage::Ended(timeline.map(Box::new)));
        });
        Self(sender)
    }

    pub fn receive(&self, message: &[u8]) {
        match decode(message) {
            Some(request) => _ = self.0.try_send(request),
            None => _ = self.0.close(),
        }
    }
}
