// Times the tick on a busy world and compares it with the copy floor, as `gigaplate bench` does.

import { about, Device, GigaplateError, Simulation, type SimulationOptions } from "gigaplate";
import { copiesPerSecond } from "./floor.js";
import { median } from "./median.js";
import { element, showError } from "./page.js";

const SPANS = 10;
const form = element<HTMLFormElement>("settings");
const bar = element<HTMLProgressElement>("progress");
let signal: AbortSignal;

function showStage(stage: string): void {
  signal.throwIfAborted();
  element("timing").textContent = stage;
}

async function withWorld<T>(options: SimulationOptions, work: (world: Simulation) => Promise<T>): Promise<T> {
  const world = await Simulation.create({ scenario: "crowded", ...options });
  try {
    return await work(world);
  } finally {
    world.dispose();
  }
}

async function openDevice(choice: string): Promise<Device | undefined> {
  if (choice === "cpu") return undefined;
  return Device.request({ allowSoftware: choice === "gpu" }).catch((error: unknown) => {
    if (choice === "auto" && error instanceof GigaplateError && error.code === "no-gpu") return undefined;
    throw error;
  });
}

async function checkAgainstCpu(device: Device): Promise<void> {
  const hashOn = (backend: Device | "cpu") =>
    withWorld({ width: 129, height: 65, backend }, (world) => world.step(40, { signal }).then(() => world.hash()));
  const [found, expected] = [await hashOn(device), await hashOn("cpu")];
  if (found !== expected)
    throw new Error(`This GPU gives the hash ${found}, and the CPU ${expected}. Please report it.`);
}

async function time(world: Simulation, ticks: number) {
  const progressTimer = setInterval(() => (bar.value = world.tick / (1.5 * ticks)), 100);
  try {
    showStage("Warming up…");
    await world.step(ticks / 2, { signal });
    let statistics = await world.statistics();
    showStage("Timing…");
    const seconds = [];
    while (seconds.length < SPANS) {
      const start = performance.now();
      await world.step(ticks / SPANS, { signal });
      // Reading the statistics waits for the ticks to finish.
      statistics = await world.statistics();
      seconds.push((performance.now() - start) / 1000);
    }
    const rate = ticks / seconds.reduce((sum, each) => sum + each);
    return { rate, medianRate: ticks / SPANS / median(seconds), statistics, hash: await world.hash() };
  } finally {
    clearInterval(progressTimer);
  }
}

async function measure(size: string, ticks: number, device?: Device): Promise<string> {
  const defaultSize = device && device.report.kind !== "software" ? "8192x4096" : "512x256";
  const [width, height] = (size || defaultSize).split("x").map(Number);
  showStage("Checking…");
  if (device) await checkAgainstCpu(device);
  const { rate, medianRate, statistics, hash } = await withWorld({ width, height, backend: device ?? "cpu" }, (world) =>
    time(world, ticks),
  );
  showStage("Timing the floor…");
  const floor = await copiesPerSecond(width * height, device);
  return [
    `gigaplate ${(await about()).version}: crowded at ${width}x${height} on ${device?.report.name ?? "CPU, 1 thread"}`,
    `speed     ${rate.toFixed(1)} ticks/s over ${ticks} ticks (median ${medianRate.toFixed(1)})`,
    `floor     ${floor.toFixed(1)} copies/s; the tick reaches ${((100 * rate) / floor).toFixed(1)}% of that`,
    `workload  ${((100 * statistics.population) / (width * height)).toFixed(1)}% of the map alive, and ${statistics.species} species`,
    `hash      ${hash} at tick ${statistics.tick}`,
    `browser   ${navigator.userAgent}`,
  ].join("\n");
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const { backend, size, ticks } = Object.fromEntries(new FormData(form)) as Record<string, string>;
  const [button, report] = [element<HTMLButtonElement>("run"), element("report")];
  [button.disabled, report.hidden, bar.hidden, bar.value] = [true, true, false, 0];
  const [stop, controller] = [element<HTMLButtonElement>("stop"), new AbortController()];
  Object.assign(stop, { disabled: false, onclick: () => controller.abort() });
  signal = controller.signal;
  showError();
  let device;
  try {
    device = await openDevice(backend);
    Object.assign(report, { textContent: await measure(size, Number(ticks), device), hidden: false });
  } catch (error) {
    if (!signal.aborted) showError(error);
  } finally {
    device?.dispose();
    [button.disabled, stop.disabled, bar.hidden] = [false, true, true];
    element("timing").textContent = signal.aborted ? "Stopped." : "";
  }
};
