// The tick on a busy world, beside the copy floor, as `gigaplate bench` times it.

import { about, Device, GigaplateError, Simulation, type SimulationOptions } from "gigaplate";
import { copiesPerSecond } from "./floor.js";
import { median } from "./median.js";
import { element, showFault } from "./page.js";

const SPANS = 10;
const form = element<HTMLFormElement>("settings");
const bar = element<HTMLProgressElement>("progress");
let signal: AbortSignal;

function announce(stage: string): void {
  signal.throwIfAborted();
  element("timing").textContent = stage;
}

async function within<T>(options: SimulationOptions, work: (world: Simulation) => Promise<T>): Promise<T> {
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
    within({ width: 129, height: 65, backend }, (world) => world.step(40, { signal }).then(() => world.hash()));
  const [found, expected] = [await hashOn(device), await hashOn("cpu")];
  if (found !== expected)
    throw new Error(`This GPU gives the hash ${found}, and the CPU ${expected}. Please report it.`);
}

async function time(world: Simulation, ticks: number) {
  const watching = setInterval(() => (bar.value = world.tick / (1.5 * ticks)), 100);
  try {
    announce("Warming up…");
    await world.step(ticks / 2, { signal });
    let counted = await world.statistics();
    announce("Timing…");
    const seconds = [];
    while (seconds.length < SPANS) {
      const start = performance.now();
      await world.step(ticks / SPANS, { signal });
      // Counting waits for the ticks to finish.
      counted = await world.statistics();
      seconds.push((performance.now() - start) / 1000);
    }
    const rate = ticks / seconds.reduce((sum, each) => sum + each);
    return { rate, typical: ticks / SPANS / median(seconds), counted, hash: await world.hash() };
  } finally {
    clearInterval(watching);
  }
}

async function measure(size: string, ticks: number, device?: Device): Promise<string> {
  const usual = device && device.report.kind !== "software" ? "8192x4096" : "512x256";
  const [width, height] = (size || usual).split("x").map(Number);
  announce("Checking…");
  if (device) await checkAgainstCpu(device);
  const { rate, typical, counted, hash } = await within({ width, height, backend: device ?? "cpu" }, (world) =>
    time(world, ticks),
  );
  announce("Timing the floor…");
  const floor = await copiesPerSecond(width * height, device);
  return [
    `gigaplate ${(await about()).version}: crowded at ${width}x${height} on ${device?.report.name ?? "CPU, 1 thread"}`,
    `speed     ${rate.toFixed(1)} ticks/s over ${ticks} ticks (median ${typical.toFixed(1)})`,
    `floor     ${floor.toFixed(1)} copies/s; the tick reaches ${((100 * rate) / floor).toFixed(1)}% of that`,
    `workload  ${((100 * counted.population) / (width * height)).toFixed(1)}% of the map alive, and ${counted.species} species`,
    `hash      ${hash} at tick ${counted.tick}`,
    `browser   ${navigator.userAgent}`,
  ].join("\n");
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const { backend, size, ticks } = Object.fromEntries(new FormData(form)) as Record<string, string>;
  const [button, report] = [element<HTMLButtonElement>("run"), element("report")];
  [button.disabled, report.hidden, bar.hidden, bar.value] = [true, true, false, 0];
  const [stop, stopper] = [element<HTMLButtonElement>("stop"), new AbortController()];
  Object.assign(stop, { disabled: false, onclick: () => stopper.abort() });
  signal = stopper.signal;
  showFault();
  let device;
  try {
    device = await openDevice(backend);
    Object.assign(report, { textContent: await measure(size, Number(ticks), device), hidden: false });
  } catch (error) {
    if (!signal.aborted) showFault(error);
  } finally {
    device?.dispose();
    [button.disabled, stop.disabled, bar.hidden] = [false, true, true];
    element("timing").textContent = signal.aborted ? "Stopped." : "";
  }
};
