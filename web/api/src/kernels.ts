import { toJson, maskToWords, splitSparse, typeOf, toWords } from "./arrays.js";
import { callWasm, Handle, wasm } from "./module.js";
import type * as o from "./options.js";
import { type Backend, deviceFor, type Placement } from "./placement.js";

/** A result, with where it was computed and how long that took. */
export interface Done<T> {
  value: T;
  backend: Backend;
  milliseconds: number;
}

type Floats = Float32Array;
type DecodeResult<T> = (first: ArrayBuffer, ...rest: ArrayBuffer[]) => T;

const floats = (result: ArrayBuffer): Floats => new Float32Array(result);
const counts = (result: ArrayBuffer): Uint32Array => new Uint32Array(result);
const pair = (result: ArrayBuffer) => [...floats(result)] as [number, number];

/** The kernels on typed arrays. A call never changes its inputs, and you must not change them until it has ended. */
export class Kernels {
  readonly #kernels: Handle<wasm.HostKernels>;

  private constructor(kernels: wasm.HostKernels) {
    this.#kernels = new Handle("Kernels", kernels);
  }

  /** With `auto`, only calls that are large enough to gain from it go to the GPU. */
  static async create({ backend = "auto" }: Placement = {}): Promise<Kernels> {
    const device = await deviceFor(backend);
    return new Kernels(await callWasm(() => new wasm.HostKernels(device, backend !== "auto")));
  }

