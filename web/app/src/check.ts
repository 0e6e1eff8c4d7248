// What this browser can do, found by trying it.

import { probeStorage } from "./autosaves.js";
import { mebibytes, messageOf } from "./dom.js";

export interface Finding {
  works: boolean;
  text: string;
}

export type Check = Record<"WebAssembly" | "WebGPU" | "Storage", Finding>;

/** A minimal module that is valid only with SIMD: its one function type returns a vector. */
const WITH_SIMD = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123);

function webAssembly(): Finding {
  if (typeof WebAssembly === "undefined") return { works: false, text: "missing, or turned off" };
  const works = WebAssembly.validate(WITH_SIMD);
  return { works, text: works ? "yes, with SIMD" : "too old: it lacks SIMD" };
}

async function webGpu(): Promise<Finding> {
  if (!isSecureContext) return { works: false, text: "no: it needs a page served over HTTPS" };
  if (!("gpu" in navigator)) return { works: false, text: "not in this browser" };
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return { works: false, text: "no: the browser offers no adapter" };
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || "an unnamed adapter";
  return { works: true, text: `yes, ${isFallbackAdapter ? "but only in software" : "on a GPU"}: ${name}` };
}

async function storage(): Promise<Finding> {
  await probeStorage();
  const { quota, usage = 0 } = isSecureContext ? await navigator.storage.estimate() : {};
  return { works: true, text: quota ? `yes, with about ${mebibytes(quota - usage)} free` : "yes" };
}

export async function checkBrowser(): Promise<Check> {
  const failed = (error: unknown) => ({ works: false, text: `no: ${messageOf(error)}` });
  const [WebGPU, Storage] = await Promise.all([webGpu().catch(failed), storage().catch(failed)]);
  return { WebAssembly: webAssembly(), WebGPU, Storage };
}

export function showFindings(check: Check, into: HTMLElement): void {
  const rows = Object.entries(check).flatMap(([name, { works, text }]) => [
    Object.assign(document.createElement("dt"), { textContent: name }),
    Object.assign(document.createElement("dd"), { textContent: text, className: works ? "" : "warning" }),
  ]);
  into.replaceChildren(...rows);
}
