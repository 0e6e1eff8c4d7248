import { json, marks, sparse, typeOf, words } from "./arrays.js";
import { enter, Handle, wasm } from "./module.js";
import type * as o from "./options.js";
import { type Backend, deviceFor, type Placement } from "./placement.js";

/** A result, with where it was computed and how long that took. */
export interface Done<T> {
  value: T;
  backend: Backend;
  milliseconds: number;
}

type Floats = Float32Array;
type Read<T> = (first: ArrayBuffer, ...rest: ArrayBuffer[]) => T;

const floats = (result: ArrayBuffer): Floats => new Float32Array(result);
const counts = (result: ArrayBuffer): Uint32Array => new Uint32Array(result);
const pair = (result: ArrayBuffer) => [...floats(result)] as [number, number];

/** The kernels on typed arrays. No input is changed, and none may be until its call has ended. */
export class Kernels {
  readonly #calls: Handle<wasm.Calls>;

  private constructor(calls: wasm.Calls) {
    this.#calls = new Handle("Kernels", calls);
  }

  /** With `auto`, only calls that are large enough to gain from it go to the GPU. */
  static async create({ backend = "auto" }: Placement = {}): Promise<Kernels> {
    const device = await deviceFor(backend);
    return new Kernels(await enter(() => new wasm.Calls(device, backend !== "auto")));
  }

