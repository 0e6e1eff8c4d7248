import { type Exhibit, drawHeatmap, drawMask } from "../exhibit.js";

const [width, height] = [640, 320];
const STEPS = 6;
const WALL = 90;
const signal = Float32Array.from({ length: 24 }, (_, step) => Math.sin((2 * Math.PI * step) / 24));
const sources = [{ x: 40, y: height / 2, signal, repeats: true }];

/** Damps the waves near the edges, which would otherwise reflect them. */
const edgeDamping = Float32Array.from({ length: width * height }, (_, at) => {
  const [x, y] = [at % width, Math.floor(at / width)];
  return 1 - 0.35 * Math.max(0, 1 - Math.min(x, y, width - x, height - y) / 36) ** 2;
});

export const ripples: Exhibit = {
  name: "Double slit",
  caption:
    "Ripples from one point pass two slits, and fan out in bands where they add and cancel. Wider apart, the slits give finer bands.",
  code: "state = (await kernels.wave({ width, height, timeStep: 0.6, barriers, sources, firstStep }, state, 6)).value;",
  sliderLabel: "Spacing",
  width,
  height,
  async start(stage) {
    let state: Float32Array = new Float32Array(2 * width * height);
    let firstStep = 0;
    return async () => {
      const barriers = new Uint8Array(width * height);
      for (let y = 0; y < height; y++) {
        const isOpen = Math.abs(Math.abs(y - height / 2) - 10 - 36 * stage.slider) < 5;
        if (!isOpen) barriers.fill(1, y * width + WALL, y * width + WALL + 2);
      }
      const done = await stage.kernels.wave(
        { width, height, timeStep: 0.6, barriers, sources, firstStep },
        state,
        STEPS,
      );
      state = done.value.map((level, at) => level * edgeDamping[at % edgeDamping.length]);
      firstStep += STEPS;
      await drawHeatmap(stage, { min: -0.04, max: 0.04, colours: "blueRed" }, state.subarray(0, edgeDamping.length));
      drawMask(stage, barriers);
      return [done, `${STEPS} steps of ${width}×${height} cells`];
    };
  },
};
