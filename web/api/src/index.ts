export { Device, type DeviceArray, type DeviceReport, type Shader } from "./device.js";
export { type Diagnostic, type ErrorCode, GigaplateError } from "./error.js";
export { type Done, Kernels } from "./kernels.js";
export { type About, about, type FileKind, fileKind } from "./library.js";
export type * from "./options.js";
export type { Plan } from "./plan.js";
export type { PlanArray, Planner } from "./planner.js";
export * from "./simulation.js";
export type { Backend, Placement } from "./placement.js";
