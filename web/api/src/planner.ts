import { toJson, maskToWords, splitSparse } from "./arrays.js";
import type { wasm } from "./module.js";
import type * as o from "./options.js";
import type { Plan, PlanOptions } from "./plan.js";

/** A `DeviceArray`, as an argument of a plan. It must be on the planner's own device. */
export interface PlanArray<T extends o.Numbers = o.Numbers> {
  readonly type: o.NumbersType<T>;
  readonly length: number;
}

/** What the planner needs of its `Device`. */
interface PlanDevice {
  checkArray(name: string, array: PlanArray, type?: o.NumbersType<o.Numbers>): wasm.DeviceArray;
  createPlan<P>(make: (device: wasm.Device) => Promise<wasm.Plan>, parameters?: PlanOptions): Promise<Plan<P>>;
}

type Floats = PlanArray<Float32Array>;
type Counts = PlanArray<Uint32Array>;

/** The arguments that are `Uint32Array`s. The rest hold floats. */
const INTEGER_ARGUMENTS = new Set(["keys", "labels", "counts", "pixels"]);
const GRAVITY = ["timeStep", "constant", "softening"];
const MOTION = ["low", "high", "timeStep", "gravity", "restitution"];

/** The kernels of `Kernels` on device arrays. Outputs come last, and a state changes in place. */
export class Planner {
  readonly #device: PlanDevice;

  /** @internal */
  constructor(device: PlanDevice) {
    this.#device = device;
  }

