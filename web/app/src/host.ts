// What the viewer asks of the page. `viewer/src/page/host.rs` declares the same methods.

import { keepAutosave, listAutosaves, readAutosaves, removeAutosaves } from "./autosaves.js";
import { checkBrowser, showFindings } from "./check.js";
import { download, element, mebibytes, messageOf } from "./dom.js";
import { offerFile, offerLink } from "./sharing.js";
import { filesToResume, obsolete, Page, snapshots } from "./wasm/gigaplate_app.js";
import type { FromWorker, Start } from "./worker.js";

type Bytes = Uint8Array<ArrayBuffer>;

const LIBRARY = "gigaplate.library";
/** A quarter of what WebAssembly can address, since a file is held beside its world. */
const MAX_BYTES = 1 << 30;

export class Host {
  readonly page = new Page(this);
  hasUnsavedWork = false;
  #autosaves: string[] = [];
  /** The autosave name patterns of the world that is shown. */
  #shown: string[] = [];
  /** Whether the next world takes over the current entry of the tab's history, instead of adding one. */
  #replacesEntry = false;
  #hasAskedToPersist = false;
  #worker?: Worker;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly crash: (cause: string) => void,
  ) {}

  /** Opens the current entry of the tab's history: its autosave, or else its link. */
  async openCurrentEntry(): Promise<void> {
    const patterns = [(history.state?.autosave as string | string[] | undefined) ?? []].flat();
    this.#replacesEntry = true;
    // If the link fails to open, this entry should resume the world that is still shown.
    if (!patterns.length && this.#shown.length) history.replaceState({ autosave: this.#shown }, "");
    await this.refresh();
    if (!patterns.length) return this.page.openLink(location.hash);
    if (await this.resume(patterns)) this.page.inform("This is the world as you left it.");
  }

  /** Gives each world an entry in the tab's history, so that Back returns to the one before. */
  addToHistory(patterns: string[]): void {
    const isSame = patterns[0] === this.#shown[0];
    if (this.#replacesEntry || isSame) history.replaceState({ autosave: patterns }, "");
    else history.pushState({ autosave: patterns }, "", location.pathname + location.search);
    [this.#shown, this.#replacesEntry] = [patterns, false];
  }

  /** Opens one file. Any pictures and arrays with it are attached, for a scenario to name. */
  async open(files: File[]): Promise<void> {
    const isPicture = (file: File) => /\.(png|npy)$/i.test(file.name);
    const [main = files[0], second] = files.filter((file) => !isPicture(file));
    if (!main) return;
    if (second) return this.page.reportFailure("Open one file at a time, with any pictures that it names.");
    try {
      const bytes = files.reduce((sum, file) => sum + file.size, 0);
      if (bytes > MAX_BYTES) throw new Error(`it has ${mebibytes(bytes)}, and a page opens ${mebibytes(MAX_BYTES)}`);
      await this.#openInViewer([main, ...files.filter((file) => file !== main)]);
    } catch (error) {
      this.page.reportFailure(`${main.name}: ${messageOf(error)}`);
    }
  }

  async #openInViewer(files: File[]): Promise<void> {
    const contents = await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
    const names = files.map((file) => file.name);
    this.page.open(names, contents);
  }

  /** Makes a new canvas each time, since a canvas can never change its context. */
  canvas(): HTMLCanvasElement {
    const canvas = Object.assign(document.createElement("canvas"), { id: "world", role: "application" });
    canvas.addEventListener("webglcontextlost", () => canvas.isConnected && this.page.reportLoss("WebGL has stopped"));
    element("world").replaceWith(canvas);
    return canvas;
  }

  startWorker(role: Start["role"], onMessage: (update: Uint8Array) => void): void {
    this.#worker?.terminate();
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) =>
      data instanceof Uint8Array ? onMessage(data) : this.crash(data.crash);
    this.#worker.onerror = (event) => this.crash(event.message ?? "its worker could not be loaded");
    this.#worker.postMessage({ role, module: this.module } satisfies Start);
  }

  postToWorker(request: Bytes): void {
    this.#worker?.postMessage(request, [request.buffer]);
  }

  describe(world: string, notices: string, hasUnsavedWork: boolean): void {
    this.hasUnsavedWork = hasUnsavedWork;
    if (!element("splash").hidden && element("reload").hidden) {
      element("splash").hidden = true;
      // Taking the focus would scroll a page that embeds this one.
      if (window === top) element("world").focus();
    }
    element("world").ariaLabel = world;
    if (element("spoken").textContent !== notices) element("spoken").textContent = notices;
  }

  pickFile(): void {
    element("chooser").click();
  }

  save(name: string, bytes: Bytes): void {
    download(name, new Blob([bytes]));
  }

  offerLink = offerLink;

  offerFile(text: string, name: string, bytes: Bytes): void {
    offerFile(text, name, new Blob([bytes]));
  }

  async showCheck(): Promise<void> {
    showFindings(await checkBrowser(), element("later-check"));
    element<HTMLDialogElement>("check").showModal();
  }

  async autosave(name: string, bytes: Bytes, origin?: string, commands?: number): Promise<void> {
    // `bytes` is a view of the module's memory, and must be copied before any waiting.
    const file = new Blob([bytes]);
    this.#persist();
    const save = () => keepAutosave(name, file, (names) => obsolete(names, name, origin));
    const isFull = (error: unknown) => error instanceof DOMException && error.name === "QuotaExceededError";
    try {
      await save().catch(async (error: unknown) => {
        if (commands === undefined || !isFull(error)) throw error;
        await removeAutosaves(snapshots).then(save);
      });
      this.page.autosaved(commands);
    } catch (error) {
      const cause = isFull(error) ? "is too small." : `fails: ${messageOf(error)}`;
      this.page.autosaved(commands, `The browser's storage ${cause}`);
    }
    await this.refresh();
  }

  /** Asks the browser not to evict our storage. Firefox prompts for that, so this waits for a user gesture. */
  #persist(): void {
    if (this.#hasAskedToPersist || !isSecureContext || !navigator.userActivation?.hasBeenActive) return;
    this.#hasAskedToPersist = true;
    navigator.storage.persist().catch(() => undefined);
  }

  /** Lists the autosaves again, since other tabs change them too. The start-up check reports failing storage. */
  async refresh(): Promise<void> {
    this.#autosaves = await listAutosaves().catch(() => []);
  }

  autosaves(): string[] {
    return this.#autosaves;
  }

  /** Returns whether the autosave was found. */
  async resume(patterns: string[]): Promise<boolean> {
    try {
      await this.#openInViewer(await readAutosaves((names) => filesToResume(names, patterns)));
      return true;
    } catch (error) {
      this.page.reportFailure(messageOf(error));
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

  saveLibrary(text: string): string | undefined {
    try {
      localStorage.setItem(LIBRARY, text);
      this.#persist();
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }
}
