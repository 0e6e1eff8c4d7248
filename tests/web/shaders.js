// Has Chromium compile every shader that planning can generate, and returns their source lines.

import { Device, Simulation } from "gigaplate";
import { run } from "./kernels.js";

const sources = new Set();
const complaints = [];
const EMPTY_SHADER = "@compute @workgroup_size(1) fn main() {}";
let isPlanning = false;

const createModule = GPUDevice.prototype.createShaderModule;
GPUDevice.prototype.createShaderModule = function (descriptor) {
  if (isPlanning && sources.has(descriptor.code)) return createModule.call(this, { code: EMPTY_SHADER });
  sources.add(descriptor.code);
  return createModule.call(this, descriptor);
};

// Intercepts the runtime's own call, since Chromium may never answer two concurrent calls for one module.
const getInfo = GPUShaderModule.prototype.getCompilationInfo;
GPUShaderModule.prototype.getCompilationInfo = async function () {
  const info = await getInfo.call(this);
  complaints.push(...info.messages.map(({ message }) => `${this.label}: ${message}`));
  return info;
};

/** Skips building pipelines, which takes SwiftShader far longer than Chromium takes to check their shaders. */
function stubPipelines() {
  isPlanning = true;
  const createPipeline = GPUDevice.prototype.createComputePipeline;
  GPUDevice.prototype.createComputePipeline = function () {
    const compute = { module: createModule.call(this, { code: EMPTY_SHADER }) };
    return (this.stub ??= createPipeline.call(this, { layout: "auto", compute }));
  };
}

function lengths() {
  const powers = [2, 3, 5, 7, 11, 13].flatMap((base) => Array.from({ length: 22 }, (_, power) => base ** power));
  const short = Array.from({ length: 8192 }, (_, less) => less + 1);
  const isSmooth = (length) =>
    length === 1 || [2, 3, 5, 7, 11, 13].some((p) => length % p === 0 && isSmooth(length / p));
  // The other lengths share the shaders of Bluestein's convolution.
  const rough = [17, 31, 61, 127, 251, 509, 1021, 2039, 4093, 4099, 8191, 65537];
  return [...new Set([...short.filter(isSmooth), ...rough, ...powers, 30030, 10 ** 6])].filter((n) => n <= 2 ** 22);
}

async function planTransforms(workgroupBytes) {
  const limit = { get: () => workgroupBytes, configurable: true };
  Object.defineProperty(GPUSupportedLimits.prototype, "maxComputeWorkgroupStorageSize", limit);
  const device = await Device.request({ allowSoftware: true });
  const shapes = [...lengths().map((length) => [length, 1]), ...[16, 100, 127, 1024, 4096].map((rows) => [256, rows])];
  for (const [length, rows] of shapes) {
    if (length % 500 === 0) console.log(`${workgroupBytes}: length ${length}, ${sources.size} shaders`);
    const floats = [2 * length, 2 * length, length, 2 * (Math.floor(length / 2) + 1)];
    const arrays = await Promise.all(floats.map((count) => device.zeros(Float32Array, count * rows)));
    const [input, output, real, half] = arrays;
    const calls = { fft: [input, output], ifft: [input, output], rfft: [real, half], irfft: [half, real] };
    for (const [name, buffers] of Object.entries(calls))
      (await device.plan[name]({ length, rows }, ...buffers)).dispose();
    for (const array of arrays) array.dispose();
  }
  device.dispose();
}

async function runWorlds() {
  const backend = await Device.request({ allowSoftware: true });
  // The first is large enough to skip idle tiles. The other has contacts and fields, and founds species.
  for (const [scenario, width, height] of [
    ["sectors", 2048, 1024],
    ["phage", 64, 32],
  ]) {
    const world = await Simulation.create({ scenario, width, height, backend });
    await world.step(1);
    await world.command('{ do = "stir" }');
    await world.picture({ block: 8, view: "clade" });
    world.dispose();
  }
}

export async function compileAll() {
  const { errors, methods } = await run();
  await runWorlds();
  stubPipelines();
  for (const kibibytes of [16, 32, 48]) await planTransforms(kibibytes * 1024);
  return {
    errors,
    methods,
    complaints,
    count: sources.size,
    lines: [...new Set([...sources].flatMap((code) => code.split("\n")))],
  };
}
