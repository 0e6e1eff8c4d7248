//! Plans on an adopted device, custom kernels, and the caches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gigaplate_kernels::custom::{Binding, Dispatch, KernelDescriptor, Severity, Usage};
use gigaplate_kernels::fft::Fft;
use gigaplate_kernels::fluid::{Field, Fluid};
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::interop::{self, wgpu};
use gigaplate_kernels::matmul::{Matmul, Weights};
use gigaplate_kernels::points::Camera;
use gigaplate_kernels::reduce::{Reduction, Scan};
use gigaplate_kernels::signal::{Analyser, ImageFilter, Window};
use gigaplate_kernels::spmv::Csr;
use gigaplate_kernels::wave::Wave;
use gigaplate_kernels::{Backend, Complex32, Error, Kernels, Planner, Result, runtime};
use pollster::FutureExt as _;

use crate::checker::{ROUNDING, Random, checked_gpu, error, flat, open, options, unchecked_gpu};

fn planner() -> &'static Planner {
    checked_gpu().planner().unwrap()
}

#[test]
fn plans_share_one_buffer_and_one_encoder_with_their_host() -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).block_on().unwrap();
    let (device, queue) = adapter.request_device(&Default::default()).block_on().unwrap();
    let errors_seen = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&errors_seen);
    device.on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Relaxed)));
    let usage =
        wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let storage = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 1024,
        usage,
        mapped_at_creation: false,
    });
    queue.write_buffer(&storage, 0, bytemuck::cast_slice(&[2.0_f32; 256]));

    let gpu = interop::adopt(device.clone(), queue.clone());
    let (planner, part) = (Planner::new(gpu.clone()), |offset, len| {
        interop::wrap::<f32>(&gpu, &storage, offset, len)
    });
    async {
        let (twos, sums, dot) = (part(256, 3)?, part(512, 3)?, part(768, 1)?);
        let scan = planner.scan(Scan::Inclusive, &twos, &sums).await?;
        let once =
            planner.matmul(&Matmul::new(1, 1, 3), Weights::PLAIN, &twos, &sums, &dot).await?;
        let again = once.with(&Weights { alpha: 10.0, beta: 1.0 }).await?;
        let mut encoder = device.create_command_encoder(&Default::default());
        interop::record(&scan, &mut encoder);
        interop::record(&once, &mut encoder);
        interop::record(&again, &mut encoder);
        drop((scan, once, again));
        queue.submit([encoder.finish()]);

        let mut expected = [2.0; 256];
        (expected[129], expected[130], expected[192]) = (4.0, 6.0, 24.0 + 240.0);
        assert_eq!(gpu.read(&part(0, 256)?).await?, expected);

        let overlapping = planner.scan(Scan::Inclusive, &part(0, 65)?, &part(256, 65)?).await;
        assert_eq!(overlapping.unwrap_err(), Error::Overlap("the output"));
        let unaligned = planner.scan(Scan::Inclusive, &part(4, 3)?, &sums).await.unwrap_err();
        assert!(unaligned.to_string().contains("alignment"), "{unaligned}");
        assert!(matches!(
            planner.scan(Scan::Inclusive, &twos, &dot).await,
            Err(Error::Shape { .. })
        ));
        assert!(part(1020, 2).is_err() && gpu.reopen().await.is_err());
        Ok::<_, Error>(())
    }
    .block_on()?;
    assert_eq!(errors_seen.load(Relaxed), 0);
    _ = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::MAX,
        usage,
        mapped_at_creation: false,
    });
    assert_eq!(errors_seen.load(Relaxed), 1, "the host's callback is still its own");
    Ok(())
}

#[test]
fn a_transform_between_parts_of_one_buffer_touches_nothing_else() -> Result<()> {
    async {
        let (gpu, len) = (planner().gpu(), 4099);
        let start: Vec<Complex32> = Random::new(8).many(10_000);
        let whole = gpu.buffer_from("whole", &start).await?;
        let (input, output) = (whole.slice(32..32 + len)?, whole.slice(4160..4160 + len)?);
        planner().fft(&Fft::new(len), &input, &output).await?.run().await?;
        let mut expected = start.clone();
        expected[4160..][..len]
            .copy_from_slice(&Kernels::cpu().fft(&Fft::new(len), &start[32..][..len]).await?.value);
        assert!(error(&flat(&gpu.read(&whole).await?), &flat(&expected)) < ROUNDING);
        Ok(())
    }
    .block_on()
}

#[test]
fn a_plan_continues_a_simulation_from_run_to_run() -> Result<()> {
    async {
        let wave = Wave::new([9, 9], 0.5).source([4, 4], &Random::new(9).floats(20));
        let state = planner().gpu().buffer("state", wave.state_len()).await?;
        let three = planner().wave(&wave, &state, 3).await?;
        for _ in 0..5 {
            three.submit().await?;
        }
        let in_one_call = checked_gpu().wave(&wave, &vec![0.0; wave.state_len()], 15).await?.value;
        assert_eq!(planner().gpu().read(&state).await?, in_one_call);
        Ok(())
    }
    .block_on()
}

