import { type Exhibit, gaussian, orbitCamera } from "../exhibit.js";

const [width, height] = [1000, 500];
const [POINTS, BLOBS] = [40_000, 14];
/** Adapted from the palette of Okabe and Ito. */
const COLOURS = [0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0xd55e00, 0x3f7fe0, 0xeeeeee];

function cloud(): Float32Array {
  const blobs = Array.from({ length: BLOBS }, (_, index) => {
    const [angle, radius] = [2.4 * index, 0.5 * Math.sqrt(index)];
    return [radius * Math.cos(angle), radius * Math.sin(angle), 0.6 * Math.random() - 0.3];
  });
  return new Float32Array(3 * POINTS).map((_, at) => blobs[Math.floor(at / 3) % BLOBS][at % 3] + 0.13 * gaussian());
}

export const clusters: Exhibit = {
  name: "K-means",
  caption: "A cloud of points in three dimensions, coloured by the nearest of the centres (rings) that k-means finds.",
  code: "const { centres, labels } = (await kernels.kmeans({ clusters, dimensions: 3, iterations: 10 }, points)).value;",
  sliderLabel: "Clusters",
  width,
  height,
  async start(stage) {
    const { kernels, context } = stage;
    const points = cloud();
    return async () => {
      const count = 2 + Math.round(24 * stage.slider);
      const done = await kernels.kmeans({ clusters: count, dimensions: 3, iterations: 10 }, points);
      const camera = { matrix: orbitCamera(performance.now() / 6000, 1.05, 1.35), width, height };
      const projected = (await kernels.project(camera, points)).value;
      const picture = new ImageData(width, height);
      const pixels = new DataView(picture.data.buffer);
      done.value.labels.forEach((label, point) => {
        const at = Math.floor(projected[3 * point + 1]) * width + Math.floor(projected[3 * point]);
        if (at >= 0) pixels.setUint32(4 * at, COLOURS[label % COLOURS.length] * 256 + 255);
      });
      context.putImageData(picture, 0, 0);
      const centres = (await kernels.project(camera, done.value.centres)).value;
      Object.assign(context, { strokeStyle: "white", lineWidth: 2 });
      for (let centre = 0; centre < count; centre++) {
        context.beginPath();
        context.arc(centres[3 * centre], centres[3 * centre + 1], 7, 0, 2 * Math.PI);
        context.stroke();
      }
      return [done, `${count} clusters of ${POINTS.toLocaleString("en")} points, 10 rounds`];
    };
  },
};