  async fft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ fft: options }, [toWords("input", input)], floats);
  }

  async ifft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ ifft: options }, [toWords("input", input)], floats);
  }

  async rfft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ rfft: options }, [toWords("input", input)], floats);
  }

  async irfft(options: o.FftOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ irfft: options }, [toWords("input", input)], floats);
  }

  async dct({ type = 2, ...options }: o.CosineOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ dct: { options, type } }, [toWords("input", input)], floats);
  }

  async idct({ type = 2, ...options }: o.CosineOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ idct: { options, type } }, [toWords("input", input)], floats);
  }

  async dst({ type = 2, ...options }: o.CosineOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ dst: { options, type } }, [toWords("input", input)], floats);
  }

  async idst({ type = 2, ...options }: o.CosineOptions, input: Floats): Promise<Done<Floats>> {
    return this.#call({ idst: { options, type } }, [toWords("input", input)], floats);
  }

  async window(options: o.WindowOptions, frames: Floats): Promise<Done<Floats>> {
    return this.#call({ window: options }, [toWords("frames", frames)], floats);
  }

  async spectrum(options: o.SpectrumOptions, signal: Floats): Promise<Done<Floats>> {
    return this.#call({ spectrum: options }, [toWords("signal", signal)], floats);
  }

  async convolve(options: o.ConvolveOptions, a: Floats, b: Floats): Promise<Done<Floats>> {
    return this.#call({ convolve: options }, [toWords("a", a), toWords("b", b)], floats);
  }

  async filter(options: o.FilterOptions, images: Floats): Promise<Done<Floats>> {
    return this.#call({ filter: options }, [toWords("images", images)], floats);
  }

  /** `c` is needed with `alpha` or `beta`. */
  async matmul(options: o.MatmulOptions, a: Floats, b: Floats, c: Floats = new Float32Array()): Promise<Done<Floats>> {
    return this.#call({ matmul: options }, [toWords("a", a), toWords("b", b), toWords("c", c)], floats);
  }

  async spmv(matrix: o.SparseMatrix, x: Floats): Promise<Done<Floats>> {
    const [size, arrays] = splitSparse(matrix);
    return this.#call({ spmv: size }, [...arrays, toWords("x", x)], floats);
  }

  /** A state in which the whole fluid moves at one velocity. */
  async fluidState(options: o.FluidOptions, [x, y]: [number, number]): Promise<Floats> {
    return this.#kernels.use(() => wasm.fluidState(toJson({ ...options, obstacles: undefined }), x, y));
  }

  async fluid({ obstacles, ...options }: o.FluidOptions, state: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ fluid: { options, steps } }, [maskToWords(obstacles), toWords("state", state)], floats);
  }

  async fluidField(
    { obstacles, ...options }: o.FluidOptions,
    field: o.FluidField,
    state: Floats,
  ): Promise<Done<Floats>> {
    return this.#call({ fluidField: { options, field } }, [maskToWords(obstacles), toWords("state", state)], floats);
  }

  /** The force of the fluid on the obstacles within `region`. */
  async fluidForce(
    { obstacles, ...options }: o.FluidOptions,
    region: o.Rectangle,
    state: Floats,
  ): Promise<Done<[number, number]>> {
    return this.#call({ fluidForce: { options, region } }, [maskToWords(obstacles), toWords("state", state)], pair);
  }

  async wave({ barriers, ...options }: o.WaveOptions, state: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ wave: { options, steps } }, [maskToWords(barriers), toWords("state", state)], floats);
  }

  async nbody(options: o.GravityOptions, bodies: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ nbody: { options, steps } }, [toWords("bodies", bodies)], floats);
  }

  async nbodyEnergy(options: o.GravityOptions, bodies: Floats): Promise<Done<{ kinetic: number; potential: number }>> {
    return this.#call({ nbodyEnergy: options }, [toWords("bodies", bodies)], (result) => {
      const [kinetic, potential] = pair(result);
      return { kinetic, potential };
    });
  }

  async particles(options: o.ParticleOptions, particles: Floats, steps: number): Promise<Done<Floats>> {
    return this.#call({ particles: { options, steps } }, [toWords("particles", particles)], floats);
  }

  async kmeans(
    options: o.KMeansOptions,
    points: Floats,
  ): Promise<Done<{ centres: Floats; labels: Uint32Array; inertia: number }>> {
    return this.#call({ kmeans: options }, [toWords("points", points)], (centres, labels, inertia) => ({
      centres: floats(centres),
      labels: counts(labels),
      inertia: floats(inertia)[0],
    }));
  }

  async histogram(options: o.HistogramOptions, values: Floats): Promise<Done<Uint32Array>> {
    return this.#call({ histogram: options }, [toWords("values", values)], counts);
  }

  async binning(
    options: o.BinningOptions,
    keys: Uint32Array,
    values: Floats,
  ): Promise<Done<{ sums: Floats; means: Floats; counts: Uint32Array }>> {
    return this.#call(
      { binning: options },
      [toWords("keys", keys, Uint32Array), toWords("values", values)],
      (bins) => ({
        sums: floats(bins).filter((_, at) => at % 3 === 0),
        means: floats(bins).filter((_, at) => at % 3 === 1),
        counts: counts(bins).filter((_, at) => at % 3 === 2),
      }),
    );
  }

  /** The pixels, as `ImageData` takes them. */
  async heatmap(options: o.HeatmapOptions, values: Floats): Promise<Done<Uint8ClampedArray>> {
    return this.#call({ heatmap: options }, [toWords("values", values)], (pixels) => new Uint8ClampedArray(pixels));
  }

  /** Each point as x and y in pixels, and its depth. One that is out of view becomes NaN. */
  async project(options: o.CameraOptions, points: Floats): Promise<Done<Floats>> {
    return this.#call({ project: options }, [toWords("points", points)], floats);
  }

  /** How many points fall on each pixel. */
  async density(options: o.CameraOptions, points: Floats): Promise<Done<Uint32Array>> {
    return this.#call({ density: options }, [toWords("points", points)], counts);
  }

  /** Picks `budget` of the points, and keeps their order. The seed decides which. */
  async downsample(points: Floats, budget: number, seed = 0): Promise<Done<Floats>> {
    return this.#call({ downsample: { budget, seed } }, [toWords("points", points)], floats);
  }

  async reduce(reduction: o.Reduction, values: o.Numbers): Promise<Done<number>> {
    const type = typeOf("values", values);
    const job = { reduce: { reduction, element: type.name } };
    return this.#call(job, [toWords("values", values, type)], (result) => new type(result)[0]);
  }

  async scan<T extends o.Numbers>(kind: o.ScanKind, values: T): Promise<Done<T>> {
    const type = typeOf("values", values);
    const job = { scan: { kind, element: type.name } };
    return this.#call(job, [toWords("values", values, type)], (result) => new type(result));
  }

  dispose(): void {
    this.#kernels.dispose();
  }

  async #call<T>(job: object, arrays: Uint32Array[], decode: DecodeResult<T>): Promise<Done<T>> {
    const text = toJson(job);
    const answer = await this.#kernels.use((kernels) => kernels.call(text, arrays));
    const [backend, milliseconds, ...results] = answer as [Backend, number, ...Uint32Array<ArrayBuffer>[]];
    const [first, ...rest] = results.map((result) => result.buffer);
    return { value: decode(first, ...rest), backend, milliseconds };
  }
}
