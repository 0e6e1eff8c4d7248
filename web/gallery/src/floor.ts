// The copy floor: a tick that only read and wrote each position's 16 bytes could go no faster.

import type { Device } from "gigaplate";
import { median } from "./median.js";

const PLANES = 4;
const THREADS = 256;
const COPY = `
  @group(0) @binding(0) var<storage, read> source: array<vec4u>;
  @group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;
  @compute @workgroup_size(${THREADS})
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&source) { copy[id.x] = source[id.x]; }
  }`;

/** Each sample repeats the copy for about 100 ms, so that the latency of waiting for it is negligible. */
async function rate(copy: (repeats: number) => Promise<void> | void): Promise<number> {
  const rates = [];
  for (let repeats = 1; rates.length < 9;) {
    const start = performance.now();
    await copy(repeats);
    const rate = (1000 * repeats) / Math.max(performance.now() - start, 0.1);
    repeats = Math.ceil(Math.min(rate / 10, 10_000));
    rates.push(rate);
  }
  return median(rates.slice(2));
}

/** How many times a second all four planes can be copied. */
export async function copiesPerSecond(positions: number, device?: Device): Promise<number> {
  // Hardware can move zeros faster than real data.
  const noise = new Uint32Array(positions).map((_, at) => Math.imul(at + 1, 0x9e3779b1));
  const check = (copy: Uint32Array) => {
    if (!copy.every((word, at) => word === noise[at])) throw new Error("the floor's copy is incomplete");
  };
  const eachPlane = <T>(make: () => T) => Array.from({ length: PLANES }, make);
  if (!device) {
    const planes = eachPlane(() => [noise.slice(), new Uint32Array(positions)]);
    const found = await rate((repeats) => {
      while (repeats--) for (const [source, copy] of planes) copy.set(source);
    });
    check(planes[0][1]);
    return found;
  }
  const planes = await Promise.all(
    eachPlane(async () => {
      const [source, copy] = [await device.upload(noise), await device.zeros(Uint32Array, positions)];
      const groups: [number] = [Math.ceil(positions / 4 / THREADS)];
      return {
        source,
        copy,
        plan: await device.compile({
          wgsl: COPY,
          bindings: [
            ["read", source],
            ["readWrite", copy],
          ],
          groups,
        }),
      };
    }),
  );
  try {
    const found = await rate(async (repeats) => {
      for (let left = PLANES * repeats - 1; left > 0; left--) await planes[left % PLANES].plan.submit();
      await planes[0].plan.run();
    });
    check(await planes[0].copy.read());
    return found;
  } finally {
    for (const part of planes.flatMap(Object.values)) part.dispose();
  }
}
