// The interface of an exhibit, which is one animated demo of a kernel, and shared drawing helpers.

import type { Done, HeatmapOptions, Kernels } from "gigaplate";

export interface Stage {
  kernels: Kernels;
  context: CanvasRenderingContext2D;
  /** The slider's value, from 0 to 1. */
  slider: number;
  /** Where the canvas has been pressed since the last frame, in the exhibit's pixels. */
  touches: [number, number][];
}

export interface Exhibit {
  name: string;
  caption: string;
  /** The kernel call to show under the picture. */
  code: string;
  sliderLabel: string;
  width: number;
  height: number;
  /** Returns a function that draws one frame, and returns the kernel call to time with a label for its workload. */
  start(stage: Stage): Promise<() => Promise<[Done<unknown>, string]>>;
}

export async function drawHeatmap(
  { kernels, context }: Stage,
  scale: HeatmapOptions,
  values: Float32Array,
): Promise<void> {
  const pixels = (await kernels.heatmap(scale, values)).value as Uint8ClampedArray<ArrayBuffer>;
  context.putImageData(new ImageData(pixels, context.canvas.width), 0, 0);
}

/** Draws over the cells that are not zero. */
export function drawMask({ context }: Stage, mask: Uint8Array): void {
  const { width } = context.canvas;
  context.fillStyle = "#0e121d";
  mask.forEach((solid, at) => solid && context.fillRect(at % width, Math.floor(at / width), 1, 1));
}

export function markDisc(mask: Uint8Array, width: number, [x, y]: [number, number], radius: number): void {
  for (let at = 0; at < mask.length; at++) {
    if (((at % width) - x) ** 2 + (Math.floor(at / width) - y) ** 2 <= radius ** 2) mask[at] = 1;
  }
}

export function gaussian(): number {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

/** An orthographic camera for a 2:1 picture. `halfHeight` is the distance from its middle to its top. */
export function orbitCamera(turn: number, tilt: number, halfHeight: number): number[] {
  const [c, s, up, over] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const axis = (x: number, y: number) => [x / (2 * halfHeight), y / halfHeight, 0, 0];
  return [...axis(c, s * up), ...axis(-s, c * up), ...axis(0, over), 0, 0, 0.5, 1];
}
