// Starting the viewer: check the browser, fetch the module, and pass on what happens to the page.

import { checkBrowser, showFindings } from "./check.js";
import { element, messageOf } from "./dom.js";
import { Host } from "./host.js";
import init, { onPanic, type Page } from "./wasm/gigaplate_app.js";

let page: Page | undefined;

/** For tests: the viewer's controls with their labels and places, as JSON. It is empty until they are known. */
export function controls(): string {
  return page?.controls() ?? "";
}

/** Only the first failure is shown, since the rest follow from it. */
function fail(text: string): void {
  if (!element("reload").hidden) return;
  Object.assign(element("state"), { textContent: text, className: "warning" });
  element("download").hidden = true;
  element("splash").hidden = element("reload").hidden = false;
}

function crash(cause: string): void {
  fail(`Gigaplate has stopped, perhaps for lack of memory. Reloading brings back the last autosave. (${cause})`);
}

async function fetchModule(): Promise<ArrayBuffer> {
  const response = await fetch(new URL("wasm/gigaplate_app_bg.wasm", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${response.url} gives status ${response.status}`);
  // Content-Length would be the compressed size, so the build writes the real one into the page.
  const bar = Object.assign(element<HTMLProgressElement>("download"), {
    max: Number(document.body.dataset.moduleBytes),
  });
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bar.value += chunk.length;
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

function listen(host: Host): void {
  const chooser = element<HTMLInputElement>("chooser");
  chooser.onchange = () => {
    void host.open([...(chooser.files ?? [])]);
    chooser.value = "";
  };
  const onDrop = (event: DragEvent) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void host.open([...(event.dataTransfer?.files ?? [])]);
  };
  for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrop, { capture: true });
  addEventListener("popstate", () => void host.openCurrentEntry());
  addEventListener("focus", () => void host.refresh());
  addEventListener("beforeunload", (event) => host.hasUnsavedWork && event.preventDefault());
  addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && crash(error.message));
  // Ctrl+E exports the recording, and a browser would also take it to its search bar.
  addEventListener(
    "keydown",
    (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "e") event.preventDefault();
    },
    { capture: true },
  );
}

function backendFor(host: Host): string {
  const backend = new URLSearchParams(location.search).get("backend")?.trim().toLowerCase() ?? "auto";
  if (!["auto", "gpu", "cpu"].includes(backend)) host.page.warn("In the address, backend must be auto, gpu or cpu.");
  return backend;
}

async function start(): Promise<void> {
  const checking = checkBrowser().then((check) => (showFindings(check, element("first-check")), check));
  const [check, bytes] = await Promise.all([checking, fetchModule()]);
  if (!check.WebAssembly.works) throw new Error("it needs WebAssembly with SIMD");
  const module = await WebAssembly.compile(bytes);
  await init({ module_or_path: module });
  onPanic(crash);
  const host = new Host(module, crash);
  page = host.page;
  listen(host);
  const backend = backendFor(host);
  await host.openCurrentEntry();
  await host.page.show(backend);
}

element("reload").onclick = () => location.reload();
start().catch((error: unknown) => fail(`Gigaplate cannot run: ${messageOf(error)}`));
