import { GigaplateError } from "./error.js";
import { enter, wasm } from "./module.js";

export interface About {
  version: string;
  /** Histories repeat between builds that share this. */
  rulesVersion: number;
  scenarios: { name: string; description: string; toml: string }[];
  views: { name: string; description: string }[];
}

export type FileKind =
  "snapshot" | "recording" | "png" | "jpeg" | "gif" | "webp" | "bmp" | "tiff" | "npy" | "zip" | "hdf5";

export function about(): Promise<About> {
  return enter(() => wasm.about() as About);
}

/** @internal */
export function bytesOf(file: Uint8Array | ArrayBuffer): Uint8Array {
  if (file instanceof Uint8Array) return file;
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  throw new GigaplateError("input", "a file must be a Uint8Array or an ArrayBuffer");
}

/** What a file is, by its first bytes. */
export function fileKind(file: Uint8Array | ArrayBuffer): Promise<FileKind | undefined> {
  return enter(() => wasm.fileKind(bytesOf(file).subarray(0, 64)) as FileKind | undefined);
}
