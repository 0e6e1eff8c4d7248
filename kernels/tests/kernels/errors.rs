//! Errors and their messages, and the reports of calls.

use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::fft::{Fft, fftfreq, rfftfreq};
use gigaplate_kernels::fluid::{Fluid, Side};
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::kmeans::KMeans;
use gigaplate_kernels::matmul::Matmul;
use gigaplate_kernels::nbody::Gravity;
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::points::Camera;
use gigaplate_kernels::reduce::{Reduction, Scan};
use gigaplate_kernels::signal::{Analyser, Extent, ImageFilter, Window};
use gigaplate_kernels::spmv::Csr;
use gigaplate_kernels::wave::Wave;
use gigaplate_kernels::{Backend, Complex32, Error, Family, Kernels, Reason, runtime};
use pollster::FutureExt as _;

use crate::checker::{BACKENDS, MAX_WORDS, checked_gpu, open, options};

macro_rules! assert_error {
    ($call:expr, $variant:pat, $words:literal) => {{
        let error = $call.map(drop).expect_err($words);
        assert!(
            matches!(error, $variant) && error.to_string().contains($words),
            "{error}: {error:?}"
        );
    }};
}

#[test]
fn both_backends_refuse_bad_input_with_its_cause() {
    let (six, huge) = ([0.0; 6], usize::MAX);
    for (_, k) in &BACKENDS[..2] {
        async {
            assert_error!(
                k.rfft(&Fft::new(4), &six).await,
                Error::Ragged { .. },
                "6 elements, which is not a multiple of 4"
            );
            assert_error!(
                k.irfft(&Fft::new(6), &[Complex32::ZERO; 3]).await,
                Error::Ragged { .. },
                "multiple of 4"
            );
            assert_error!(
                k.fft(&Fft::new(0), &[]).await,
                Error::Parameter { .. },
                "points of a transform is 0"
            );
            assert_error!(
                k.fft(&Fft::grid(huge, huge), &[]).await,
                Error::TooLarge(_),
                "a transform"
            );
            let grid = Fft::grid(2, 3);
            for axes in [&[2][..], &[1, 1]] {
                let refused = k.rfft(&grid.axes(axes), &six).await;
                assert_error!(refused, Error::Parameter { .. }, "each at most once");
            }
            assert_error!(
                k.rfft(&grid.axes(&[]), &six).await,
                Error::Parameter { .. },
                "axes is 0"
            );
            let refused = k.rfft(&Fft::shape(&[1; 9]), &six).await;
            assert_error!(refused, Error::Parameter { .. }, "dimensions is 9");
            let refused = k.rfft_into(&grid, &six, &mut [Complex32::ZERO; 6]).await;
            assert_error!(refused, Error::Shape { .. }, "6 elements, and the shape needs 4");
            assert_error!(
                k.matmul(&Matmul::new(2, 2, 3), &six, &six[1..]).await,
                Error::Shape { .. },
                "B has 5 elements, and the shape needs 6"
            );
            assert_error!(
                k.matmul(&Matmul::new(1 << 20, 1 << 20, 0), &[], &[]).await,
                Error::TooLarge(_),
                "C would have"
            );
            assert_error!(k.reduce::<f32>(Reduction::Min, &[]).await, Error::Empty(_), "minimum");
            assert_error!(k.convolve(Extent::Full, &six, &[]).await, Error::Empty(_), "convolve");
            assert_error!(
                k.spectrum(&Analyser::new(4).hop(0), &six).await,
                Error::Parameter { .. },
                "the hop is 0"
            );
            assert_error!(
                k.filter(&ImageFilter::band_pass([3, 2], 0.3, 0.1), &six).await,
                Error::Parameter { .. },
                "rising"
            );
            assert_error!(
                k.binning(&Binning::new(2), &[0], &six).await,
                Error::Shape { .. },
                "values has 6"
            );
            assert_error!(
                k.kmeans(&KMeans::new(4, 2), &six).await,
                Error::Parameter { .. },
                "clusters is 4"
            );
            assert_error!(
                k.kmeans(&KMeans::new(1, 2), &[]).await,
                Error::Parameter { .. },
                "the number of points"
            );
            assert_error!(
                k.heatmap(ColourMap::Grey, Span::new(0.0, f32::NAN), &six).await,
                Error::Parameter { .. },
                "NaN"
            );
            assert_error!(
                k.density(&Camera::new([0.0; 16]), [huge, 2], &[]).await,
                Error::Parameter { .. },
                "size"
            );
            assert_error!(
                k.nbody(&Gravity::new(f32::NAN), &[], 1).await,
                Error::Parameter { .. },
                "time step is NaN"
            );
            assert_error!(
                k.particles(&Motion::new([1.0], [0.0], 1.0), &[], 1).await,
                Error::Parameter { .. },
                "low corner"
            );

            let wave = Wave::new([3, 1], 0.5);
            assert_error!(
                k.wave(&wave.clone().speed(1.5), &six, 1).await,
                Error::Unstable { .. },
                "time step ÷ spacing is 0.75"
            );
            assert_error!(
                k.wave(&wave.clone().source([3, 0], &six), &six, 1).await,
                Error::Parameter { .. },
                "[3, 0]"
            );
            assert_error!(
                k.wave(&Wave::new([huge; 2], 0.5).barriers(|_| true), &six, 1).await,
                Error::TooLarge(_),
                "state"
            );
            let fluid = |left, right| Fluid::new([1, 1], 0.1).left_right(left, right);
            assert_error!(
                k.fluid(&fluid(Side::Inflow(0.5), Side::Outflow), &[0.0; 9], 1).await,
                Error::Unstable { .. },
                "0.5"
            );
            assert_error!(
                k.fluid(&fluid(Side::Periodic, Side::Wall), &[0.0; 9], 1).await,
                Error::Parameter { .. },
                "both periodic"
            );
            assert_error!(
                k.fluid(&Fluid::new([1, 1], 0.0), &[0.0; 9], 1).await,
                Error::Parameter { .. },
                "viscosity is 0"
            );
            assert_error!(
                k.fluid(&Fluid::new([1, 1], 0.1), &[f32::NAN; 9], 1).await,
                Error::Diverged,
                "diverged"
            );
            // It would take hours if it did not stop.
            let thin = Fluid::new([32, 32], 1e-6).bottom_top(Side::Wall, Side::Moving(0.3));
            assert_error!(
                k.fluid(&thin, &vec![0.0; thin.state_len()], 1 << 30).await,
                Error::Diverged,
                "viscosity"
            );
        }
        .block_on();
    }
}

