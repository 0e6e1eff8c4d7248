import { bytesOf } from "./arrays.js";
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

/** What a file is, by its first bytes. */
export function fileKind(file: Uint8Array | ArrayBuffer): Promise<FileKind | undefined> {
  return enter(() => wasm.fileKind(bytesOf(file).subarray(0, 64)) as FileKind | undefined);
}
