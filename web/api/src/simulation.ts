import { bytesOf, toJson } from "./arrays.js";
import { checkCount, checkText, GigaplateError } from "./error.js";
import type { Legend, Model, Plane } from "./model.js";
import { callWasm, Handle, wasm } from "./module.js";
import type { Rectangle } from "./options.js";
import { type Backend, deviceFor, type Placement } from "./placement.js";

export interface SimulationOptions extends Placement {
  /** A built-in scenario: `genesis` by default. With `toml`, it only names that text in messages. */
  scenario?: string;
  /** The text of a scenario file. */
  toml?: string;
  /** The scenario's own size is usually 8192×4096. */
  width?: number;
  height?: number;
  seed?: number | bigint;
  /** Overrides keys of the scenario: `{ "light.rate": 12, "values.transfer": 0.05 }`. */
  set?: Record<string, string | number | boolean>;
  /** The PNG files, `.npy` arrays and snapshots that `toml` names, each under its name with no folder. */
  pictures?: Record<string, Uint8Array | ArrayBuffer>;
}

/** The columns of `stats.csv`, with events and firings counted from the start. */
export interface Statistics extends Record<string, number | string | null> {
  tick: number;
  population: number;
}

export interface Cell {
  genome: string;
  energy: number;
  age: number;
  heading: number;
  memory: boolean;
  diet: number;
  armour: number;
  /** In degrees. */
  optimum: number;
  key: number;
  tag: number;
  marker: number;
  lastAction: string | null;
  /** Each declared variable: its value, or the name of its state. */
  variables: Record<string, number | string>;
}

export interface Inspection {
  wall: boolean;
  nutrient: number;
  detritus: number;
  toxin: number;
  /** Each declared field: its value, or the name of its state. */
  fields: Record<string, number | string>;
  light: number;
  temperature: number;
  antibiotic: number;
  cell: Cell | null;
  /** The index of the rule that the cell will follow next, or `null` if none applies and it will rest. */
  rule: number | null;
  /** The cell's species, and then the ancestors that the tree of life has kept. */
  ancestry: { id: string; clade: string; extinct: boolean; genome: string }[];
}

export interface Where {
  /** In positions: the whole world by default. */
  region?: Rectangle;
}

export interface ViewOptions extends Where {
  /** One of `model.views`: the scenario's by default. */
  view?: string;
}

export interface Picture {
  width: number;
  height: number;
  /** Red, green, blue and alpha, row by row. */
  data: Uint8ClampedArray;
}

interface State {
  backend: Backend;
  width: number;
  height: number;
  tick: number;
  stopped: string | null;
  values: Record<string, number>;
}

/** A long step yields to the event loop about this often. */
const SLICE_MILLISECONDS = 20;
const LARGEST_BLOCK = 1024;

/** Uses a message, because a hidden tab's timers fire only once a second. */
function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** A world of microbes. Its history is the same on every backend, and on the command line. */
export class Simulation {
  readonly #world: Handle<wasm.World>;
  #state: State;
  #model: Model;
  #ticksPerSlice = 1;

  private constructor(world: wasm.World) {
    this.#world = new Handle("simulation", world);
    this.#state = world.state() as State;
    this.#model = world.model() as Model;
  }

  static async create({ backend, seed, pictures = {}, ...options }: SimulationOptions = {}): Promise<Simulation> {
    if (typeof seed === "number") checkCount("a seed that is not a bigint", seed, Number.MAX_SAFE_INTEGER);
    const text = toJson({ ...options, seed: seed?.toString(), pictures: Object.keys(pictures) });
    const pngs = Object.values(pictures).map(bytesOf);
    const device = await deviceFor(backend);
    return new Simulation(await callWasm(() => wasm.World.create(text, pngs, device)));
  }

  /** Opens a snapshot where it was saved, or a recording at its start, to be replayed by `step`. */
  static async load(file: Uint8Array | ArrayBuffer, { backend }: Placement = {}): Promise<Simulation> {
    const bytes = bytesOf(file);
    const device = await deviceFor(backend);
    return new Simulation(await callWasm(() => wasm.World.load(bytes, device)));
  }

  get backend(): Backend {
    return this.#state.backend;
  }

  get width(): number {
    return this.#state.width;
  }

  get height(): number {
    return this.#state.height;
  }

  /** The ticks done so far. It rises during a step. */
  get tick(): number {
    return this.#state.tick;
  }

  /** Why the scenario has ended, if it has. A command lets it continue. */
  get stopped(): string | null {
    return this.#state.stopped;
  }

  /** The names of its views, quantities and rules. */
  get model(): Model {
    return this.#model;
  }

  /** Each value that the scenario declares, as it is now. `set` changes one. */
  get values(): Readonly<Record<string, number>> {
    return this.#state.values;
  }

