//! A Vulkan driver that is lavapipe until the file named by `LOSE_DEVICE_AT` exists. From the next
//! call named by `LOSE_DEVICE_IN` on, it reports a lost device, as a real one does after a reset.
//! A new device then removes the file, and so works, unless that is a folder.
//!
//! With `POSE_AS_CARD` set it says that it is a graphics card, and with `REJECT_SHADERS` it soon refuses every shader.

#![expect(unsafe_code, reason = "a driver is a C interface")]

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use libloading::Library;

/// Every argument that passes through here fits a register, and is only handed on.
type Word = usize;
type Lookup = extern "C" fn(Word, *const c_char) -> Word;
type Submit = extern "C" fn(Word, u32, Word, Word) -> i32;
type Wait = extern "C" fn(Word, Word, u64) -> i32;
type Drain = extern "C" fn(Word) -> i32;
type Create = extern "C" fn(Word, Word, Word, Word) -> i32;
type Query = extern "C" fn(Word, Word, Word) -> i32;
type Describe = extern "C" fn(Word, Word);
type Compile = extern "C" fn(Word, Word, u32, Word, Word, Word) -> i32;

const DEVICE_LOST: i32 = -4;
const UNKNOWN_ERROR: i32 = -13;
const DISCRETE_GPU: u32 = 2;

// SAFETY: lavapipe is made to be loaded at run time.
static LAVAPIPE: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new("libvulkan_lvp.so") }.unwrap());
static LOOKUP: OnceLock<Lookup> = OnceLock::new();
static SUBMIT: OnceLock<Submit> = OnceLock::new();
static WAIT: OnceLock<Wait> = OnceLock::new();
static DRAIN: OnceLock<Drain> = OnceLock::new();
static QUERY: OnceLock<Query> = OnceLock::new();
static CREATE: OnceLock<Create> = OnceLock::new();
static DESCRIBE: OnceLock<Describe> = OnceLock::new();
static COMPILE: OnceLock<Compile> = OnceLock::new();
static COMPILED: AtomicU32 = AtomicU32::new(0);
static LOST: AtomicBool = AtomicBool::new(false);

fn unless_lost(call: &str, result: i32) -> i32 {
    let [file, fatal] =
        ["LOSE_DEVICE_AT", "LOSE_DEVICE_IN"].map(|name| std::env::var(name).unwrap());
    LOST.fetch_or(call == fatal && std::fs::exists(file).unwrap(), Relaxed);
    if LOST.load(Relaxed) { DEVICE_LOST } else { result }
}

extern "C" fn lookup(device: Word, name: *const c_char) -> Word {
    intercept(name, LOOKUP.wait()(device, name))
}

/// The work is finished here. A device that is really lost runs none, so its buffers are freed at once.
extern "C" fn submit(queue: Word, count: u32, submissions: Word, fence: Word) -> i32 {
    let result = SUBMIT.wait()(queue, count, submissions, fence);
    drain(queue);
    unless_lost("submit", result)
}

extern "C" fn drain(queue: Word) -> i32 {
    DRAIN.wait()(queue)
}

extern "C" fn wait(device: Word, semaphores: Word, timeout: u64) -> i32 {
    unless_lost("wait", WAIT.wait()(device, semaphores, timeout))
}

extern "C" fn query(device: Word, semaphore: Word, value: Word) -> i32 {
    unless_lost("query", QUERY.wait()(device, semaphore, value))
}

extern "C" fn create(adapter: Word, info: Word, allocator: Word, device: Word) -> i32 {
    LOST.store(false, Relaxed);
    let _ = std::fs::remove_file(std::env::var("LOSE_DEVICE_AT").unwrap());
    CREATE.wait()(adapter, info, allocator, device)
}

extern "C" fn describe(adapter: Word, properties: Word) {
    DESCRIBE.wait()(adapter, properties);
    // SAFETY: the device's type is the fifth word of the properties, which have just been written.
    unsafe { (properties as *mut u32).add(4).write(DISCRETE_GPU) };
}

/// The first few are wgpu's own, which it needs to open a device.
extern "C" fn reject(
    device: Word,
    cache: Word,
    count: u32,
    infos: Word,
    allocator: Word,
    made: Word,
) -> i32 {
    match COMPILED.fetch_add(1, Relaxed) {
        ..5 => COMPILE.wait()(device, cache, count, infos, allocator, made),
        _ => UNKNOWN_ERROR,
    }
}

fn intercept(name: *const c_char, real: Word) -> Word {
    fn swap<F: Copy>(kept: &OnceLock<F>, real: Word, ours: F) -> Word {
        // SAFETY: `F` is the pointer type of the function that `real` is the address of.
        unsafe {
            kept.get_or_init(|| std::mem::transmute_copy(&real));
            std::mem::transmute_copy(&ours)
        }
    }
    let is_set = |name| std::env::var_os(name).is_some();
    // SAFETY: the loader passes a C string.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        _ if real == 0 => real,
        b"vkGetDeviceProcAddr" => swap(&LOOKUP, real, lookup),
        b"vkCreateDevice" => swap(&CREATE, real, create),
        b"vkQueueSubmit" => swap(&SUBMIT, real, submit),
        b"vkQueueWaitIdle" => swap(&DRAIN, real, drain),
        b"vkWaitSemaphores" => swap(&WAIT, real, wait),
        b"vkGetSemaphoreCounterValue" => swap(&QUERY, real, query),
        b"vkGetPhysicalDeviceProperties" if is_set("POSE_AS_CARD") => {
            swap(&DESCRIBE, real, describe)
        }
        b"vkCreateComputePipelines" if is_set("REJECT_SHADERS") => swap(&COMPILE, real, reject),
        _ => real,
    }
}

#[unsafe(no_mangle)]
extern "C" fn vk_icdGetInstanceProcAddr(instance: Word, name: *const c_char) -> Word {
    // SAFETY: the loader's interface gives it this signature.
    let real = unsafe { LAVAPIPE.get::<Lookup>(b"vk_icdGetInstanceProcAddr") }.unwrap();
    intercept(name, real(instance, name))
}

#[unsafe(no_mangle)]
extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: Word) -> i32 {
    type Negotiate = extern "C" fn(Word) -> i32;
    // SAFETY: the loader's interface gives it this signature.
    unsafe { LAVAPIPE.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion") }.unwrap()(
        version,
    )
}
