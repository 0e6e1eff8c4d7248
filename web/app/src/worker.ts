// The thread on which a world runs when it has no GPU. Its first message is the compiled module.

import { Hand, initSync, onPanic } from "./wasm/gigaplate_app.js";

export type FromWorker = Uint8Array | { crash: string };

let hand: Hand | undefined;

/** Lets messages in. A timer would do, but takes 4 ms. */
function breathe(): Promise<unknown> {
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}
const { port1, port2 } = new MessageChannel();

// Running out of memory traps with no panic.
self.onunhandledrejection = ({ reason }) => postMessage({ crash: String(reason) });

self.onmessage = ({ data }: MessageEvent<WebAssembly.Module | Uint8Array>) => {
  if (data instanceof Uint8Array) return hand?.take(data);
  initSync({ module: data });
  onPanic((crash: string) => postMessage({ crash }));
  hand = new Hand(breathe);
};
