// The thread on which a world runs when it has no GPU. Its first message is the compiled module.

import { initSync, onPanic, WorkerDriver } from "./wasm/gigaplate_app.js";

export type FromWorker = Uint8Array | { crash: string };

let driver: WorkerDriver | undefined;

/** Yields so that pending messages are delivered. A timer would take 4 ms. */
function yieldNow(): Promise<unknown> {
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}
const { port1, port2 } = new MessageChannel();

// Running out of memory traps with no panic.
self.onunhandledrejection = ({ reason }) => postMessage({ crash: String(reason) });

self.onmessage = ({ data }: MessageEvent<WebAssembly.Module | Uint8Array>) => {
  if (data instanceof Uint8Array) return driver?.receive(data);
  initSync({ module: data });
  onPanic((crash: string) => postMessage({ crash }));
  driver = new WorkerDriver(yieldNow);
};
