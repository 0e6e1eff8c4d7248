import { toJson, typeOf, toWords } from "./arrays.js";
import { checkCount, GigaplateError } from "./error.js";
import { callWasm, Handle, wasm } from "./module.js";
import type { Numbers, NumbersType } from "./options.js";
import { Plan, type PlanOptions } from "./plan.js";
import { Planner, type PlanArray } from "./planner.js";

export interface DeviceReport {
  /** As much of the adapter's name as the browser reveals. */
  name: string;
  kind: "discrete" | "integrated" | "software" | "other";
  largestArrayBytes: number;
}

export interface Shader {
  wgsl: string;
  /** `main` by default. */
  entryPoint?: string;
  /** The bindings of group 0, in order. */
  bindings: [access: "uniform" | "read" | "readWrite", array: DeviceArray][];
  /** Workgroups along each axis. */
  groups: [number, number?, number?];
}

/** A GPU. Calls on it, its arrays and its plans take effect in the order in which they were made. */
export class Device {
  readonly report: DeviceReport;
  /** The kernels, on this device's arrays. */
  readonly plan: Planner = new Planner(this);
  /** @internal */
  readonly handle: Handle<wasm.Device>;

  private constructor(device: wasm.Device) {
    this.handle = new Handle("device", device);
    this.report = device.report() as DeviceReport;
  }

  static async request({ allowSoftware = false }: { allowSoftware?: boolean } = {}): Promise<Device> {
    const gpu = (globalThis as { navigator?: Navigator }).navigator?.gpu;
    if (!gpu) throw new GigaplateError("no-gpu", "no GPU to use: there is no WebGPU here");
    const device = new Device(await callWasm(() => wasm.Device.request(allowSoftware)));
    // wgpu passes on only the adapter's description, which is usually empty.
    const info = (await gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
    if (info?.vendor && !info.description) device.report.name = `${info.vendor} ${info.architecture}`.trim();
    return device;
  }

  /** An array of zeros. */
  async zeros<T extends Numbers>(type: NumbersType<T>, length: number): Promise<DeviceArray<T>> {
    typeOf("the type", new type(new ArrayBuffer(0)));
    checkCount("length", length);
    const array = await this.handle.use((device) => device.array(length));
    return new DeviceArray(this, new Handle("array", array, this.handle.queue), type, length);
  }

  async upload<T extends Numbers>(data: T): Promise<DeviceArray<T>> {
    const array = await this.zeros(typeOf("data", data), data.length);
    await array.write(data);
    return array;
  }

  /** Compiles your own WGSL into a plan of one dispatch. */
  async compile({ bindings, groups: [x, y = 1, z = 1], ...rest }: Shader): Promise<Plan> {
    const shader = toJson({ ...rest, groups: [x, y, z], bindings: bindings.map(([access]) => access) });
    const arrays = bindings.map(([, array], index) => this.checkArray(`binding ${index}`, array));
    return this.createPlan((device) =>
      device.custom(
        shader,
        arrays.map((array) => array.cloneHandle()),
      ),
    );
  }

  /** Its arrays and plans then reject every call. Memory is freed once they and its simulations are disposed too. */
  dispose(): void {
    this.handle.dispose();
  }

  /** @internal */
  checkArray(name: string, array: PlanArray, type?: NumbersType<Numbers>): wasm.DeviceArray {
    if (array instanceof DeviceArray && array.device === this && (!type || array.type === type)) {
      return array.handle.inner;
    }
    throw new GigaplateError("input", `${name} must be a ${type?.name ?? "DeviceArray"} on this device`);
  }

  /** @internal */
  async createPlan<P>(make: (device: wasm.Device) => Promise<wasm.Plan>, parameters?: PlanOptions): Promise<Plan<P>> {
    return new Plan(this.handle, await this.handle.use(make), parameters);
  }
}

/** An array that stays on a device. */
export class DeviceArray<T extends Numbers = Numbers> {
  readonly device: Device;
  readonly type: NumbersType<T>;
  readonly length: number;
  /** @internal */
  readonly handle: Handle<wasm.DeviceArray>;

  /** @internal */
  constructor(device: Device, handle: Handle<wasm.DeviceArray>, type: NumbersType<T>, length: number) {
    this.device = device;
    this.handle = handle;
    this.type = type;
    this.length = length;
  }

  async write(data: T, start = 0): Promise<void> {
    const copy = toWords("data", data, this.type).slice();
    if (checkCount("start", start) + copy.length > this.length) {
      throw new GigaplateError("input", `${copy.length} elements at ${start} overrun an array of ${this.length}`);
    }
    const array = this.handle.inner;
    await this.device.handle.use((device) => device.write(array.cloneHandle(), start, copy));
  }

  async read(): Promise<T> {
    const array = this.handle.inner;
    return new this.type((await this.device.handle.use((device) => device.read(array.cloneHandle()))).buffer);
  }

  /** Plans that use it keep it alive. */
  dispose(): void {
    this.handle.dispose();
  }
}
