// What the viewer asks of the page. `viewer/src/page/host.rs` declares the same methods.

import { keepAutosave, listAutosaves, readAutosaves, removeAutosaves } from "./autosaves.js";
import { checkBrowser, list } from "./check.js";
import { download, element, mebibytes, messageOf } from "./dom.js";
import { offerFile, offerLink } from "./sharing.js";
import { filesOf, obsolete, Page, snapshots } from "./wasm/gigaplate_app.js";
import type { FromWorker } from "./worker.js";

type Bytes = Uint8Array<ArrayBuffer>;

const LIBRARY = "gigaplate.library";
/** A quarter of what WebAssembly can address, since a file is held beside its world. */
const MOST_BYTES = 1 << 30;

export class Host {
  readonly page = new Page(this);
  hasUnsavedWork = false;
  #autosaves: string[] = [];
  /** How to resume the world that is shown. */
  #shown: string[] = [];
  /** Whether the next world belongs to this entry of the tab's history, and needs none of its own. */
  #isArriving = false;
  #hasAskedToPersist = false;
  #worker?: Worker;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly crash: (cause: string) => void,
  ) {}

  /** Opens what this entry of the tab's history stands for: its autosave, or else its link. */
  async begin(): Promise<void> {
    const wanted = [(history.state?.autosave as string | string[] | undefined) ?? []].flat();
    this.#isArriving = true;
    // A link may be refused, and then this entry stands for the world that stays.
    if (!wanted.length && this.#shown.length) history.replaceState({ autosave: this.#shown }, "");
    await this.refresh();
    if (!wanted.length) return this.page.follow(location.hash);
    if (await this.resume(wanted)) this.page.say("This is the world as you left it.");
  }

  /** Gives each world an entry in the tab's history, so that Back returns to the one before. */
  enter(wanted: string[]): void {
    const isSame = wanted[0] === this.#shown[0];
    if (this.#isArriving || isSame) history.replaceState({ autosave: wanted }, "");
    else history.pushState({ autosave: wanted }, "", location.pathname + location.search);
    [this.#shown, this.#isArriving] = [wanted, false];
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
      await this.#pass([main, ...files.filter((file) => file !== main)]);
    } catch (error) {
      this.page.refuse(`${main.name}: ${messageOf(error)}`);
    }
  }

  async #pass(files: File[]): Promise<void> {
    const contents = await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
    const names = files.map((file) => file.name);
    this.page.open(names, contents);
  }

  /** A new one each time, since a canvas keeps its first context for good. */
  canvas(): HTMLCanvasElement {
    const canvas = Object.assign(document.createElement("canvas"), { id: "world", role: "application" });
    canvas.addEventListener("webglcontextlost", () => canvas.isConnected && this.page.lose("WebGL has stopped"));
    element("world").replaceWith(canvas);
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

  describe(world: string, notices: string, hasUnsavedWork: boolean): void {
    this.hasUnsavedWork = hasUnsavedWork;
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

  async autosave(name: string, bytes: Bytes, origin?: string, commands?: number): Promise<void> {
    // `bytes` is a view of the module's memory, and must be copied before any waiting.
    const file = new Blob([bytes]);
    this.#persist();
    const keep = () => keepAutosave(name, file, (names) => obsolete(names, name, origin));
    const isFull = (error: unknown) => error instanceof DOMException && error.name === "QuotaExceededError";
    try {
      await keep().catch(async (error: unknown) => {
        if (commands === undefined || !isFull(error)) throw error;
        await removeAutosaves(snapshots).then(keep);
      });
      this.page.autosaved(commands);
    } catch (error) {
      const cause = isFull(error) ? "is too small." : `fails: ${messageOf(error)}`;
      this.page.autosaved(commands, `The browser's storage ${cause}`);
    }
    await this.refresh();
  }

  /** Asks that storage be spared when the disk is short. Firefox asks the user, so it waits until they have acted. */
  #persist(): void {
    if (this.#hasAskedToPersist || !isSecureContext || !navigator.userActivation?.hasBeenActive) return;
    this.#hasAskedToPersist = true;
    navigator.storage.persist().catch(() => undefined);
  }

  /** Other tabs change the list too. The start-up check reports storage that fails. */
  async refresh(): Promise<void> {
    this.#autosaves = await listAutosaves().catch(() => []);
  }

  autosaves(): string[] {
    return this.#autosaves;
  }

  /** Says whether it was there. */
  async resume(wanted: string[]): Promise<boolean> {
    try {
      await this.#pass(await readAutosaves((names) => filesOf(names, wanted)));
      return true;
    } catch (error) {
      this.page.refuse(messageOf(error));
      return false;
    }
  }

  library(): string {
    try {
      return localStorage.getItem(LIBRARY) ?? "";
    } catch {
      return "";
    }
  }

  keepLibrary(text: string): string | undefined {
    try {
      localStorage.setItem(LIBRARY, text);
      this.#persist();
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }
}
