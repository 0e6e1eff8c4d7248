import { type Exhibit, gaussian, orbitCamera } from "../exhibit.js";

const [width, height] = [1000, 500];
const STARS = 3000;
const [CORE, DISC, SOFTENING] = [1, 0.25, 0.05];

/** A heavy core, and a disc of stars on nearly circular orbits. */
function disc(): Float32Array {
  const bodies = new Float32Array(7 * STARS);
  bodies[3] = CORE;
  for (let star = 1; star < STARS; star++) {
    const massShare = star / STARS;
    const [radius, angle] = [0.2 + 1.1 * massShare ** 0.8, 2 * Math.PI * Math.random()];
    const speed = Math.sqrt((CORE + DISC * massShare) / radius);
    const [c, s] = [Math.cos(angle), Math.sin(angle)];
    bodies.set([radius * c, radius * s, 0.01 * gaussian(), DISC / STARS, -speed * s, speed * c, 0], 7 * star);
  }
  return bodies;
}

export const galaxy: Exhibit = {
  name: "Galaxy",
  caption: "Every star pulls on every other. The disc starts smooth, and its own gravity winds it into arms.",
  code: "bodies = (await kernels.nbody({ timeStep: 0.02, softening: 0.05 }, bodies, 1)).value;",
  sliderLabel: "Tilt",
  width,
  height,
  async start(stage) {
    const { kernels, context } = stage;
    let bodies = disc();
    return async () => {
      const done = await kernels.nbody({ timeStep: 0.02, softening: SOFTENING }, bodies, 1);
      bodies = done.value;
      const camera = { matrix: orbitCamera(0, 1.5 * stage.slider, 1.25), width, height };
      const { value } = await kernels.project(
        camera,
        bodies.filter((_, at) => at % 7 < 3),
      );
      context.globalCompositeOperation = "source-over";
      context.fillStyle = "#04060c99";
      context.fillRect(0, 0, width, height);
      context.globalCompositeOperation = "lighter";
      for (let star = 0; star < STARS; star++) {
        const [size, outward] = [star ? 2 : 8, star / STARS];
        context.fillStyle = `rgb(${230 - 150 * outward} ${170 - 30 * outward} ${90 + 150 * outward})`;
        context.fillRect(value[3 * star] - size / 2, value[3 * star + 1] - size / 2, size, size);
      }
      return [done, `${(STARS ** 2).toLocaleString("en")} pairs`];
    };
  },
};
