//! Runs a kernel on every backend and compares it with a reference. All the families' tests use
//! this.

use std::sync::LazyLock;

use gigaplate_kernels::runtime::{AdapterKind, adapters};
use gigaplate_kernels::{Backend, Complex32, Done, Gpu, GpuOptions, Kernels, Planner, Result};
use pollster::FutureExt as _;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;

/// The bound on `f32` rounding error for transforms, particle steps and single stencil steps.
pub const ROUNDING: f64 = 2e-6;
pub const EXACT: f64 = 0.0;
pub const LARGE: &str = "large: ";
/// The most words in a binding under WebGPU's default limits.
pub const MAX_WORDS: usize = 1 << 25;

/// The adapter that `GIGAPLATE_TEST_ADAPTER` names, or a real GPU, or else the faster software one.
pub fn options() -> GpuOptions {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let best = adapters().block_on().into_iter().find(|a| a.kind != AdapterKind::Software);
        let best = best.map_or("llvmpipe".into(), |adapter| adapter.name);
        std::env::var("GIGAPLATE_TEST_ADAPTER").unwrap_or(best)
    });
    GpuOptions::default().allow_software(true).named(&NAME)
}

pub fn open(options: GpuOptions) -> Gpu {
    Gpu::request(&options).block_on().expect("these tests need an adapter")
}

pub fn is_full() -> bool {
    std::env::var("GIGAPLATE_FULL_TESTS").is_ok_and(|value| !value.is_empty())
}

fn poisoned(options: GpuOptions) -> Kernels {
    let kernels = Kernels::on(open(options)).only(Backend::Gpu);
    kernels.planner().unwrap().poison_buffers();
    kernels
}

/// A static is never dropped, which matters since drivers can crash if torn down during exit.
pub static BACKENDS: LazyLock<[(&str, Kernels); 3]> = LazyLock::new(|| {
    [
        ("the CPU", Kernels::cpu()),
        ("a GPU with default limits and checks", poisoned(options().browser_conditions(true))),
        ("a GPU with no checks", poisoned(options())),
    ]
});

/// The GPU with WebGPU's default limits and runtime checks.
pub fn checked_gpu() -> &'static Kernels {
    &BACKENDS[1].1
}

/// The GPU with its own limits, on which the library's shaders run without checks.
pub fn unchecked_gpu() -> &'static Kernels {
    &BACKENDS[2].1
}

/// A result as plain numbers.
pub trait Numbers {
    fn numbers(&self) -> Vec<f64>;
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl Numbers for $type {
            fn numbers(&self) -> Vec<f64> {
                vec![f64::from(*self)]
            }
        }
        impl Numbers for Vec<$type> {
            fn numbers(&self) -> Vec<f64> {
                self.iter().map(|&value| f64::from(value)).collect()
            }
        }
    )*};
}
scalars!(f32, f64, u32, i32, u8);

impl Numbers for Vec<Complex32> {
    fn numbers(&self) -> Vec<f64> {
        flat(self)
    }
}

/// Flattens any type that is made of `f32`s.
pub fn flat<T: bytemuck::Pod>(values: &[T]) -> Vec<f64> {
    bytemuck::cast_slice::<T, f32>(values).iter().map(|&value| f64::from(value)).collect()
}

/// Relative L2 error. A NaN or an infinity must be just where it is expected.
pub fn error(found: &[f64], expected: &[f64]) -> f64 {
    let (mut squared_error, mut squared_norm) = (0.0, 0.0);
    for (&found, &expected) in found.iter().zip(expected) {
        if expected.is_finite() && found.is_finite() {
            squared_error += (found - expected).powi(2);
            squared_norm += expected * expected;
        } else if found != expected && !(found.is_nan() && expected.is_nan()) {
            return f64::INFINITY;
        }
    }
    match found.len() == expected.len() {
        true if squared_error == 0.0 => 0.0,
        true => (squared_error / squared_norm).sqrt(),
        false => f64::INFINITY,
    }
}

/// Runs a kernel on every backend. Its error against `expected` must be within `bound`, and a
/// second run must give the same bits.
///
/// A case whose name starts with [`LARGE`] takes a software driver many seconds, so outside the
/// full tests it runs once, and on one GPU.
pub fn check<T: Numbers>(
    case: &str,
    expected: &[f64],
    bound: f64,
    run: impl AsyncFn(&Kernels) -> Result<T>,
) {
    check_from(0, case, expected, bound, run);
}

/// Like [`check`], on the GPUs alone, for features that only plans have.
pub fn check_on_gpus<T: Numbers>(
    case: &str,
    expected: &[f64],
    bound: f64,
    run: impl AsyncFn(&Planner) -> Result<T>,
) {
    check_from(1, case, expected, bound, async |kernels| run(kernels.planner().unwrap()).await);
}

fn check_from<T: Numbers>(
    first_backend: usize,
    case: &str,
    expected: &[f64],
    bound: f64,
    run: impl AsyncFn(&Kernels) -> Result<T>,
) {
    let is_abridged = case.starts_with(LARGE) && !is_full();
    for (backend, kernels) in &BACKENDS[first_backend..if is_abridged { 2 } else { 3 }] {
        let run = || match run(kernels).block_on() {
            Ok(result) => result.numbers(),
            Err(error) => panic!("{case}, on {backend}: {error}"),
        };
        let found = run();
        let error = error(&found, expected);
        println!("{error:.1e} of {bound:.0e}: {case}, on {backend}");
        let [head, wanted] = [&found[..], expected].map(|all| &all[..all.len().min(12)]);
        assert!(error <= bound, "{case}, on {backend}: error {error:e}\n{head:?}\n{wanted:?}");
        let same = is_abridged
            || found.iter().zip(run()).all(|(first, again)| first.to_bits() == again.to_bits());
        assert!(same, "{case}, on {backend}: a second run differs");
    }
}

/// [`LARGE`] for a case of many operations, and otherwise empty.
pub fn size_prefix(operations: usize) -> &'static str {
    if operations < 1 << 24 { "" } else { LARGE }
}

impl<T: Numbers> Numbers for Done<T> {
    fn numbers(&self) -> Vec<f64> {
        self.value.numbers()
    }
}

pub struct Random(Pcg32);

impl Random {
    pub fn new(seed: usize) -> Self {
        Self(Pcg32::new(seed as u64, 6))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    /// From -1 to 1.
    pub fn float(&mut self) -> f32 {
        self.0.next_u32() as i32 as f32 / 2.0_f32.powi(31)
    }

    pub fn floats(&mut self, len: usize) -> Vec<f32> {
        (0..len).map(|_| self.float()).collect()
    }

    /// Random values of a type that is made of `f32`s.
    pub fn many<T: bytemuck::Pod>(&mut self, len: usize) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.floats(len * size_of::<T>() / 4))
    }
}

#[test]
fn the_error_measure_detects_wrong_results() {
    assert_eq!(error(&[3.0, 4.0, f64::NAN], &[3.0, 4.0, f64::NAN]), 0.0);
    assert_eq!(error(&[3.0, 4.5], &[3.0, 4.0]), 0.1);
    for wrong in [&[3.0][..], &[3.0, f64::NAN], &[3.0, f64::INFINITY], &[3.0, 4.0, 0.0]] {
        assert_eq!(error(wrong, &[3.0, 4.0]), f64::INFINITY);
    }
    assert_eq!(error(&[1e-30], &[0.0]), f64::INFINITY);
}