#[test]
fn bad_bins_and_sparse_indices() {
    assert_error!(Bins::linear(0, 0.0, 1.0), Error::Parameter { .. }, "bins is 0");
    assert_error!(Bins::linear(2, 1.0, 1.0), Error::Parameter { .. }, "rising");
    assert_error!(Bins::linear(1000, 1e8, 1e8 + 16.0), Error::Parameter { .. }, "edges differ");
    assert_error!(Bins::log(2, 0.0, 1.0), Error::Parameter { .. }, "above 0");
    let csr = |offsets: &'static [u32], columns: &'static [u32]| {
        Csr::new(2, 3, offsets, columns, &[1.0; 2])
    };
    assert_error!(csr(&[0, 2], &[0, 1]), Error::Shape { .. }, "offsets has 2");
    assert_error!(csr(&[1, 1, 2], &[0, 1]), Error::Csr { .. }, "offsets[0] of a CSR matrix is 1");
    assert_error!(csr(&[0, 9, 2], &[0, 1]), Error::Csr { .. }, "at least the 9 before it");
    assert_error!(csr(&[0, 1, 1], &[0, 1]), Error::Csr { .. }, "2, the number of values");
    assert_error!(
        csr(&[0, 1, 2], &[0, 3]),
        Error::Csr { .. },
        "columns[1] of a CSR matrix is 3, and must be below 3"
    );
}

