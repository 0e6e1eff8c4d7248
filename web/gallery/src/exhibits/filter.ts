import { Simulation } from "gigaplate";
import type { Exhibit } from "../exhibit.js";

const [width, height] = [512, 256];
const AREA = width * height;

/** The red, green and blue planes of a picture of a patchy world. Its edges wrap, as the transform assumes. */
async function renderWorld(): Promise<Float32Array> {
  const world = await Simulation.create({
    scenario: "rock-paper-scissors",
    width: width / 2,
    height: height / 2,
    backend: "cpu",
  });
  try {
    await world.step(500);
    const canvas = new OffscreenCanvas(width, height);
    await world.draw(canvas);
    const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    return new Float32Array(3 * AREA).map((_, at) => data[4 * (at % AREA) + Math.floor(at / AREA)]);
  } finally {
    world.dispose();
  }
}

let cachedPicture: Promise<Float32Array> | undefined;

export const filter: Exhibit = {
  name: "Image filter",
  caption:
    "A plate of microbes, split by a 2-D Fourier transform: its coarse shapes on the left, itself in the middle, and the fine detail that is left on the right.",
  code: "const soft = (await kernels.filter({ width, height, upTo: cutoff, gaussian: true }, channels)).value;",
  sliderLabel: "Cutoff",
  width,
  height,
  async start(stage) {
    const channels = await (cachedPicture ??= renderWorld());
    const picture = new ImageData(width, height);
    return async () => {
      const done = await stage.kernels.filter(
        { width, height, upTo: 0.005 * 40 ** stage.slider, gaussian: true },
        channels,
      );
      picture.data.fill(255);
      channels.forEach((whole, at) => {
        const [pixel, soft] = [at % AREA, done.value[at]];
        const third = Math.floor((3 * (pixel % width)) / width);
        picture.data[4 * pixel + Math.floor(at / AREA)] = third === 0 ? soft : third === 1 ? whole : 100 + whole - soft;
      });
      stage.context.putImageData(picture, 0, 0);
      return [done, `3 channels of ${width}×${height}, there and back`];
    };
  },
};