#[test]
fn fluid_plans_on_device_buffers_match_calls_on_slices() -> Result<()> {
    async {
        let (gpu, k) = (planner().gpu(), checked_gpu());
        let fluid = Fluid::new([6, 5], 0.1).obstacles(|place| place == [2, 2]);
        let (start, everywhere) = (fluid.state(|_| (1.0, [0.05, 0.0]))?, [0..6, 0..5]);
        let state = gpu.buffer_from("state", &start).await?;
        let (speeds, force) = (gpu.buffer("speeds", 30).await?, gpu.buffer("force", 1).await?);
        planner().fluid(&fluid, &state, 3).await?.run().await?;
        planner().fluid_field(&fluid, Field::Speed, &state, &speeds).await?.run().await?;
        planner().fluid_force(&fluid, everywhere.clone(), &state, &force).await?.run().await?;

        let end = k.fluid(&fluid, &start, 3).await?.value;
        assert_ne!(end, start);
        assert_eq!(gpu.read(&state).await?, end);
        assert_eq!(
            gpu.read(&speeds).await?,
            k.fluid_field(&fluid, Field::Speed, &end).await?.value
        );
        assert_eq!(gpu.read(&force).await?, [k.fluid_force(&fluid, everywhere, &end).await?.value]);
        Ok(())
    }
    .block_on()
}

#[test]
fn the_caches_are_used_and_bounded() {
    let gpu = open(options());
    let kernels = Kernels::on(gpu.clone()).only(Backend::Gpu);
    let values = vec![1_u32; 24 << 20];
    let held_after = |len: usize| {
        kernels.scan(Scan::Inclusive, &values[..len]).block_on().unwrap();
        gpu.memory().in_use
    };
    let first = held_after(1 << 20);
    assert!(first >= 8 << 20);
    assert_eq!(held_after(1 << 20), first);
    assert!([12, 16, 24].iter().all(|millions| held_after(millions << 20) <= (256 << 20) + 1024));
    kernels.planner().unwrap().trim();
    assert_eq!(gpu.memory().in_use, 0);
}

#[test]
fn calls_can_move_between_threads() {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let (k, fft) = (checked_gpu(), Fft::new(2));
    let spectrum = sendable(k.rfft(&fft, &[1.0, 2.0])).block_on().unwrap().value;
    assert_eq!(spectrum, [3.0.into(), Complex32::from(-1.0)]);
    let product =
        sendable(k.matmul(&Matmul::new(1, 1, 1), &[2.0], &[3.0])).block_on().unwrap().value;
    assert_eq!(product, [6.0]);
    let calm = sendable(k.wave(&Wave::new([1, 1], 0.5), &[0.0; 2], 1)).block_on().unwrap().value;
    assert_eq!(calm, [0.0; 2]);
    assert_eq!(sendable(k.reduce(Reduction::Sum, &[1, 2])).block_on().unwrap().value, 3);
    let fluid = Fluid::new([1, 1], 0.1);
    let still = sendable(k.fluid(&fluid, &[0.0; 9], 1)).block_on().unwrap().value;
    let density = sendable(k.fluid_field(&fluid, Field::Density, &still)).block_on().unwrap().value;
    let force = sendable(k.fluid_force(&fluid, [0..1, 0..1], &still)).block_on().unwrap().value;
    assert_eq!((density, force), (vec![1.0], [0.0; 2]));
}

const ADD: &str = "
    @group(0) @binding(0) var<uniform> amount: u32;
    @group(0) @binding(1) var<storage, read> places: array<u32>;
    @group(0) @binding(2) var<storage, read_write> values: array<u32>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) { values[places[id.x]] += amount; }";
const BINDINGS: [Binding; 3] = [
    Binding::UNIFORM.dynamic_offset(),
    Binding::READ.min_size(8),
    Binding::READ_WRITE.dynamic_offset(),
];