  fft(options: o.FftOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ fft: options }, { input, output });
  }

  ifft(options: o.FftOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ ifft: options }, { input, output });
  }

  rfft(options: o.FftOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ rfft: options }, { input, output });
  }

  irfft(options: o.FftOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ irfft: options }, { input, output });
  }

  dct({ type = 2, ...options }: o.CosineOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ dct: { options, type } }, { input, output });
  }

  idct({ type = 2, ...options }: o.CosineOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ idct: { options, type } }, { input, output });
  }

  dst({ type = 2, ...options }: o.CosineOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ dst: { options, type } }, { input, output });
  }

  idst({ type = 2, ...options }: o.CosineOptions, input: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ idst: { options, type } }, { input, output });
  }

  window(options: o.WindowOptions, frames: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ window: options }, { frames, output });
  }

  spectrum(options: o.SpectrumOptions, signal: Floats, levels: Floats): Promise<Plan> {
    return this.#plan({ spectrum: options }, { signal, levels });
  }

  convolve(options: o.ConvolveOptions, a: Floats, b: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ convolve: options }, { a, b, output });
  }

  filter(options: o.FilterOptions, images: Floats, output: Floats): Promise<Plan> {
    return this.#plan({ filter: options }, { images, output });
  }

  matmul(
    options: o.MatmulOptions,
    a: Floats,
    b: Floats,
    c: Floats,
  ): Promise<Plan<Pick<o.MatmulOptions, "alpha" | "beta">>> {
    return this.#changeable(options, ["alpha", "beta"], (matmul) => ({ matmul }), { a, b, c });
  }

  /** The plan keeps a copy of the matrix on the device. */
  async spmv(matrix: o.SparseMatrix, x: Floats, y: Floats): Promise<Plan> {
    const [size, arrays] = splitSparse(matrix);
    return this.#plan({ spmv: size }, { x, y }, arrays);
  }

  fluid({ obstacles, ...options }: o.FluidOptions, state: Floats, steps: number): Promise<Plan> {
    return this.#plan({ fluid: { options, steps } }, { state }, [maskToWords(obstacles)]);
  }

  fluidField(
    { obstacles, ...options }: o.FluidOptions,
    field: o.FluidField,
    state: Floats,
    output: Floats,
  ): Promise<Plan> {
    return this.#plan({ fluidField: { options, field } }, { state, output }, [maskToWords(obstacles)]);
  }

  fluidForce(
    { obstacles, ...options }: o.FluidOptions,
    region: o.Rectangle,
    state: Floats,
    force: Floats,
  ): Promise<Plan> {
    return this.#plan({ fluidForce: { options, region } }, { state, force }, [maskToWords(obstacles)]);
  }

  /** Each run continues the sources' signals where the last one stopped. */
  wave({ barriers, ...options }: o.WaveOptions, state: Floats, steps: number): Promise<Plan> {
    return this.#plan({ wave: { options, steps } }, { state }, [maskToWords(barriers)]);
  }

  nbody(options: o.GravityOptions, bodies: Floats, steps: number): Promise<Plan<Partial<o.GravityOptions>>> {
    return this.#changeable(options, GRAVITY, (options) => ({ nbody: { options, steps } }), { bodies });
  }

  /** Writes the kinetic energy and then the potential energy to `energy`. */
  nbodyEnergy(options: o.GravityOptions, bodies: Floats, energy: Floats): Promise<Plan<Partial<o.GravityOptions>>> {
    return this.#changeable(options, GRAVITY, (nbodyEnergy) => ({ nbodyEnergy }), { bodies, energy });
  }

  particles(options: o.ParticleOptions, particles: Floats, steps: number): Promise<Plan<Partial<o.ParticleOptions>>> {
    return this.#changeable(options, MOTION, (options) => ({ particles: { options, steps } }), { particles });
  }

  /** Chooses the first centres, by k-means++. */
  kmeansStart(options: o.KMeansOptions, points: Floats, centres: Floats): Promise<Plan> {
    return this.#plan({ kmeansStart: options }, { points, centres });
  }

  /** Iterates from the present values of `centres`, and updates them in place. */
  kmeans(options: o.KMeansOptions, points: Floats, centres: Floats, labels: Counts, inertia: Floats): Promise<Plan> {
    return this.#plan({ kmeans: options }, { points, centres, labels, inertia });
  }

  histogram(options: o.HistogramOptions, values: Floats, counts: Counts): Promise<Plan> {
    return this.#plan({ histogram: options }, { values, counts });
  }

  /** A bin is three words: its sum, its mean, and its count as the bits of a `Uint32`. */
  binning(options: o.BinningOptions, keys: Counts, values: Floats, bins: Floats): Promise<Plan> {
    return this.#plan({ binning: options }, { keys, values, bins });
  }

  heatmap(
    options: o.HeatmapOptions,
    values: Floats,
    pixels: Counts,
  ): Promise<Plan<Partial<Pick<o.HeatmapOptions, "min" | "max">>>> {
    return this.#changeable(options, ["min", "max"], (heatmap) => ({ heatmap }), { values, pixels });
  }

  project(
    options: o.CameraOptions,
    points: Floats,
    projected: Floats,
  ): Promise<Plan<Partial<Pick<o.CameraOptions, "matrix">>>> {
    return this.#changeable(options, ["matrix"], (project) => ({ project }), { points, projected });
  }

  density(
    options: o.CameraOptions,
    points: Floats,
    counts: Counts,
  ): Promise<Plan<Partial<Pick<o.CameraOptions, "matrix">>>> {
    return this.#changeable(options, ["matrix"], (density) => ({ density }), { points, counts });
  }

  /** Keeps as many points as `kept` holds. */
  downsample(points: Floats, kept: Floats, seed = 0): Promise<Plan> {
    return this.#plan({ downsample: { budget: 0, seed } }, { points, kept });
  }

  async reduce<T extends o.Numbers>(reduction: o.Reduction, values: PlanArray<T>, result: PlanArray<T>): Promise<Plan> {
    this.#device.checkArray("values", values);
    return this.#plan({ reduce: { reduction, element: values.type.name } }, { values, result }, [], values.type);
  }

  async scan<T extends o.Numbers>(kind: o.ScanKind, values: PlanArray<T>, sums: PlanArray<T>): Promise<Plan> {
    this.#device.checkArray("values", values);
    return this.#plan({ scan: { kind, element: values.type.name } }, { values, sums }, [], values.type);
  }

  /** A plan whose options of these `names` can be changed. */
  async #changeable<P>(
    options: object,
    names: string[],
    job: (options: object) => object,
    named: Record<string, PlanArray>,
  ): Promise<Plan<P>> {
    const parameters = { options: JSON.parse(toJson(options)) as object, names, job };
    return this.#plan(job(options), named, [], Float32Array, parameters);
  }

  async #plan<P = never>(
    job: object,
    named: Record<string, PlanArray>,
    host: Uint32Array[] = [],
    type: o.NumbersType<o.Numbers> = Float32Array,
    parameters?: PlanOptions,
  ): Promise<Plan<P>> {
    const text = toJson(job);
    const check = ([name, array]: [string, PlanArray]) =>
      this.#device.checkArray(name, array, INTEGER_ARGUMENTS.has(name) ? Uint32Array : type);
    const arrays = Object.entries(named).map(check);
    return this.#device.createPlan(
      (device) =>
        device.plan(
          text,
          host,
          arrays.map((array) => array.cloneHandle()),
        ),
      parameters,
    );
  }
}
