// The page's other thread. It drives a world that has no GPU, and helps one that has.

import { initSync, onPanic, WorkerDriver, WorkerHelper } from "./wasm/gigaplate_app.js";

/** Its first message. */
export type Start = { role: "driver" | "helper"; module: WebAssembly.Module };
export type FromWorker = Uint8Array | { crash: string };

let receiver: WorkerDriver | WorkerHelper | undefined;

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

self.onmessage = ({ data }: MessageEvent<Start | Uint8Array>) => {
  if (data instanceof Uint8Array) return receiver?.receive(data);
  initSync({ module: data.module });
  onPanic((crash: string) => postMessage({ crash }));
  receiver = data.role === "driver" ? new WorkerDriver(yieldNow) : new WorkerHelper();
};
