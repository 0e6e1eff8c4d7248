// What the viewer asks of the page. `viewer/src/page/host.rs` declares the same methods.

import { type Autosave, keepAutosave, readAutosaves } from "./autosaves.js";
import { checkBrowser, list } from "./check.js";
import { download, element, mebibytes, messageOf } from "./dom.js";
import { offerFile, offerLink } from "./sharing.js";
import { Page } from "./wasm/gigaplate_app.js";
import type { FromWorker } from "./worker.js";

type Bytes = Uint8Array<ArrayBuffer>;

const LIBRARY = "gigaplate.library";
/** A quarter of what WebAssembly can address, since a file is held beside its world. */
const MOST_BYTES = 1 << 30;

export class Host {
  readonly page = new Page(this);
  #autosaves: Autosave[] = [];
  #visit = 0;
  /** The world whose autosave has been said to fail. */
  #unsavable?: string;
  #worker?: Worker;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly crash: (cause: string) => void,
  ) {}

  /** Opens what this entry of the tab's history stands for: its autosave, or else its link. */
  async begin(): Promise<void> {
    // The start-up check reports storage that fails.
    this.#autosaves = await readAutosaves().catch(() => []);
    const own = this.#autosaves.findIndex(({ key }) => key === history.state?.autosave);
    if (own < 0) return this.page.follow(location.hash);
    this.page.say("This is the world as it was last autosaved.");
    await this.resume(own);
  }

  /** Pictures go with any other file, for a scenario to name. */
  async open(files: File[]): Promise<void> {
    const isPicture = (file: File) => /\.png$/i.test(file.name);
    const [main = files[0], second] = files.filter((file) => !isPicture(file));
    if (!main) return;
    if (second) return this.page.refuse("Open one file at a time, with any pictures that it names.");
    try {
      const bytes = files.reduce((sum, file) => sum + file.size, 0);
      if (bytes > MOST_BYTES) throw new Error(`it has ${mebibytes(bytes)}, and a page opens ${mebibytes(MOST_BYTES)}`);
      const ordered = [main, ...files.filter((file) => file !== main)];
      const contents = await Promise.all(ordered.map(async (file) => new Uint8Array(await file.arrayBuffer())));
      const names = ordered.map((file) => file.name);
      this.page.open(names, contents);
    } catch (error) {
      this.page.refuse(`${main.name}: ${messageOf(error)}`);
    }
  }

  /** A new one each time, since a canvas keeps its first context for good. */
  canvas(): HTMLCanvasElement {
    const canvas = Object.assign(document.createElement("canvas"), { id: "world", role: "application" });
    canvas.addEventListener("webglcontextlost", () => canvas.isConnected && this.page.lose("WebGL has stopped"));
    element("world").replaceWith(canvas);
    this.#visit = Date.now();
    return canvas;
  }

  startWorker(hear: (news: Uint8Array) => void): void {
    this.#worker?.terminate();
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) =>
      data instanceof Uint8Array ? hear(data) : this.crash(data.crash);
    this.#worker.onerror = (event) => this.crash(event.message ?? "its worker could not be loaded");
    this.#worker.postMessage(this.module);
  }

  tellWorker(order: Bytes): void {
    this.#worker?.postMessage(order, [order.buffer]);
  }

  describe(world: string, notices: string): void {
    if (!element("curtain").hidden && element("reload").hidden) {
      element("curtain").hidden = true;
      // Taking the focus would scroll a page that embeds this one.
      if (window === top) element("world").focus();
    }
    element("world").ariaLabel = world;
    if (element("spoken").textContent !== notices) element("spoken").textContent = notices;
  }

  choose(): void {
    element("chooser").click();
  }

  save(name: string, bytes: Bytes): void {
    download(name, new Blob([bytes]));
  }

  offerLink = offerLink;

  offerFile(words: string, name: string, bytes: Bytes): void {
    offerFile(words, name, new Blob([bytes]));
  }

  async showCheck(): Promise<void> {
    list(await checkBrowser(), element("later-check"));
    element<HTMLDialogElement>("check").showModal();
  }

  async autosave(world: bigint, bytes: Bytes, isLast: boolean, most: number): Promise<void> {
    // `bytes` is a view of the module's memory, and must be copied before any waiting.
    const [key, file] = [`${this.#visit}-${world}`, new Blob([bytes])];
    try {
      await keepAutosave({ key, time: Date.now(), file }, most);
      if (!isLast) history.replaceState({ autosave: key }, "");
      this.#autosaves = await readAutosaves();
    } catch (error) {
      if (this.#unsavable === key) return;
      this.#unsavable = key;
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      const cause = isFull ? `is too small for its ${mebibytes(file.size)}` : `fails: ${messageOf(error)}`;
      this.page.warn(`This world is not autosaved. Keep it with World, then Save. The browser's storage ${cause}`);
    }
  }

  /** In seconds, the latest first. */
  autosaveAges(): Float64Array {
    return Float64Array.from(this.#autosaves, ({ time }) => (Date.now() - time) / 1000);
  }

  async resume(nth: number): Promise<void> {
    // Another tab may have replaced it since it was listed.
    const wanted = this.#autosaves[nth]?.key;
    const found = (await readAutosaves()).find(({ key }) => key === wanted);
    if (!found) return this.page.refuse("That autosave has made way for a newer one.");
    await this.open([new File([found.file], "autosave.gplate")]);
  }

  library(): string {
    try {
      return localStorage.getItem(LIBRARY) ?? "";
    } catch {
      return "";
    }
  }

  keepLibrary(text: string): void {
    try {
      localStorage.setItem(LIBRARY, text);
    } catch (error) {
      this.page.warn(`The library will not outlast this tab: ${messageOf(error)}`);
    }
  }
}
