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

/** An input that holds several transforms is run as a batch. A real row has `length / 2 + 1` bins. */
export interface FftOptions {
  length: number;
  /** Makes it a 2-D transform. */
  rows?: number;
  /** Which direction is divided by the number of points, as in NumPy. */
  norm?: "backward" | "ortho" | "forward";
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