#[test]
fn a_users_kernel_runs_at_its_offsets_and_stays_in_bounds() -> Result<()> {
    // On the device where the library's own shaders go unchecked.
    let planner = unchecked_gpu().planner().unwrap();
    let gpu = planner.gpu();
    async {
        let amounts =
            gpu.buffer_for::<u32>("amounts", 128, Usage::UNIFORM | Usage::COPY_DST).await?;
        gpu.upload(&amounts, 64, &[7]).await?;
        let (places, values) = (
            gpu.buffer_from("places", &[0, 100_u32]).await?,
            gpu.buffer::<u32>("values", 256).await?,
        );
        let (amount, window, short) =
            (amounts.slice(0..4)?, values.slice(0..4)?, places.slice(0..1)?);
        let resources = [amount.resource(), places.resource(), window.resource()];
        let shader = KernelDescriptor::new("add", ADD, &BINDINGS);
        planner
            .run_custom(&shader, &resources, Dispatch::new([2, 1, 1]).offsets(&[256, 512]))
            .await?;
        let found = gpu.read(&values).await?;
        assert!(
            found[128] >= 7 && found[..128].iter().chain(&found[132..]).all(|&value| value == 0)
        );

        let kernel = gpu.kernel(&shader).await?;
        let one = || Dispatch::new([1, 1, 1]);
        let cases = [
            (resources, one(), "dynamic offset"),
            (resources, one().offsets(&[0, 1024]), "overrun"),
            (resources, Dispatch::new([u32::MAX, 1, 1]).offsets(&[0, 0]), "group size"),
            ([resources[0], short.resource(), resources[2]], one().offsets(&[0, 0]), "minimum"),
            ([resources[0], amount.resource(), resources[2]], one().offsets(&[0, 0]), "STORAGE"),
        ];
        for (resources, dispatch, words) in cases {
            let refused = planner.custom(&kernel, &resources, dispatch).await.unwrap_err();
            assert!(refused.to_string().contains(words), "{refused}");
        }
        Ok(())
    }
    .block_on()
}

#[test]
fn a_shader_error_has_a_line_and_a_column() {
    let cases = [
        ("// é\r\n/* é */ fn main() { let a = b; }", (2, 29), "`b`"),
        ("@compute @workgroup_size(1)\nfn main() {\n    let a: u32 = 1.5;\n}", (3, 9), "u32"),
    ];
    for (wgsl, place, words) in cases {
        let refused = planner().gpu().kernel(&KernelDescriptor::new("mine", wgsl, &[])).block_on();
        let Err(runtime::Error::Shader { diagnostics, .. }) = refused else {
            panic!("{wgsl} compiled")
        };
        assert_eq!((diagnostics[0].severity, diagnostics[0].place), (Severity::Error, Some(place)));
        assert!(diagnostics[0].message.contains(words), "{}", diagnostics[0]);
    }
}

#[test]
fn a_profile_runs_the_plan_and_names_its_dispatches() -> Result<()> {
    let planner = unchecked_gpu().planner().unwrap();
    async {
        let gpu = planner.gpu();
        let ones = gpu.buffer_from("ones", &[1_u32; 5000]).await?;
        let sums = gpu.buffer("sums", 5000).await?;
        let times = planner.scan(Scan::Inclusive, &ones, &sums).await?.profile().await?;
        let labels: Vec<_> = times.iter().map(|time| time.label).collect();
        assert_eq!(labels, ["fill", "scan", "scan"]);
        assert_eq!(gpu.read(&sums).await?[4999], 5000);
        Ok(())
    }
    .block_on()
}

/// Each must overwrite whatever its slice held, and refuse a slice of another length.
#[test]
fn calls_into_a_slice_give_what_calls_for_a_vector_do() {
    macro_rules! same {
        ($k:ident.$name:ident($($argument:expr),*), $into:ident($($other:expr),*)) => {
            let expected = $k.$name($($argument),*).block_on().unwrap().value;
            let mut found = expected.clone();
            bytemuck::cast_slice_mut(&mut found).fill(u8::MAX);
            $k.$into($($other,)* &mut found).block_on().unwrap();
            assert_eq!(bytemuck::cast_slice::<_, u8>(&found), bytemuck::cast_slice(&expected));
            let refused = $k.$into($($other,)* &mut found[1..]).block_on();
            assert!(matches!(refused, Err(Error::Shape { .. })), stringify!($into));
        };
        ($k:ident.$name:ident($($argument:expr),*), $into:ident) => {
            same!($k.$name($($argument),*), $into($($argument),*));
        };
    }
    let (x, shape) = (&Random::new(6).floats(6), &Matmul::new(2, 2, 3));
    let matrix = &Csr::new(3, 6, &[0, 2, 2, 3], &[0, 5, 1], &x[..3]).unwrap();
    let camera = &Camera::new(std::array::from_fn(|at| f32::from(at % 5 == 0)));
    for k in [&Kernels::cpu(), checked_gpu()] {
        same!(k.scan(Scan::Exclusive, x), scan_into);
        same!(k.heatmap(ColourMap::Viridis, Span::new(0.0, 1.0), x), heatmap_into);
        same!(k.project(camera, [4, 4], x.as_chunks().0), project_into);
        same!(k.window(&Window::Hann.periodic(3), x), window_into);
        same!(k.spectrum(&Analyser::new(2), x), spectrum_into);
        same!(k.filter(&ImageFilter::low_pass([2, 3], 0.4), x), filter_into);
        same!(k.spmv(matrix, x), spmv_into);
        same!(k.matmul(shape, x, x), matmul_into(shape, Weights::PLAIN, x, x));
    }
}
