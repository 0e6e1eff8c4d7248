// Loads the WebAssembly module, keeps calls into it in order, and turns its failures into errors.

import init, * as wasm from "./wasm/gigaplate_api.js";
import { type ErrorCode, GigaplateError } from "./error.js";

export { wasm };

declare const process: { getBuiltinModule(name: "fs"): { readFileSync(path: URL): BufferSource } };

let loading: Promise<void> | undefined;
let crash: GigaplateError | undefined;
const pendingRejections = new Set<(error: GigaplateError) => void>();

async function load(): Promise<void> {
  const url = new URL("./wasm/gigaplate_api_bg.wasm", import.meta.url);
  // Vite's dev server moves this code into its cache, and leaves the module in the package.
  url.pathname = url.pathname.replace("/.vite/deps/", "/gigaplate/");
  try {
    const source = url.protocol === "file:" ? process.getBuiltinModule("fs").readFileSync(url) : url;
    await init({ module_or_path: source });
  } catch (cause) {
    loading = undefined;
    throw new GigaplateError("unavailable", `${url.href} could not be loaded: ${String(cause)}`, { cause });
  }
  wasm.onPanic((message: string) => {
    crash = new GigaplateError("unavailable", `Gigaplate has crashed: ${message}`);
    for (const reject of pendingRejections) reject(crash);
  });
}

/** Runs `work` once the module is loaded. It rejects if the module panics in the meantime. */
export async function callWasm<T>(work: () => T | Promise<T>): Promise<T> {
  await (loading ??= load());
  if (crash) throw crash;
  let reject: (error: GigaplateError) => void = () => undefined;
  const crashed = new Promise<never>((_, onCrash) => pendingRejections.add((reject = onCrash)));
  try {
    // A panic in synchronous work also throws a trap. `crashed` has the better message, so it must settle first.
    return await Promise.race([crashed, Promise.resolve().then(work)]);
  } catch (thrown) {
    if (Object.getPrototypeOf(thrown) !== Object.prototype) throw thrown;
    const fields = thrown as { code: ErrorCode; message: string };
    throw Object.assign(new GigaplateError(fields.code, fields.message), fields);
  } finally {
    pendingRejections.delete(reject);
  }
}

/** Calls that run one after another, whether or not the caller waits for each. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  add<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(() => callWasm(work));
    this.#last = result.catch(() => undefined);
    return result;
  }
}

/** An object in the WebAssembly's memory. Disposal waits for the calls that were made before it. */
export class Handle<T extends { free(): void }> {
  #inner: T | undefined;

  constructor(
    readonly name: string,
    inner: T,
    readonly queue = new Queue(),
  ) {
    this.#inner = inner;
  }

  get inner(): T {
    if (!this.#inner) throw new GigaplateError("disposed", `this ${this.name} has been disposed`);
    return this.#inner;
  }

  async use<R>(work: (inner: T) => R | Promise<R>): Promise<R> {
    const inner = this.inner;
    return this.queue.add(() => work(inner));
  }

  dispose(): void {
    const inner = this.#inner;
    this.#inner = undefined;
    // It fails only after a crash, when nothing is left to free.
    this.queue.add(() => inner?.free()).catch(() => undefined);
  }
}
