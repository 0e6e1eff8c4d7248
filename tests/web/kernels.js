// Runs each kernel on the CPU, as a call on the GPU, and as a plan, with shapes that reach each kind of shader.

import { Device, Kernels } from "gigaplate";

let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const noise = (length, scale = 1) => Float32Array.from({ length }, () => (2 * random() - 1) * scale);
const randomIntegers = (length, end) => Uint32Array.from({ length }, () => random() * end);
const signed = (length) => Int32Array.from({ length }, () => (random() - 0.5) * 2 ** 20);

function transforms(length, rows = 1) {
  const options = { length, rows };
  return [
    ["fft", options, noise(6 * length * rows)],
    ["ifft", { ...options, norm: "ortho" }, noise(2 * length * rows)],
    ["rfft", options, noise(3 * length * rows)],
    ["irfft", options, noise(2 * (Math.floor(length / 2) + 1) * rows)],
  ];
}

function products(m, n, k, batch = 1) {
  return [false, true].flatMap((transposeA) =>
    [false, true].map((transposeB) => {
      const options = { m, n, k, batch, transposeA, transposeB };
      return ["matmul", options, noise(batch * m * k), noise(batch * k * n)];
    }),
  );
}

function sparse(columns, lengths) {
  const offsets = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => (offsets[row + 1] = offsets[row] + length));
  const count = offsets.at(-1);
  const matrix = {
    rows: lengths.length,
    columns,
    offsets,
    indices: randomIntegers(count, columns),
    values: noise(count),
  };
  return ["spmv", matrix, noise(columns)];
}

const grid = { width: 20, height: 15 };
const mask = Array.from({ length: 300 }, (_, at) => at % 20 === 9 && at > 100 && at < 200);
const fluid = { ...grid, viscosity: 0.1, left: { inflow: 0.05 }, right: "outflow", obstacles: mask };
const sources = [{ x: 3, y: 4, signal: [1, -1], repeats: true }];
const bodies = noise(7 * 600).map((value, at) => (at % 7 === 3 ? Math.abs(value) / 600 : value));
const camera = { ...grid, matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0.5, 1] };
const box = (side) => ({ low: side.map(() => -1), high: side, timeStep: 0.1, gravity: side });

const CASES = [
  ...[1, 2, 15, 17, 154, 1000, 1024, 4096, 4099, 16384].flatMap((length) => transforms(length)),
  ...transforms(26, 48),
  ["fft", { shape: [3, 4, 5] }, noise(120)],
  ["rfft", { shape: [6, 4, 5], axes: [-1, 0] }, noise(240)],
  ["irfft", { shape: [17, 3], axes: [0] }, noise(54)],
  ...["dct", "idct", "dst", "idst"].flatMap((name) => [
    [name, { shape: [6, 17] }, noise(102)],
    [name, { length: 8, type: 3, norm: "ortho" }, noise(24)],
  ]),
  ["window", { window: "blackman", length: 33, periodic: true }, noise(99)],
  ["spectrum", { frame: 64, hop: 20 }, noise(500)],
  ["convolve", { extent: "same" }, noise(300), noise(21)],
  ["filter", { ...grid, above: 0.05, upTo: 0.3, gaussian: true }, noise(600)],
  ...products(5, 6, 7),
  ...products(65, 30, 19),
  ...products(68, 72, 19),
  ...products(129, 130, 3, 32),
  ...products(132, 136, 3, 32),
  ...products(116, 120, 16),
  ...products(240, 244, 160).slice(0, 2),
  sparse(50, [3, 0, 700, 3000, 1]),
  sparse(3_200_000, Array(300).fill(12)),
  ["fluid", fluid, noise(2700, 1e-3), 3],
  ["fluid", { ...fluid, stabilised: true }, noise(2700, 1e-3), 3],
  ["fluid", { ...fluid, halfPrecision: true }, noise(2700, 1e-3), 3],
  ...["density", "velocityX", "velocityY", "speed", "vorticity"].map((field) => [
    "fluidField",
    fluid,
    field,
    noise(2700, 1e-3),
  ]),
  ["fluidForce", fluid, { x: 0, y: 0, ...grid }, noise(2700, 1e-3)],
  ["wave", { ...grid, timeStep: 0.5, barriers: mask, sources }, noise(600), 3],
  ["wave", { ...grid, timeStep: 0.5, wraps: true }, noise(600), 2],
  ["nbody", { timeStep: 0.01, softening: 0.1 }, bodies, 2],
  ["nbodyEnergy", { timeStep: 0.01 }, bodies],
  ["particles", box([1, 1]), noise(4 * 99), 3],
  ["particles", box([1, 1, 1]), noise(6 * 99), 3],
  ["kmeans", { clusters: 4, dimensions: 3, iterations: 3 }, noise(900)],
  ["kmeans", { clusters: 3, dimensions: 70, iterations: 2 }, noise(7000)],
  ["histogram", { bins: 10, min: -1, max: 0.5 }, noise(9000)],
  ["histogram", { bins: 5000, min: 0.01, max: 1, log: true }, noise(9000)],
  ["binning", { keys: 7, columns: 2 }, randomIntegers(900, 8), noise(1800)],
  ["binning", { keys: 2000 }, randomIntegers(9000, 2000), noise(9000)],
  ["heatmap", { min: -1, max: 1, colours: "magma" }, noise(999)],
  ["project", camera, noise(900)],
  ["density", camera, noise(900)],
  ["downsample", noise(900), 50],
  ...[noise(9003).map(Math.abs), randomIntegers(9000, 2 ** 32), signed(9000)].flatMap((values) => [
    ...["sum", "min", "max"].map((how) => ["reduce", how, values]),
    ...["inclusive", "exclusive"].map((kind) => ["scan", kind, values]),
  ]),
];

