//! The CPU's plans for Fourier transforms, which calls share.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::cache::Cache;

/// The most that a plan's tables hold for each point, which is at a prime length.
const PLAN_BYTES_A_POINT: usize = 64;

/// Plans by length. The crates' own planners would keep every one for ever.
#[derive(Clone, Default)]
pub(crate) struct CpuFft {
    complex: Cache<(usize, FftDirection), Arc<dyn Fft<f32>>>,
    real: Cache<usize, RealPlans>,
}

type RealPlans = (Arc<dyn RealToComplex<f32>>, Arc<dyn ComplexToReal<f32>>);

impl CpuFft {
    pub fn complex(&self, len: usize, direction: FftDirection) -> Arc<dyn Fft<f32>> {
        let plan = || FftPlanner::new().plan_fft(len, direction);
        self.complex.get_or_make((len, direction), len.saturating_mul(PLAN_BYTES_A_POINT), plan)
    }

    pub fn real(&self, len: usize) -> RealPlans {
        self.real.get_or_make(len, len.saturating_mul(2 * PLAN_BYTES_A_POINT), || {
            let mut planner = RealFftPlanner::new();
            (planner.plan_fft_forward(len), planner.plan_fft_inverse(len))
        })
    }
}
