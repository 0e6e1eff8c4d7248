// Runs the exhibit that the URL's fragment names.

import { Kernels, type Placement } from "gigaplate";
import type { Exhibit, Stage } from "./exhibit.js";
import { clusters } from "./exhibits/clusters.js";
import { filter } from "./exhibits/filter.js";
import { galaxy } from "./exhibits/galaxy.js";
import { particles } from "./exhibits/particles.js";
import { ripples } from "./exhibits/ripples.js";
import { spectrum } from "./exhibits/spectrum.js";
import { vortices } from "./exhibits/vortices.js";
import { median } from "./median.js";
import { element, showError } from "./page.js";

const EXHIBITS = new Map(Object.entries({ vortices, galaxy, ripples, particles, spectrum, filter, clusters }));
const slider = element<HTMLInputElement>("knob");
const backend = element<HTMLSelectElement>("backend");
let running = new AbortController();

/** Replaces the canvas, so that a late frame of the previous exhibit cannot draw on it. */
function createStage(exhibit: Exhibit, kernels: Kernels): Stage {
  const { width, height, caption } = exhibit;
  const canvas = Object.assign(document.createElement("canvas"), {
    id: "picture",
    role: "img",
    ariaLabel: caption,
    width,
    height,
  });
  element("picture").replaceWith(canvas);
  const stage: Stage = {
    kernels,
    context: canvas.getContext("2d") as CanvasRenderingContext2D,
    slider: slider.valueAsNumber,
    touches: [],
  };
  canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, offsetY }) => {
    if (buttons) stage.touches.push([(offsetX / canvas.clientWidth) * width, (offsetY / canvas.clientHeight) * height]);
  };
  return stage;
}

async function run(exhibit: Exhibit, signal: AbortSignal): Promise<void> {
  const kernels = await Kernels.create({ backend: backend.value as Placement["backend"] });
  try {
    if (signal.aborted) return;
    const stage = createStage(exhibit, kernels);
    const frame = await exhibit.start(stage);
    const times: number[] = [];
    while (!signal.aborted) {
      stage.slider = slider.valueAsNumber;
      const touched = stage.touches.length;
      const [done, work] = await frame();
      if (signal.aborted) return;
      stage.touches.splice(0, touched);
      if (times.push(done.milliseconds) > 15) times.shift();
      element("timing").textContent = `${work}: ${median(times).toFixed(1)} ms on the ${done.backend.toUpperCase()}`;
      await new Promise(requestAnimationFrame);
    }
  } finally {
    kernels.dispose();
  }
}

function begin(): void {
  const exhibit = EXHIBITS.get(location.hash.slice(1).toLowerCase()) ?? vortices;
  for (const link of element("exhibits").children) link.ariaCurrent = String(link.textContent === exhibit.name);
  const texts = { caption: exhibit.caption, code: exhibit.code, "knob-name": exhibit.sliderLabel, timing: "Starting…" };
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
  showError();
  running.abort();
  const { signal } = (running = new AbortController());
  run(exhibit, signal).catch((error: unknown) => {
    if (signal.aborted) return;
    element("timing").textContent = "Stopped";
    showError(error);
  });
}

for (const [key, { name }] of EXHIBITS) {
  element("exhibits").append(Object.assign(document.createElement("a"), { href: `#${key}`, textContent: name }));
}
onhashchange = backend.onchange = element("again").onclick = begin;
begin();