  async fft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ fft: options }, [words("input", input)], floats);
  }

  async ifft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ ifft: options }, [words("input", input)], floats);
  }

  async rfft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ rfft: options }, [words("input", input)], floats);
  }

  async irfft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ irfft: options }, [words("input", input)], floats);
  }

  async window(options: o.WindowOptions, frames: Floats): Promise<Done<Floats>> {
    return this.#call({ window: options }, [words("frames", frames)], floats);
  }

  async spectrum(options: o.SpectrumOptions, signal: Floats): Promise<Done<Floats>> {
    return this.#call({ spectrum: options }, [words("signal", signal)], floats);
  }

  async convolve(options: o.ConvolveOptions, a: Floats, b: Floats): Promise<Done<Floats>> {
    return this.#call({ convolve: options }, [words("a", a), words("b", b)], floats);
  }

  async filter(options: o.FilterOptions, images: Floats): Promise<Done<Floats>> {
    return this.#call({ filter: options }, [words("images", images)], floats);
  }

  /** `c` is needed with `alpha` or `beta`. */
  async matmul(options: o.MatmulOptions, a: Floats, b: Floats, c: Floats = new Float32Array()): Promise<Done<Floats>> {
    return this.#call({ matmul: options }, [words("a", a), words("b", b), words("c", c)], floats);
  }

  async spmv(matrix: o.SparseMatrix, x: Floats): Promise<Done<Floats>> {
    const [size, arrays] = sparse(matrix);
    return this.#call({ spmv: size }, [...arrays, words("x", x)], floats);
  }

  /** A state in which the whole fluid moves at one velocity. */
  async fluidState(options: o.FluidOptions, [x, y]: [number, number]): Promise<Floats> {
    return this.#calls.use(() => wasm.fluidState(json({ ...options, obstacles: undefined }), x, y));
  }

  async fluid({ obstacles, ...options }: o.FluidOptions, state: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ fluid: { options, steps } }, [marks(obstacles), words("state", state)], floats);
  }

  async fluidField(
    { obstacles, ...options }: o.FluidOptions,
    field: o.FluidField,
    state: Floats,
  ): Promise<Done<Floats>> {
    return this.#call({ fluidField: { options, field } }, [marks(obstacles), words("state", state)], floats);
  }

  /** On the obstacles within `region`. */
  async fluidForce(
    { obstacles, ...options }: o.FluidOptions,
    region: o.Rectangle,
    state: Floats,
  ): Promise<Done<[number, number]>> {
    return this.#call({ fluidForce: { options, region } }, [marks(obstacles), words("state", state)], pair);
  }

  async wave({ barriers, ...options }: o.WaveOptions, state: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ wave: { options, steps } }, [marks(barriers), words("state", state)], floats);
  }

  async nbody(options: o.GravityOptions, bodies: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ nbody: { options, steps } }, [words("bodies", bodies)], floats);
  }

  async nbodyEnergy(options: o.GravityOptions, bodies: Floats): Promise<Done<{ kinetic: number; potential: number }>> {
    return this.#call({ nbodyEnergy: options }, [words("bodies", bodies)], (result) => {
      const [kinetic, potential] = pair(result);
      return { kinetic, potential };
    });
  }

  async particles(options: o.ParticleOptions, particles: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ particles: { options, steps } }, [words("particles", particles)], floats);
  }

  async kmeans(
    options: o.KMeansOptions,
    points: Floats,
  ): Promise<Done<{ centres: Floats; labels: Uint32Array; inertia: number }>> {
    return this.#call({ kmeans: options }, [words("points", points)], (centres, labels, inertia) => ({
      centres: floats(centres),
      labels: counts(labels),
      inertia: floats(inertia)[0],
    }));
  }

  async histogram(options: o.HistogramOptions, values: Floats): Promise<Done<Uint32Array>> {
    return this.#call({ histogram: options }, [words("values", values)], counts);
  }

  async binning(
    options: o.BinningOptions,
    keys: Uint32Array,
    values: Floats,
  ): Promise<Done<{ sums: Floats; means: Floats; counts: Uint32Array }>> {
    return this.#call({ binning: options }, [words("keys", keys, Uint32Array), words("values", values)], (bins) => ({
      sums: floats(bins).filter((_, at) => at % 3 === 0),
      means: floats(bins).filter((_, at) => at % 3 === 1),
      counts: counts(bins).filter((_, at) => at % 3 === 2),
    }));
  }

  /** The pixels, as `ImageData` takes them. */
  async heatmap(options: o.HeatmapOptions, values: Floats): Promise<Done<Uint8ClampedArray>> {
    return this.#call({ heatmap: options }, [words("values", values)], (pixels) => new Uint8ClampedArray(pixels));
  }

  /** Each point as x and y in pixels, and its depth. One that is out of view becomes NaN. */
  async project(options: o.CameraOptions, points: Floats): Promise<Done<Floats>> {
    return this.#call({ project: options }, [words("points", points)], floats);
  }

  /** How many points fall on each pixel. */
  async density(options: o.CameraOptions, points: Floats): Promise<Done<Uint32Array>> {
    return this.#call({ density: options }, [words("points", points)], counts);
  }

  /** `budget` of the points, in order. The seed decides which. */
  async downsample(points: Floats, budget: number, seed = 0): Promise<Done<Floats>> {
    return this.#call({ downsample: { budget, seed } }, [words("points", points)], floats);
  }

  async reduce(reduction: o.Reduction, values: o.Numbers): Promise<Done<number>> {
    const type = typeOf("values", values);
    const job = { reduce: { reduction, element: type.name } };
    return this.#call(job, [words("values", values, type)], (result) => new type(result)[0]);
  }

  async scan<T extends o.Numbers>(kind: o.ScanKind, values: T): Promise<Done<T>> {
    const type = typeOf("values", values);
    const job = { scan: { kind, element: type.name } };
    return this.#call(job, [words("values", values, type)], (result) => new type(result));
  }

  dispose(): void {
    this.#calls.dispose();
  }

  async #call<T>(job: object, arrays: Uint32Array[], read: Read<T>): Promise<Done<T>> {
    const text = json(job);
    const answer = await this.#calls.use((calls) => calls.call(text, arrays));
    const [backend, milliseconds, ...results] = answer as [Backend, number, ...Uint32Array<ArrayBuffer>[]];
    const [first, ...rest] = results.map((result) => result.buffer);
    return { value: read(first, ...rest), backend, milliseconds };
  }
}
