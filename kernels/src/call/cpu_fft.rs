//! The CPU's plans for Fourier transforms, which calls share.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::cache::Cache;

/// An upper bound on the size of a plan's tables. Prime lengths come closest to it.
const PLAN_BYTES_PER_POINT: usize = 64;

/// Plans by length. The planners of `rustfft` and `realfft` cache without a limit, so they are not
/// kept.
#[derive(Clone, Default)]
pub(crate) struct CpuFft {
    complex: Cache<(usize, FftDirection), Arc<dyn Fft<f32>>>,
    real: Cache<usize, RealPlans>,
}

type RealPlans = (Arc<dyn RealToComplex<f32>>, Arc<dyn ComplexToReal<f32>>);

impl CpuFft {
    pub fn complex(&self, len: usize, direction: FftDirection) -> Arc<dyn Fft<f32>> {
        let plan = || FftPlanner::new().plan_fft(len, direction);
        self.complex.get_or_make((len, direction), len.saturating_mul(PLAN_BYTES_PER_POINT), plan)
    }

    pub fn real(&self, len: usize) -> RealPlans {
        self.real.get_or_make(len, len.saturating_mul(2 * PLAN_BYTES_PER_POINT), || {
            let mut planner = RealFftPlanner::new();
            (planner.plan_fft_forward(len), planner.plan_fft_inverse(len))
        })
    }
}