  /** Runs `ticks` ticks, or fewer if the scenario stops or `signal` aborts. */
  async step(ticks = 1, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    checkCount("ticks", ticks, Number.MAX_SAFE_INTEGER);
    await this.#world.use(async (world) => {
      for (let left = ticks; left > 0 && this.stopped === null && !signal?.aborted;) {
        const slice = Math.min(left, this.#ticksPerSlice);
        const start = performance.now();
        await this.#refreshStateAfter(world, world.step(slice));
        const affordable = (slice * SLICE_MILLISECONDS) / (performance.now() - start);
        this.#ticksPerSlice = Math.max(1, Math.floor(Math.min(affordable, 2 * this.#ticksPerSlice, 1000)));
        left -= slice;
        if (left > 0) await yieldToEventLoop();
      }
    });
    signal?.throwIfAborted();
  }

  /**
   * Applies a command now. It has the syntax of a scenario's event: `{ do = "kill", share = 0.5 }`.
   * `files` holds the PNG files, `.npy` arrays and snapshots that it names.
   */
  async command(toml: string, files: Record<string, Uint8Array | ArrayBuffer> = {}): Promise<void> {
    checkText("a command", toml);
    const contents = Object.values(files).map(bytesOf);
    await this.#change((world) => world.command(toml, Object.keys(files), contents));
  }

  /** Changes a parameter, such as `light.rate`, or a declared value, such as `values.transfer`. */
  async set(key: string, value: number): Promise<void> {
    checkText("a key", key);
    if (!Number.isFinite(value)) throw new GigaplateError("input", `${key} must be set to a finite number`);
    await this.#change((world) => world.set(key, value));
  }

  /** Gives a declared field or variable a value: a number, the name of a state, or an expression. */
  async assign(name: string, value: number | string, { region = this.#wholeRegion() }: Where = {}): Promise<void> {
    checkText("a name", name);
    const area = toJson(region);
    await this.#change((world) => world.assign(name, String(value), area));
  }

  /** Runs statements of the model language once, at each position without a wall. */
  async run(statements: string, { region = this.#wholeRegion() }: Where = {}): Promise<void> {
    checkText("statements", statements);
    const area = toJson(region);
    await this.#change((world) => world.run(statements, area));
  }

  /** The hash of the whole state, in the form that the command line prints. */
  hash(): Promise<string> {
    return this.#world.use((world) => world.hash());
  }

  /** A warning for each setting that cannot take effect because of a limit of the model. */
  cautions(): Promise<string[]> {
    return this.#world.use((world) => Promise.resolve(world.cautions()));
  }

  statistics(): Promise<Statistics> {
    return this.#world.use((world) => world.statistics() as Promise<Statistics>);
  }

  inspect(x: number, y: number): Promise<Inspection> {
    return this.#world.use((world) => world.inspect(toJson({ x, y })) as Promise<Inspection>);
  }

  /** One of `model.quantities` over the whole world, or as `REGION.NAME` over a region that the scenario names. */
  async plane(name: string): Promise<Plane> {
    checkText("a name", name);
    const [width, height, data] = (await this.#world.use((world) => world.plane(name))) as [
      number,
      number,
      Plane["data"],
    ];
    return { width, height, data };
  }

  /** What the colours of a view mean: the scenario's by default. */
  async legend(view?: string): Promise<Legend> {
    if (view !== undefined) checkText("a view", view);
    return await this.#world.use((world) => Promise.resolve(world.legend(view) as Legend));
  }

  /** The bytes of a `.gplate` file: the whole world. */
  save(): Promise<Uint8Array> {
    return this.#world.use((world) => world.save());
  }

  /** The bytes of a `.gprec` file: a few kilobytes that replay this history. */
  recording(): Promise<Uint8Array> {
    return this.#world.use((world) => world.recording());
  }

  /** A pixel for each `block`×`block` square that the region touches. `block` is a power of two. */
  async picture({
    view,
    region = this.#wholeRegion(),
    block = 1,
  }: ViewOptions & { block?: number } = {}): Promise<Picture> {
    const request = toJson({ view, block, ...region });
    const parts = await this.#world.use((world) => world.picture(request));
    const [width, height, data] = parts as [number, number, Uint8ClampedArray];
    return { width, height, data };
  }

  /** Fills `canvas` with the region, through its 2-D context. */
  async draw(
    canvas: HTMLCanvasElement | OffscreenCanvas,
    { view, region = this.#wholeRegion() }: ViewOptions = {},
  ): Promise<void> {
    const context = (canvas as Partial<HTMLCanvasElement> | null)?.getContext?.("2d");
    if (!context) throw new GigaplateError("input", "draw needs a canvas that can give a 2d context");
    const { x, y, width, height } = region;
    const perPixel = Math.max(1, width / canvas.width, height / canvas.height);
    const block = Math.min(2 ** Math.floor(Math.log2(perPixel)), LARGEST_BLOCK);
    const picture = await this.picture({ view, region, block });
    const pixels = picture.data as Uint8ClampedArray<ArrayBuffer>;
    const bitmap = await createImageBitmap(new ImageData(pixels, picture.width, picture.height));
    context.save();
    context.imageSmoothingEnabled = perPixel > 1;
    const source = [(x % block) / block, (y % block) / block, width / block, height / block] as const;
    context.drawImage(bitmap, ...source, 0, 0, canvas.width, canvas.height);
    context.restore();
    bitmap.close();
  }

  /** Frees its memory, once the calls that were already made have ended. */
  dispose(): void {
    this.#world.dispose();
  }

  #wholeRegion(): Rectangle {
    return { x: 0, y: 0, width: this.width, height: this.height };
  }

  /** An inoculation can add to the views, so the model is read again too. */
  #change(command: (world: wasm.World) => Promise<void>): Promise<void> {
    return this.#world.use(async (world) => {
      await this.#refreshStateAfter(world, command(world));
      this.#model = world.model() as Model;
    });
  }

  async #refreshStateAfter(world: wasm.World, change: Promise<void>): Promise<void> {
    try {
      await change;
    } finally {
      this.#state = world.state() as State;
    }
  }
}
