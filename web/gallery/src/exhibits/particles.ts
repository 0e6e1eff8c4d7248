import { type Exhibit, gaussian, drawHeatmap } from "../exhibit.js";

const [width, height] = [640, 320];
const COUNT = 200_000;
/** The box is two wide and one high. */
const camera = { matrix: [1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, -1, -1, 0.5, 1], width, height };

/** Restarts a sixth of the particles as rings that spread from one point. */
function burst(particles: Float32Array, index: number, x: number, y: number): void {
  for (let each = index % 6; each < COUNT; each += 6) {
    const [angle, speed] = [2 * Math.PI * Math.random(), 0.25 * Math.ceil(3 * Math.random()) + 0.012 * gaussian()];
    particles.set([x, y, speed * Math.cos(angle), speed * Math.sin(angle)], 4 * each);
  }
}

export const particles: Exhibit = {
  name: "Particles",
  caption: "Bursts of particles fall and bounce, and each pixel counts those within it. Click for another burst.",
  code: `state = (await kernels.particles({ low: [0, 0], high: [2, 1], timeStep, gravity, restitution }, state, 2)).value;
const counts = (await kernels.density(camera, points)).value;`,
  sliderLabel: "Gravity",
  width,
  height,
  async start(stage) {
    let state: Float32Array = new Float32Array(4 * COUNT);
    const points = new Float32Array(3 * COUNT);
    let [bursts, frames] = [0, 0];
    const randomBurst = () => burst(state, bursts++, 0.2 + 1.6 * Math.random(), 0.4 + 0.5 * Math.random());
    while (bursts < 6) randomBurst();
    return async () => {
      for (const [x, y] of stage.touches.slice(-1)) burst(state, bursts++, (2 * x) / width, 1 - y / height);
      if (++frames % 40 === 0) randomBurst();
      const box = { low: [0, 0], high: [2, 1], timeStep: 0.005, gravity: [0, -1.2 * stage.slider], restitution: 0.9 };
      const done = await stage.kernels.particles(box, state, 2);
      state = done.value;
      for (let each = 0; each < COUNT; each++) {
        points[3 * each] = state[4 * each];
        points[3 * each + 1] = state[4 * each + 1];
      }
      const counts = (await stage.kernels.density(camera, points)).value;
      await drawHeatmap(stage, { min: 0, max: 3.5, colours: "inferno" }, new Float32Array(counts).map(Math.sqrt));
      return [done, `2 steps of ${COUNT.toLocaleString("en")} particles`];
    };
  },
};
