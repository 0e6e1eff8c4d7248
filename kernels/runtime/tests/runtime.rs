//! The runtime on a real adapter.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use gigaplate_runtime::interop::{self, wgpu};
use gigaplate_runtime::{Binding, BoundKernel, Buffer, Error, Gpu, GpuOptions, KernelDescriptor};
use pollster::FutureExt as _;

const ADD: &str = "
    @group(0) @binding(0) var<uniform> amount: vec4<u32>;
    @group(0) @binding(1) var<storage, read_write> values: array<u32>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) { values[id.x] += amount.x; }";

/// Held by each test that opens a device under browser conditions, so that it knows which pooled
/// device it will get.
static BROWSER_DEVICE_LOCK: Mutex<()> = Mutex::new(());

fn options() -> GpuOptions {
    GpuOptions::default().allow_software(true)
}

fn open(options: GpuOptions) -> Gpu {
    Gpu::request(&options).block_on().expect("these tests need an adapter")
}

/// A counter, and a kernel whose slot `n` adds `10^n` to it.
fn adder(gpu: &Gpu) -> (Buffer<u32>, BoundKernel) {
    async {
        let values = gpu.buffer("values", 1).await?;
        let amounts = gpu.uniforms("amounts", 3).await?;
        gpu.set_uniforms(&amounts, &[[1_u32; 4], [10; 4], [100; 4]]).await?;
        let bindings = [Binding::UNIFORM.dynamic_offset(), Binding::READ_WRITE];
        let kernel = gpu.kernel(&KernelDescriptor::new("add", ADD, &bindings)).await?;
        let bound = gpu.bind(&kernel, &[amounts.resource(), values.resource()]).await?;
        Ok::<_, Error>((values, bound))
    }
    .block_on()
    .unwrap()
}

fn read(gpu: &Gpu, buffer: &Buffer<u32>) -> Result<Vec<u32>, Error> {
    gpu.read(buffer).block_on()
}

#[test]
fn reads_return_the_data_of_their_point_in_the_batch_however_late_they_are_collected() {
    let gpu = open(options());
    let (values, add) = adder(&gpu);
    let mut readbacks = Vec::new();
    for _ in 0..50 {
        let mut batch = gpu.batch();
        for slot in 0..3 {
            batch.dispatch_slot(&add, slot, [1, 1, 1]);
            readbacks.push(batch.read(&values, 0..1));
            drop(batch.read(&values, 0..1));
        }
        batch.submit().block_on().unwrap();
    }
    for (index, readback) in readbacks.into_iter().enumerate().rev() {
        let expected = 111 * (index as u32 / 3) + [1, 11, 111][index % 3];
        assert_eq!(readback.collect().block_on().unwrap(), [expected]);
    }
}

#[test]
fn an_upload_of_several_chunks_arrives_whole() {
    let gpu = open(options());
    let data: Vec<u32> = (1..=9_000_001).collect();
    let buffer = gpu.buffer("large", data.len() + 2).block_on().unwrap();
    gpu.upload(&buffer, 1, &data).block_on().unwrap();
    let back = read(&gpu, &buffer).unwrap();
    assert!(back[1..=data.len()] == data && back[0] == 0 && back[data.len() + 1] == 0);
    assert!(matches!(gpu.upload(&buffer, 3, &data).block_on(), Err(Error::Invalid { .. })));

    let (part, mut values) = (buffer.slice(1..data.len() + 1).unwrap(), vec![0; data.len()]);
    gpu.read_into(&part, &mut values).block_on().unwrap();
    assert!(values == data);
    assert!(matches!(gpu.read_into(&buffer, &mut values).block_on(), Err(Error::Invalid { .. })));
}

#[test]
fn words_that_are_made_a_piece_at_a_time_land_in_their_places() {
    let gpu = open(options());
    for length in [5, 1 << 18, 4_500_001] {
        let buffer = gpu.buffer("made", length + 2).block_on().unwrap();
        let count = |first, words: &mut [u32]| {
            words.iter_mut().zip(first as u32 + 1..).for_each(|(word, number)| *word = number);
        };
        gpu.upload_with(&buffer.slice(1..length + 1).unwrap(), count).block_on().unwrap();
        assert!(read(&gpu, &buffer).unwrap().into_iter().eq((0..=length as u32).chain([0])));
    }
}

#[test]
fn uploads_large_and_small_land_in_order_from_several_threads() {
    let gpu = open(options());
    let upload_often = |thread: u32| {
        let buffer = gpu.buffer::<u32>("values", 300_000).block_on().unwrap();
        for round in 8 * thread..8 * (thread + 1) {
            gpu.upload(&buffer, 0, &[u32::MAX; 2]).block_on().unwrap();
            gpu.upload(&buffer, 1, &vec![round; buffer.len() - 1]).block_on().unwrap();
            gpu.upload(&buffer, 2, &[u32::MAX]).block_on().unwrap();
            let back = read(&gpu, &buffer).unwrap();
            assert_eq!(back[..3], [u32::MAX, round, u32::MAX]);
            assert!(back[3..].iter().all(|&value| value == round));
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|nth| drop(scope.spawn(move || upload_often(nth)))));
}