const IN_PLACE = new Set(["fluid", "wave", "nbody", "particles"]);
const numbers = (value) => (typeof value === "number" ? [value] : Object.values(value).flatMap(numbers));

function relativeError(found, expected) {
  const [a, b] = [numbers(found), numbers(expected)];
  if (a.length !== b.length || !b.some((value) => value)) return Infinity;
  const sum = (term) =>
    b.reduce((sum, value, at) => (Object.is(value, NaN) && Object.is(a[at], NaN) ? sum : sum + term(at) ** 2), 0);
  return Math.sqrt(sum((at) => a[at] - b[at]) / sum((at) => b[at]));
}

/** Runs a case through a plan. `expected` gives the size and type of its outputs. */
async function runAsPlan(device, name, parts, expected) {
  const given = await Promise.all(parts.map((part) => (ArrayBuffer.isView(part) ? device.upload(part) : part)));
  const length = numbers(expected).length;
  const run = async (plan) => (await plan).run();
  if (IN_PLACE.has(name)) {
    await run(device.plan[name](...given));
    return given[1].read();
  }
  if (name === "kmeans") {
    const { centres, labels } = expected;
    const results = await Promise.all(
      [centres, labels, Float32Array.of(0)].map((like) => device.zeros(like.constructor, like.length)),
    );
    await run(device.plan.kmeansStart(...given, results[0]));
    await run(device.plan.kmeans(...given, ...results));
    return Promise.all(results.map((array) => array.read()));
  }
  const type = {
    histogram: Uint32Array,
    density: Uint32Array,
    heatmap: Uint32Array,
    reduce: given[1].type,
    scan: given[1].type,
  }[name];
  const output = await device.zeros(type ?? Float32Array, name === "heatmap" ? length / 4 : length);
  await run(device.plan[name](...(name === "downsample" ? [given[0]] : given), output));
  const result = await output.read();
  const column = (words, nth) => words.filter((_, at) => at % 3 === nth);
  if (name === "binning") return [column(result, 0), column(result, 1), column(new Uint32Array(result.buffer), 2)];
  return name === "heatmap" ? new Uint8Array(result.buffer) : result;
}

export async function run() {
  const device = await Device.request({ allowSoftware: true });
  const [cpu, gpu] = [await Kernels.create({ backend: "cpu" }), await Kernels.create({ backend: device })];
  const errors = [];
  for (const [name, ...parts] of CASES) {
    const [expected, found] = [await cpu[name](...parts), await gpu[name](...parts)];
    if (expected.backend !== "cpu" || found.backend !== "gpu") throw new Error(`${name} ran elsewhere`);
    const isExact =
      ["histogram", "heatmap", "density", "downsample"].includes(name) ||
      !parts.some((part) => part instanceof Float32Array);
    for (const value of [found.value, await runAsPlan(device, name, parts, expected.value)]) {
      errors.push({
        name,
        case: JSON.stringify(parts[0]).slice(0, 80),
        error: relativeError(value, expected.value),
        // The backends may round a number to different halves.
        bound: isExact ? 0 : parts[0].halfPrecision ? 2 ** -11 : 4e-6,
      });
    }
  }
  const others = ["constructor", "dispose", "fluidState"];
  return { errors, methods: Object.getOwnPropertyNames(Kernels.prototype).filter((name) => !others.includes(name)) };
}
