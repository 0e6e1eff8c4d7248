import { json, marks, sparse } from "./arrays.js";
import type { Device, DeviceArray, Plan } from "./device.js";
import type * as o from "./options.js";

type Floats = DeviceArray<Float32Array>;
type Counts = DeviceArray<Uint32Array>;

/** The arguments that are `Uint32Array`s. The rest hold floats. */
const WHOLE = new Set(["keys", "labels", "counts", "pixels"]);

/** The kernels of `Kernels` on device arrays. Outputs come last, and a state changes in place. */
export class Planner {
  readonly #device: Device;

  /** @internal */
  constructor(device: Device) {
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

  matmul(options: o.MatmulOptions, a: Floats, b: Floats, c: Floats): Promise<Plan> {
    return this.#plan({ matmul: options }, { a, b, c });
  }

  /** The plan keeps a copy of the matrix on the device. */
  async spmv(matrix: o.SparseMatrix, x: Floats, y: Floats): Promise<Plan> {
    const [size, arrays] = sparse(matrix);
    return this.#plan({ spmv: size }, { x, y }, arrays);
  }

  fluid({ obstacles, ...options }: o.FluidOptions, state: Floats, steps: number): Promise<Plan> {
    return this.#plan({ fluid: { options, steps } }, { state }, [marks(obstacles)]);
  }

  fluidField(
    { obstacles, ...options }: o.FluidOptions,
    field: o.FluidField,
    state: Floats,
    output: Floats,
  ): Promise<Plan> {
    return this.#plan({ fluidField: { options, field } }, { state, output }, [marks(obstacles)]);
  }

  fluidForce(
    { obstacles, ...options }: o.FluidOptions,
    region: o.Rectangle,
    state: Floats,
    force: Floats,
  ): Promise<Plan> {
    return this.#plan({ fluidForce: { options, region } }, { state, force }, [marks(obstacles)]);
  }

  /** The sources' signals go on from one run to the next. */
  wave({ barriers, ...options }: o.WaveOptions, state: Floats, steps: number): Promise<Plan> {
    return this.#plan({ wave: { options, steps } }, { state }, [marks(barriers)]);
  }

  nbody(options: o.GravityOptions, bodies: Floats, steps: number): Promise<Plan> {
    return this.#plan({ nbody: { options, steps } }, { bodies });
  }

  /** `energy` gets the kinetic and then the potential. */
  nbodyEnergy(options: o.GravityOptions, bodies: Floats, energy: Floats): Promise<Plan> {
    return this.#plan({ nbodyEnergy: options }, { bodies, energy });
  }

  particles(options: o.ParticleOptions, particles: Floats, steps: number): Promise<Plan> {
    return this.#plan({ particles: { options, steps } }, { particles });
  }

  /** Chooses the first centres, by k-means++. */
  kmeansStart(options: o.KMeansOptions, points: Floats, centres: Floats): Promise<Plan> {
    return this.#plan({ kmeansStart: options }, { points, centres });
  }

  /** Moves `centres` on from where they are. */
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

  heatmap(options: o.HeatmapOptions, values: Floats, pixels: Counts): Promise<Plan> {
    return this.#plan({ heatmap: options }, { values, pixels });
  }

  project(options: o.CameraOptions, points: Floats, projected: Floats): Promise<Plan> {
    return this.#plan({ project: options }, { points, projected });
  }

  density(options: o.CameraOptions, points: Floats, counts: Counts): Promise<Plan> {
    return this.#plan({ density: options }, { points, counts });
  }

  /** Keeps as many points as `kept` holds. */
  downsample(points: Floats, kept: Floats, seed = 0): Promise<Plan> {
    return this.#plan({ downsample: { budget: 0, seed } }, { points, kept });
  }

  async reduce<T extends o.Numbers>(
    reduction: o.Reduction,
    values: DeviceArray<T>,
    result: DeviceArray<T>,
  ): Promise<Plan> {
    this.#device.own("values", values);
    return this.#plan({ reduce: { reduction, element: values.type.name } }, { values, result }, [], values.type);
  }

  async scan<T extends o.Numbers>(kind: o.ScanKind, values: DeviceArray<T>, sums: DeviceArray<T>): Promise<Plan> {
    this.#device.own("values", values);
    return this.#plan({ scan: { kind, element: values.type.name } }, { values, sums }, [], values.type);
  }

  async #plan(
    job: object,
    named: Record<string, DeviceArray>,
    host: Uint32Array[] = [],
    type: o.NumbersType<o.Numbers> = Float32Array,
  ): Promise<Plan> {
    const text = json(job);
    const own = ([name, array]: [string, DeviceArray]) =>
      this.#device.own(name, array, WHOLE.has(name) ? Uint32Array : type);
    const arrays = Object.entries(named).map(own);
    return this.#device.planned((device) =>
      device.plan(
        text,
        host,
        arrays.map((array) => array.share()),
      ),
    );
  }
}