#[test]
fn an_empty_buffer_reads_as_nothing() {
    let gpu = open(options());
    let empty = gpu.buffer("empty", 0).block_on().unwrap();
    assert_eq!(read(&gpu, &empty), Ok(vec![]));
}

#[test]
fn a_read_from_a_dropped_batch_is_an_error() {
    let gpu = open(options());
    let (values, _) = adder(&gpu);
    let readback = gpu.batch().read(&values, 0..1);
    assert_eq!(readback.collect().block_on(), Err(Error::NotSubmitted));
}

#[test]
fn a_read_past_the_end_is_refused_and_not_counted() {
    let gpu = open(options());
    let values = gpu.buffer::<u32>("values", 4).block_on().unwrap();
    let mut batch = gpu.batch();
    drop(batch.read(&values, 0..usize::MAX));
    assert!(matches!(batch.submit().block_on(), Err(Error::Invalid { .. })));
    assert_eq!((gpu.memory().peak, gpu.memory().read_back), (16, 0));
}

#[test]
fn memory_is_counted_and_bounded() {
    let gpu = open(options().memory_budget(1000));
    let first = gpu.buffer::<u32>("first", 200).block_on().unwrap();
    let refused = gpu.buffer::<u32>("second", 51).block_on().err();
    assert_eq!(refused, Some(Error::OutOfMemory { label: "second", in_use: 800 }));
    drop(first);
    assert_eq!((gpu.memory().in_use, gpu.memory().peak), (0, 800));
}

#[test]
fn browser_conditions_bring_the_default_limits() {
    let _guard = BROWSER_DEVICE_LOCK.lock();
    let gpu = open(options().browser_conditions(true));
    assert_eq!(gpu.report().limits.buffer_bytes, 128 << 20);
    let refused = gpu.buffer::<u32>("plane", (32 << 20) + 1).block_on();
    assert!(matches!(refused, Err(Error::TooLarge { label: "plane", .. })));
    assert!(matches!(gpu.batch().submit_timed().block_on(), Err(Error::NoTimestamps)));
}

#[test]
fn each_dispatch_is_timed() {
    let gpu = open(options().named("LLVMpipe"));
    let (values, add) = adder(&gpu);
    let mut batch = gpu.batch();
    batch.dispatch(&add, [1, 1, 1]);
    batch.dispatch_slot(&add, 1, [1, 1, 1]);
    let times = batch.submit_timed().block_on().unwrap().collect().block_on().unwrap();
    assert_eq!(times.iter().map(|time| time.label).collect::<Vec<_>>(), ["add", "add"]);
    assert!(times.iter().all(|time| !time.duration.is_zero()));
    assert_eq!(read(&gpu, &values), Ok(vec![11]));
}

#[test]
fn an_unknown_adapter_name_lists_the_known_ones() {
    let error = Gpu::request(&options().named("abacus")).block_on().unwrap_err().to_string();
    assert!(error.contains("abacus") && error.contains("found: "), "{error}");
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = open(options());
    let (values, _) = adder(&gpu);
    let large = gpu.buffer_from("large", &vec![0_u32; 7 << 20]).block_on().unwrap();
    gpu.finished().block_on().unwrap();
    interop::device(&gpu).destroy();
    interop::device(&gpu).poll(wgpu::PollType::Poll).unwrap();
    assert!(matches!(read(&gpu, &values), Err(Error::DeviceLost(_))));
    let upload = gpu.upload(&large, 0, &vec![1; large.len()]).block_on();
    assert!(matches!(upload, Err(Error::DeviceLost(_))));
    assert!(matches!(gpu.buffer::<u32>("more", 1).block_on(), Err(Error::DeviceLost(_))));
}

#[test]
fn a_device_is_reused_unless_it_was_lost() {
    let _guard = BROWSER_DEVICE_LOCK.lock();
    let open_device = || open(options().browser_conditions(true));
    let first = open_device();
    let device = interop::device(&first).clone();
    drop(first);
    let second = open_device();
    assert_eq!(*interop::device(&second), device);
    assert_ne!(*interop::device(&open_device()), device);
    device.destroy();
    drop(second);
    assert_eq!(open_device().probe().block_on(), Ok(()));
}

#[test]
fn an_adopted_device_works_and_its_error_handler_is_never_called() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).block_on().unwrap();
    let (device, queue) = adapter.request_device(&Default::default()).block_on().unwrap();
    let was_called = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&was_called);
    device.on_uncaptured_error(Arc::new(move |_| flag.store(true, Ordering::Relaxed)));

    let gpu = interop::adopt(device, queue);
    let broken = gpu.kernel(&KernelDescriptor::new("broken", "fn (", &[])).block_on();
    assert!(matches!(broken, Err(Error::Shader { label: "broken", .. })));
    let (values, add) = adder(&gpu);
    let mut batch = gpu.batch();
    batch.dispatch_slot(&add, 3, [1, 1, 1]);
    assert!(matches!(batch.submit().block_on(), Err(Error::Invalid { .. })));
    let mut batch = gpu.batch();
    batch.dispatch_slot(&add, 2, [1, 1, 1]);
    batch.submit().block_on().unwrap();

    assert_eq!(read(&gpu, &values), Ok(vec![100]));
    assert!(!was_called.load(Ordering::Relaxed));
}
