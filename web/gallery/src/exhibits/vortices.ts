import type { FluidOptions } from "gigaplate";
import { type Exhibit, markDisc, drawHeatmap, drawMask } from "../exhibit.js";

const [width, height] = [320, 160];
const SPEED = 0.1;
const STEPS = 30;

export const vortices: Exhibit = {
  name: "Vortex street",
  caption:
    "A fluid flows past a cylinder, and sheds vortices that turn one way (red) and the other (blue). Drag to draw more obstacles.",
  code: `const flow = { width, height, viscosity, left: { inflow: 0.1 }, right: "outflow", obstacles, stabilised: true };
state = (await kernels.fluid(flow, state, 30)).value;`,
  sliderLabel: "Viscosity",
  width,
  height,
  async start(stage) {
    const obstacles = new Uint8Array(width * height);
    markDisc(obstacles, width, [60, 80], 10);
    const sides = { left: { inflow: SPEED }, right: "outflow", top: "periodic", bottom: "periodic" } as const;
    const flow = (): FluidOptions => ({
      width,
      height,
      viscosity: 0.012 + 0.03 * stage.slider ** 2,
      obstacles,
      stabilised: true,
      ...sides,
    });
    // The flow starts a little sideways, or the wake would stay symmetric for a long time.
    let state = await stage.kernels.fluidState(flow(), [SPEED, 0.02]);
    return async () => {
      for (const touch of stage.touches)
        if (touch[0] > 20 && touch[0] < width - 20) markDisc(obstacles, width, touch, 4);
      const done = await stage.kernels.fluid(flow(), state, STEPS);
      state = done.value;
      const { value } = await stage.kernels.fluidField(flow(), "vorticity", state);
      await drawHeatmap(stage, { min: -0.02, max: 0.02, colours: "blueRed" }, value);
      drawMask(stage, obstacles);
      return [done, `${STEPS} steps of ${width}×${height} cells`];
    };
  },
};
