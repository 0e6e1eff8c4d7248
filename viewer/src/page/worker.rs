//! A driver in a worker, so that a long tick on the CPU holds up no frame.

use async_channel::{Receiver, Sender};
use gigaplate_engine::Backend;
use js_sys::{Array, Function, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::host::Host;
use super::wire::{decode, encode};
use crate::world::{Driver, News, Order, Post, Timeline};

#[derive(Serialize, Deserialize)]
enum Report {
    News(News),
    Ended(Option<Box<Timeline>>),
}

/// The page's end. It stands for [`Driver::run`].
pub async fn employ(host: &Host, orders: Receiver<Order>, post: Post) -> Option<Timeline> {
    let (end, ended) = async_channel::bounded(1);
    let hear = Closure::<dyn Fn(Vec<u8>)>::new(move |bytes: Vec<u8>| match decode(&bytes) {
        Report::News(news) => post.send(news),
        Report::Ended(timeline) => _ = end.try_send(timeline),
    });
    host.start_worker(hear.into_js_value());
    while let Ok(order) = orders.recv().await {
        host.tell_worker(encode(&Some(order)));
    }
    host.tell_worker(encode(&None::<Order>));
    ended.recv().await.ok()?.map(|timeline| *timeline)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: &Uint8Array, transfer: &Array);
}

fn report(report: &Report) {
    let message = encode(report);
    post_message(&message, &Array::of1(&message.buffer()));
}

/// The worker's end.
#[wasm_bindgen]
pub struct Hand(Sender<Order>);

#[wasm_bindgen]
impl Hand {
    /// `breathe` gives a promise that lets messages in before it resolves.
    #[wasm_bindgen(constructor)]
    pub fn new(breathe: Function) -> Self {
        let (sender, orders) = async_channel::unbounded();
        let post = Post(Box::new(|news| report(&Report::News(news))));
        let breathe = async move || {
            let promise = breathe.call0(&JsValue::NULL).unwrap_throw();
            JsFuture::from(Promise::from(promise)).await.unwrap_throw();
        };
        spawn_local(async {
            let timeline = Driver::new(Backend::Cpu, orders, post).run(breathe).await;
            report(&Report::Ended(timeline.map(Box::new)));
        });
        Self(sender)
    }

    pub fn take(&self, message: &[u8]) {
        match decode(message) {
            Some(order) => _ = self.0.try_send(order),
            None => _ = self.0.close(),
        }
    }
}
