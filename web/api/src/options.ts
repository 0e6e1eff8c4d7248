// The kernels' options. Grids go row by row, and a complex number is two floats.

export type Numbers = Float32Array | Uint32Array | Int32Array;

export interface NumbersType<T extends Numbers> {
  readonly name: string;
  new (source: ArrayBufferLike): T;
}

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/**
 * Give a `length` or a `shape`. An input that holds several such arrays is run as a batch.
 * The spectrum of a real array has `n / 2 + 1` bins along the last of the axes.
 */
export interface FftOptions {
  length?: number;
  /** With `length`, makes it a 2-D transform. */
  rows?: number;
  /** Up to eight sides, of which the last varies fastest. */
  shape?: number[];
  /** The axes to transform, which count from the end if negative. All by default. */
  axes?: number[];
  /** Which direction is divided by the number of points, as in SciPy. */
  norm?: "backward" | "ortho" | "forward";
}

/** A cosine or sine transform, as SciPy's `dctn` and `dstn`. */
export interface CosineOptions extends FftOptions {
  /** 2 by default. */
  type?: 2 | 3;
}

export type WindowName = "rectangular" | "hann" | "hamming" | "blackman" | "flatTop";

export interface WindowOptions {
  window: WindowName;
  length: number;
  periodic?: boolean;
}

/** Each frame gives `frame / 2 + 1` levels in decibels. */
export interface SpectrumOptions {
  frame: number;
  hop?: number;
  window?: WindowName;
}

export interface ConvolveOptions {
  extent: "full" | "same" | "valid";
}

/** Keeps the frequencies `above` one cutoff, `upTo` another, or between, in cycles per pixel. */
export interface FilterOptions {
  width: number;
  height: number;
  above?: number;
  upTo?: number;
  gaussian?: boolean;
}

/** `alpha` · A · B + `beta` · C, where A is m × k and B is k × n. */
export interface MatmulOptions {
  m: number;
  n: number;
  k: number;
  batch?: number;
  transposeA?: boolean;
  transposeB?: boolean;
  alpha?: number;
  beta?: number;
}

/** Compressed sparse rows (CSR): row `r` has the nonzeros from `offsets[r]` to `offsets[r + 1]`. */
export interface SparseMatrix {
  rows: number;
  columns: number;
  offsets: Uint32Array;
  indices: Uint32Array;
  values: Float32Array;
}

export type Side =
  "wall" | "outflow" | "periodic" | { moving: number } | { inflow: number } | { parabolicInflow: number };

/** Lattice Boltzmann, in units of cells and steps. A state has nine floats per cell. All zeros is a fluid at rest. */
export interface FluidOptions {
  width: number;
  height: number;
  viscosity: number;
  force?: [number, number];
  /** A side is a wall by default. */
  left?: Side;
  right?: Side;
  bottom?: Side;
  top?: Side;
  /** Not zero for each solid cell. */
  obstacles?: ArrayLike<number>;
  /** Adds an eddy viscosity and bounds the speed and the density, so that no finite flow diverges. */
  stabilised?: boolean;
  /** Keeps 16 bits between the steps of a run, which is faster on a GPU and good to about three digits. */
  halfPrecision?: boolean;
}

export type FluidField = "density" | "velocityX" | "velocityY" | "speed" | "vorticity";

/** A state is the heights now, and then those of one step before. */
export interface WaveOptions {
  width: number;
  height: number;
  timeStep: number;
  speed?: number;
  spacing?: number;
  damping?: number;
  wraps?: boolean;
  /** Not zero for each cell that is held still. */
  barriers?: ArrayLike<number>;
  sources?: { x: number; y: number; signal: number[] | Float32Array; repeats?: boolean }[];
  /** The index in the sources' signals at which the first step starts. */
  firstStep?: number;
}

/** A body is seven floats: its position, its mass and its velocity. */
export interface GravityOptions {
  timeStep: number;
  constant?: number;
  softening?: number;
}

/** A box of two or three dimensions. A particle is its position and then its velocity. */
export interface ParticleOptions {
  low: number[];
  high: number[];
  timeStep: number;
  gravity?: number[];
  restitution?: number;
}

export interface KMeansOptions {
  clusters: number;
  dimensions: number;
  iterations?: number;
  seed?: number;
}

export interface HistogramOptions {
  bins: number;
  min: number;
  max: number;
  log?: boolean;
}

export interface BinningOptions {
  keys: number;
  /** How many values come with each key of the input. */
  columns?: number;
}

export interface HeatmapOptions {
  min: number;
  max: number;
  colours?: "viridis" | "magma" | "inferno" | "plasma" | "cividis" | "turbo" | "grey" | "blueRed";
}

/** A point is three floats. */
export interface CameraOptions {
  /** Sixteen numbers, column by column, into WebGPU's clip space. */
  matrix: number[] | Float32Array;
  width: number;
  height: number;
}

export type Reduction = "sum" | "min" | "max";
export type ScanKind = "inclusive" | "exclusive";