#[test]
fn bad_frequencies_and_weights() {
    assert_error!(fftfreq(0, 1.0), Error::Parameter { .. }, "samples is 0");
    assert_error!(fftfreq(4, 0.0), Error::Parameter { .. }, "the spacing is 0.0");
    assert_error!(rfftfreq(usize::MAX, 1.0), Error::TooLarge(_), "the frequencies");
    assert_error!(Analyser::new(4).frequencies(f64::NAN), Error::Parameter { .. }, "rate is NaN");
    assert_error!(Window::Hann.periodic(usize::MAX).weights(), Error::TooLarge(_), "a window");
}

#[test]
fn what_the_device_cannot_hold_is_not_sent_to_the_cpu() {
    let too_many = vec![0_u32; MAX_WORDS + 1];
    let refused = checked_gpu().scan(Scan::Inclusive, &too_many).block_on();
    assert_error!(
        refused,
        Error::Gpu(runtime::Error::TooLarge { .. }),
        "the device allows 134217728"
    );
    let small = Kernels::on(open(options().memory_budget(1 << 20))).threshold(Family::Reduce, 0);
    let refused = small.scan(Scan::Inclusive, &too_many[..200_000]).block_on();
    assert_error!(refused, Error::Gpu(runtime::Error::OutOfMemory { .. }), "out of GPU memory");
    // The failed call's idle buffer is freed to make room.
    assert!(small.scan(Scan::Inclusive, &too_many[..100_000]).block_on().is_ok());
}

#[test]
fn a_call_reports_its_backend_and_the_reason() {
    let run = |kernels: &Kernels, len: usize| {
        let report = kernels.reduce(Reduction::Sum, &vec![1; len]).block_on().unwrap().report;
        assert!(!report.elapsed.is_zero());
        (report.backend, report.reason)
    };
    let auto = Kernels::on(open(options().named("llvmpipe")));
    assert_eq!(run(&auto, 9), (Backend::Cpu, Reason::SoftwareGpu));
    assert_eq!(run(&auto.clone().only(Backend::Gpu), 9), (Backend::Gpu, Reason::Asked));
    let tuned = auto.threshold(Family::Reduce, 10);
    assert_eq!(run(&tuned, 9), (Backend::Cpu, Reason::Size { work: 9, threshold: 10 }));
    assert_eq!(run(&tuned, 10), (Backend::Gpu, Reason::Size { work: 10, threshold: 10 }));
    let impossible = Kernels::cpu().only(Backend::Gpu).reduce(Reduction::Sum, &[1]).block_on();
    assert_error!(impossible, Error::Gpu(runtime::Error::NoAdapter(_)), "no GPU to use");
}

#[test]
fn a_lost_device_is_seen_reported_and_replaced() {
    use gigaplate_kernels::interop::{device, wgpu};
    let gpu = open(options());
    let mut kernels = Kernels::on(gpu.clone()).threshold(Family::Reduce, 0);
    assert_eq!(gpu.probe().block_on(), Ok(()));
    let watcher = std::thread::spawn({
        let gpu = gpu.clone();
        move || gpu.lost().block_on()
    });
    assert!(!watcher.is_finished());
    device(&gpu).destroy();
    device(&gpu).poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(matches!(watcher.join().unwrap(), runtime::Error::DeviceLost(_)));
    assert!(matches!(gpu.probe().block_on(), Err(runtime::Error::DeviceLost(_))));
    let sum = |kernels: &Kernels| kernels.reduce(Reduction::Sum, &[1, 2]).block_on();
    assert_error!(sum(&kernels), Error::Gpu(runtime::Error::DeviceLost(_)), "lost");
    kernels.reset().block_on().unwrap();
    assert_eq!(sum(&kernels).map(|done| (done.value, done.report.backend)), Ok((3, Backend::Gpu)));
}
