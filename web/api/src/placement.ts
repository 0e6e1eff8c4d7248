import { Device } from "./device.js";
import { GigaplateError } from "./error.js";
import type { wasm } from "./module.js";

export type Backend = "cpu" | "gpu";

export interface Placement {
  /** `auto`, the default, takes a hardware GPU if there is one. `gpu` takes even a software one. */
  backend?: Backend | "auto" | Device;
}

/** @internal A new reference to the device, which the caller owns, or `undefined` for the CPU. */
export async function deviceFor(backend: Placement["backend"] = "auto"): Promise<wasm.Device | undefined> {
  if (backend instanceof Device) return backend.handle.use((device) => device.cloneHandle());
  if (backend === "cpu") return undefined;
  if (!["auto", "gpu"].includes(backend)) {
    throw new GigaplateError("input", `backend is ${backend}, and must be auto, cpu, gpu or a Device`);
  }
  try {
    return (await Device.request({ allowSoftware: backend === "gpu" })).handle.inner;
  } catch (error) {
    if (backend === "auto" && error instanceof GigaplateError && error.code === "no-gpu") return undefined;
    throw error;
  }
}
