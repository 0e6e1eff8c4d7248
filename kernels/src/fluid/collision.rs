//! Collisions, which relax a cell's populations towards equilibrium. `two_rates.wgsl` and
//! `stabilised.wgsl` do the same on the GPU.

use super::lattice::{VELOCITIES, dot_velocity, equilibrium, moments, weight};

/// The "magic parameter" of two-relaxation-time collisions, (τ⁺ − ½)(τ⁻ − ½). This value puts a
/// wall exactly half way between two cells.
const MAGIC: f64 = 3.0 / 16.0;
/// The eddy viscosity is the square of this times the rate of strain.
pub(super) const SMAGORINSKY: f32 = 0.15;
/// The lattice ripples at higher speeds. The square of the speed beyond this is added to the
/// viscosity, which smooths it.
pub(super) const SMOOTH_SPEED: f32 = 0.2;
/// The bounds on a stabilised cell's speed, its density minus 1, and its viscous stress.
pub(super) const MAX_SPEED: f32 = 0.4;
pub(super) const MAX_EXCESS: f32 = 0.5;
pub(super) const MAX_STRESS: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) enum Collision {
    /// The relaxation rates of the even and the odd parts.
    TwoRates([f32; 2]),
    /// The relaxation time of the stress, before the eddy viscosity is added.
    Stabilised(f32),
}

impl Collision {
    pub fn new(viscosity: f32, is_stabilised: bool) -> Self {
        let tau_less_half = 3.0 * f64::from(viscosity);
        if is_stabilised {
            return Self::Stabilised((tau_less_half + 0.5) as f32);
        }
        let rate = |tau_less_half: f64| (tau_less_half + 0.5).recip() as f32;
        Self::TwoRates([tau_less_half, MAGIC / tau_less_half].map(rate))
    }
}

/// Returns whether the cell is still stable.
#[inline(always)]
pub(super) fn two_rates(rates: [f32; 2], force: [f32; 2], f: &mut [f32; 9]) -> bool {
    let (excess, u) = moments(*f);
    f[0] += rates[0] * (equilibrium(0, excess, u).0 - f[0]);
    for d in 1..5 {
        let (even, odd) = equilibrium(d, excess, u);
        let even = rates[0] * (even - 0.5 * (f[d] + f[d + 4]));
        let odd =
            rates[1] * (odd - 0.5 * (f[d] - f[d + 4])) + 3.0 * weight(d) * dot_velocity(d, force);
        f[d] += even + odd;
        f[d + 4] += even - odd;
    }
    excess.is_finite() & (u[0] * u[0] + u[1] * u[1] < 1.0)
}

/// Builds the populations afresh from the density, the momentum and the shear stress, as Latt and
/// Chopard's regularised collision does. Each of the three is bounded, so the populations
/// are too. Returns whether the cell was finite.
#[inline(always)]
pub(super) fn stabilised(time: f32, force: [f32; 2], f: &mut [f32; 9]) -> bool {
    let (excess, u) = moments(*f);
    // The stress along the axes and along the diagonals, less that of the equilibrium.
    let stress = [
        0.5 * ((f[1] + f[5]) - (f[2] + f[6]) - (u[0] * u[0] - u[1] * u[1])),
        (f[3] + f[7]) - (f[4] + f[8]) - u[0] * u[1],
    ];
    let [speed, shear] = [u, stress].map(|[x, y]| (x * x + y * y).sqrt());
    let time = time + 3.0 * (speed - SMOOTH_SPEED).max(0.0).powi(2);
    // The stress is the strain times the relaxation time, which makes this a quadratic's root.
    let time = 0.5 * (time + (time * time + 36.0 * SMAGORINSKY * SMAGORINSKY * shear).sqrt());
    let kept = (1.0 - time.recip()) * MAX_STRESS / shear.max(MAX_STRESS);
    let u = u.map(|part| part * (MAX_SPEED / speed.max(MAX_SPEED)));
    let bounded = excess.clamp(-MAX_EXCESS, MAX_EXCESS);
    f[0] = equilibrium(0, bounded, u).0;
    for d in 1..5 {
        let ([x, y], (even, odd)) = (VELOCITIES[d], equilibrium(d, bounded, u));
        let shares = [0.5 * (x * x - y * y) as f32, 0.25 * (x * y) as f32];
        let even = even + kept * (shares[0] * stress[0] + shares[1] * stress[1]);
        let odd = odd + 3.0 * weight(d) * dot_velocity(d, force);
        (f[d], f[d + 4]) = (even + odd, even - odd);
    }
    (excess + speed + shear).is_finite()
}
