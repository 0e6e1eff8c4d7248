import { type Exhibit, gaussian, drawHeatmap } from "../exhibit.js";

const [FRAME, HOP, FRAMES_AT_ONCE] = [512, 128, 4];
const [width, height] = [512, FRAME / 2];
const SAMPLES = FRAME + (width - 1) * HOP;
/** In cycles per sample. */
const MELODY = [0, 4, 7, 12, 7, 9, 5, 2].map((semitones) => 0.035 * 2 ** (semitones / 12));

export const spectrum: Exhibit = {
  name: "Spectrum",
  caption: "A plucked melody with its overtones, a siren and noise. Time runs to the right, and pitch upwards.",
  code: `const levels = (await kernels.spectrum({ frame: 512, hop: 128, window: "hann" }, sound)).value;`,
  sliderLabel: "Noise",
  width,
  height,
  async start(stage) {
    const sound = new Float32Array(SAMPLES);
    let [time, string, siren] = [0, 0, 0];
    const play = (count: number) => {
      sound.copyWithin(0, count);
      for (let at = SAMPLES - count; at < SAMPLES; at++, time++) {
        const beat = time / 6000;
        string += 2 * Math.PI * MELODY[Math.floor(beat) % MELODY.length];
        siren += 2 * Math.PI * (0.38 + 0.09 * Math.sin(time / 3500));
        const pluck = (sum: number, tone: number) =>
          sum + (Math.sin(tone * string) * Math.exp(-(1 + tone) * (beat % 1))) / tone;
        sound[at] = [1, 2, 3, 4, 5].reduce(pluck, 0) + 0.2 * Math.sin(siren) + 0.1 * stage.slider ** 3 * gaussian();
      }
    };
    play(SAMPLES);
    return async () => {
      play(FRAMES_AT_ONCE * HOP);
      const done = await stage.kernels.spectrum({ frame: FRAME, hop: HOP, window: "hann" }, sound);
      const level = (_: number, at: number) =>
        done.value[(at % width) * (height + 1) + height - Math.floor(at / width)];
      await drawHeatmap(stage, { min: -65, max: -5, colours: "inferno" }, new Float32Array(width * height).map(level));
      return [done, `${width} transforms of ${FRAME} samples`];
    };
  },
};
