import { toJson } from "./arrays.js";
import { type Diagnostic, GigaplateError } from "./error.js";
import { Handle, type wasm } from "./module.js";

/** The options that a plan was made with, the names of those that it can change, and the job that they describe. */
export interface PlanOptions {
  options: object;
  names: string[];
  job: (options: object) => object;
}

/** A kernel, compiled and bound to its arrays, to run any number of times. `P` holds what `with` can change. */
export class Plan<P = never> {
  /** The compiler's warnings, for a plan from `Device.compile`. */
  readonly warnings: Diagnostic[];
  readonly #device: Handle<wasm.Device>;
  readonly #plan: Handle<wasm.Plan>;
  readonly #parameters: PlanOptions | undefined;

  /** @internal */
  constructor(device: Handle<wasm.Device>, plan: wasm.Plan, parameters?: PlanOptions) {
    this.#device = device;
    this.#plan = new Handle("plan", plan, device.queue);
    this.#parameters = parameters;
    this.warnings = plan.warnings() as Diagnostic[];
  }

  /** Another plan on the same arrays, with some options changed. Nothing is compiled, and this plan stays as it is. */
  async with(changes: P): Promise<Plan<P>> {
    const plan = this.#plan.inner;
    if (!this.#parameters) throw new GigaplateError("input", "this plan has no options that can change");
    const { names, job } = this.#parameters;
    const given = JSON.parse(toJson({ ...changes })) as object;
    const fixed = Object.keys(given).find((name) => !names.includes(name));
    if (fixed) throw new GigaplateError("input", `this plan can change ${names.join(", ")}, and not ${fixed}`);
    const options = { ...this.#parameters.options, ...given };
    const changed = await this.#device.use(() => plan.withParameters(toJson(job(options))));
    return new Plan(this.#device, changed, { options, names, job });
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
