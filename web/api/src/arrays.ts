// Checks arguments, and converts them to what the WebAssembly module takes: 32-bit words and JSON.

import { GigaplateError } from "./error.js";
import type { Numbers, NumbersType, SparseMatrix } from "./options.js";

export function typeOf<T extends Numbers>(name: string, array: T): NumbersType<T> {
  const type = [Float32Array, Uint32Array, Int32Array].find((type) => array instanceof type);
  if (type) return type as unknown as NumbersType<T>;
  throw new GigaplateError("input", `${name} must be a Float32Array, a Uint32Array or an Int32Array`);
}

export function toWords(name: string, array: Numbers, type: NumbersType<Numbers> = Float32Array): Uint32Array {
  if (!(array instanceof type)) throw new GigaplateError("input", `${name} must be a ${type.name}`);
  return new Uint32Array(array.buffer, array.byteOffset, array.length);
}

export function maskToWords(mask: ArrayLike<number> | undefined): Uint32Array {
  return Uint32Array.from(mask ?? [], (mark) => (mark ? 1 : 0));
}

/** Splits a matrix into its size, which is passed as JSON, and its three arrays. */
export function splitSparse({ offsets, indices, values, ...size }: SparseMatrix): [object, Uint32Array[]] {
  const pattern = [toWords("offsets", offsets, Uint32Array), toWords("indices", indices, Uint32Array)];
  return [size, [...pattern, toWords("values", values)]];
}

export function bytesOf(file: Uint8Array | ArrayBuffer): Uint8Array {
  if (file instanceof Uint8Array) return file;
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  throw new GigaplateError("input", "a file must be a Uint8Array or an ArrayBuffer");
}

export function toJson(value: unknown): string {
  return JSON.stringify(value, (key, part: unknown) => {
    if (typeof part === "number" && !Number.isFinite(part)) {
      throw new GigaplateError("input", `${key} is ${part}, and must be finite`);
    }
    return ArrayBuffer.isView(part) ? Array.from(part as Float32Array) : part;
  });
}
