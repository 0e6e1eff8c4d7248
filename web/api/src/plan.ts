import type { Diagnostic } from "./error.js";
import type { Handle, wasm } from "./module.js";

/** A kernel, compiled and bound to its arrays, to run any number of times. */
export class Plan {
  /** The compiler's warnings, for a plan from `Device.compile`. */
  readonly warnings: Diagnostic[];
  readonly #device: Handle<wasm.Device>;
  readonly #plan: Handle<wasm.Plan>;

  /** @internal */
  constructor(device: Handle<wasm.Device>, plan: Handle<wasm.Plan>) {
    this.#device = device;
    this.#plan = plan;
    this.warnings = plan.inner.warnings() as Diagnostic[];
  }

  /** Queues the work, and does not wait for it. */
  submit(): Promise<void> {
    return this.#submit(false);
  }

  /** Queues the work and waits for it. Rejects if a fluid has diverged in any run so far. */
  run(): Promise<void> {
    return this.#submit(true);
  }

  async #submit(wait: boolean): Promise<void> {
    const plan = this.#plan.inner;
    return this.#device.use(() => plan.submit(wait));
  }

  dispose(): void {
    this.#plan.dispose();
  }
}
