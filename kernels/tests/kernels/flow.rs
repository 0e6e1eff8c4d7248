//! The fluid against published flows.

use gigaplate_kernels::fluid::{Field, Fluid, Side};
use gigaplate_kernels::{Error, Kernels, Result};
use pollster::FutureExt as _;

use crate::checker::{BACKENDS, is_full};

/// The long flows take minutes on a software driver, so there they are for the full tests.
fn on_backends(is_long: bool, run: impl AsyncFn(&str, &Kernels) -> Result<()>) {
    for (name, kernels) in BACKENDS.iter().take(if is_long && !is_full() { 1 } else { 2 }) {
        run(name, kernels).block_on().unwrap();
    }
}

/// Ghia, Ghia and Shin (1982): u/U on the vertical centre line at Re 100, by 128ths of the height.
const GHIA: [(u8, f32); 15] = [
    (125, 0.84123),
    (124, 0.78871),
    (123, 0.73722),
    (122, 0.68717),
    (109, 0.23151),
    (94, 0.00332),
    (79, -0.13641),
    (64, -0.20581),
    (58, -0.21090),
    (36, -0.15662),
    (22, -0.10150),
    (13, -0.06434),
    (9, -0.04775),
    (8, -0.04192),
    (7, -0.03717),
];

#[test]
fn the_cavity_matches_ghia() {
    check_cavity(false, 0.01, |cavity| cavity);
}

#[test]
fn the_cavity_matches_ghia_in_half_precision_and_stabilised() {
    check_cavity(true, 0.02, Fluid::half_precision);
    check_cavity(true, 0.01, Fluid::stabilised);
}

fn check_cavity(is_long: bool, bound: f32, with_options: fn(Fluid) -> Fluid) {
    let (side, lid) = (49, 0.1);
    let cavity =
        Fluid::new([side; 2], lid * side as f32 / 100.0).bottom_top(Side::Wall, Side::Moving(lid));
    let cavity = with_options(cavity);
    on_backends(is_long, async |backend, k| {
        let state = k.fluid(&cavity, &vec![0.0; cavity.state_len()], 10_000).await?.value;
        let speeds = k.fluid_field(&cavity, Field::VelocityX, &state).await?.value;
        let deviation = |(height, expected): (u8, f32)| {
            let y = f32::from(height) / 128.0 * side as f32 - 0.5;
            let [below, above] = [0, 1].map(|up| speeds[(y as usize + up) * side + side / 2]);
            ((below + y.fract() * (above - below)) / lid - expected).abs()
        };
        let worst = GHIA.map(deviation).into_iter().fold(0.0, f32::max);
        println!("cavity on {backend}: within {worst}");
        assert!(worst < bound, "{worst} on {backend}");
        Ok(())
    });
}

#[test]
fn poiseuille_flow_is_a_parabola() {
    let (height, viscosity, peak) = (16, 0.1, 0.05);
    let force = 8.0 * viscosity * peak / (height * height) as f32;
    let force_driven = Fluid::new([3, height], viscosity)
        .left_right(Side::Periodic, Side::Periodic)
        .force([force, 0.0]);
    let inflow_driven = Fluid::new([64, height], viscosity)
        .left_right(Side::Inflow(peak * 2.0 / 3.0), Side::Outflow);
    on_backends(false, async |backend, k| {
        for (channel, width) in [(&force_driven, 3), (&inflow_driven, 64)] {
            let state = k.fluid(channel, &vec![0.0; channel.state_len()], 4000).await?.value;
            let speeds = k.fluid_field(channel, Field::VelocityX, &state).await?.value;
            let deviation = |y: usize| {
                let t = (y as f32 + 0.5) / height as f32;
                (speeds[y * width + width * 3 / 4] / (peak * 4.0 * t * (1.0 - t)) - 1.0).abs()
            };
            let worst = (0..height).map(deviation).fold(0.0, f32::max);
            println!("Poiseuille on {backend}: within {worst}");
            assert!(worst < 0.01, "{worst} on {backend}");
        }
        Ok(())
    });
}

/// A shear wave of amplitude A and wavenumber k loses a share 8 C² k³ A / 3π of itself a step to
/// Smagorinsky's eddies. Every other loss is the same share of a faint wave as of a strong one.
#[test]
fn a_shear_wave_decays_as_smagorinsky_says() {
    let (height, steps) = (64, 4000);
    let wavenumber = std::f32::consts::TAU / height as f32;
    let mode = |y: usize| (wavenumber * y as f32).sin();
    let fluid = (Fluid::new([1, height], 2e-3).left_right(Side::Periodic, Side::Periodic))
        .bottom_top(Side::Periodic, Side::Periodic)
        .stabilised();
    on_backends(true, async |backend, k| {
        let amplitude = async |state: &[f32]| -> Result<f32> {
            let speeds = k.fluid_field(&fluid, Field::VelocityX, state).await?.value;
            Ok((0..height).map(|y| speeds[y] * mode(y)).sum::<f32>() * 2.0 / height as f32)
        };
        let mean_and_decay = async |start: f32| -> Result<[f32; 2]> {
            // The stress starts at zero, and takes a while to settle.
            let state = fluid.state(|[_, y]| (1.0, [start * mode(y), 0.0]))?;
            let settled = k.fluid(&fluid, &state, 500).await?.value;
            let first = amplitude(&settled).await?;
            let last = amplitude(&k.fluid(&fluid, &settled, steps).await?.value).await?;
            Ok([(first + last) / 2.0, (first / last).ln() / steps as f32])
        };
        let (strong, faint) = (mean_and_decay(0.1).await?, mean_and_decay(1e-3).await?);
        let found = (strong[1] - faint[1]) / (strong[0] - faint[0]);
        let expected = 8.0 * 0.15 * 0.15 * wavenumber.powi(3) / (3.0 * std::f32::consts::PI);
        println!("shear wave on {backend}: {found} for {expected}");
        assert!((found / expected - 1.0).abs() < 0.03, "{found} on {backend}");
        Ok(())
    });
}

/// The gallery's vortex street, with a wall across part of it, and at a quarter of its size outside
/// the full tests.
#[test]
fn a_stabilised_fluid_keeps_flowing_past_any_wall() {
    const SAMPLES: usize = 40;
    let [width, height] = if is_full() { [320, 160] } else { [80, 40] };
    let street = |viscosity: f32, share: f32| {
        (Fluid::new([width, height], viscosity).left_right(Side::Inflow(0.1), Side::Outflow))
            .bottom_top(Side::Periodic, Side::Periodic)
            .obstacles(|[x, y]| x.abs_diff(width / 3) < 3 && (y as f32) < share * height as f32)
    };
    on_backends(true, async |backend, k| {
        let run = async |fluid: &Fluid| {
            k.fluid(fluid, &fluid.state(|_| (1.0, [0.1, 0.02]))?, 10 * width).await
        };
        let plain = street(0.003, 0.56);
        let outcome = k.fluid(&plain, &plain.state(|_| (1.0, [0.1, 0.02]))?, 30 * width).await;
        assert_eq!(outcome.err(), Some(Error::Diverged));
        // The share of the inflow that must get past. A narrow gap meets the bound on speed.
        for (share, least) in [(0.56, 0.9), (0.9, 0.2), (1.0, 0.0)] {
            for fluid in [street(0.012, share), street(1e-6, share).half_precision()] {
                let fluid = fluid.stabilised();
                // The flow surges as each vortex leaves, so this is a mean over time.
                let (mut state, mut through) = (run(&fluid).await?.value, 0.0);
                for _ in 0..SAMPLES {
                    state = k.fluid(&fluid, &state, width / 2).await?.value;
                    let speeds = k.fluid_field(&fluid, Field::VelocityX, &state).await?.value;
                    let flux = speeds[width / 3..].iter().step_by(width).sum::<f32>();
                    through += flux / (0.1 * (height * SAMPLES) as f32);
                }
                println!("{through} of the inflow passes a wall of {share} on {backend}");
                assert!((least..1.1).contains(&through), "{through} past {share} on {backend}");
            }
        }
        Ok(())
    });
}

const DIAMETER: usize = 20;
const MEAN_SPEED: f32 = 0.05;

/// Schäfer and Turek's channel (1996), started as a parabola.
fn cylinder(reynolds: f32) -> (Fluid, Vec<f32>) {
    let (size, d) = ([22 * DIAMETER, 41 * DIAMETER / 10], DIAMETER as f32);
    let fluid = Fluid::new(size, MEAN_SPEED * d / reynolds)
        .left_right(Side::ParabolicInflow(1.5 * MEAN_SPEED), Side::Outflow)
        .obstacles(|[x, y]| (x as f32 + 0.5 - 2.0 * d).hypot(y as f32 + 0.5 - 2.0 * d) < d / 2.0);
    let parabola = |t: f32| 6.0 * MEAN_SPEED * t * (1.0 - t);
    let state =
        fluid.state(|[_, y]| (1.0, [parabola((y as f32 + 0.5) / size[1] as f32), 0.0])).unwrap();
    (fluid, state)
}

async fn coefficients(k: &Kernels, fluid: &Fluid, state: &[f32]) -> Result<[f32; 2]> {
    let force = k.fluid_force(fluid, [0..usize::MAX, 0..usize::MAX], state).await?.value;
    Ok(force.map(|part| 2.0 * part / (MEAN_SPEED * MEAN_SPEED * DIAMETER as f32)))
}

#[test]
fn a_cylinders_drag_at_re_20() {
    let (fluid, start) = cylinder(20.0);
    on_backends(true, async |backend, k| {
        let state = k.fluid(&fluid, &start, 16_000).await?.value;
        let [drag, _] = coefficients(k, &fluid, &state).await?;
        println!("drag on {backend}: {drag}");
        assert!((drag / 5.5795 - 1.0).abs() < 0.05, "{drag} on {backend}");
        Ok(())
    });
}

#[test]
#[ignore = "takes minutes; tests/run --full runs it"]
fn a_cylinders_strouhal_number_at_re_100() {
    const STEPS_PER_SAMPLE: usize = 50;
    let (fluid, start) = cylinder(100.0);
    on_backends(true, async |backend, k| {
        let (mut state, mut lifts) = (k.fluid(&fluid, &start, 20_000).await?.value, Vec::new());
        for _ in 0..160 {
            state = k.fluid(&fluid, &state, STEPS_PER_SAMPLE).await?.value;
            lifts.push(coefficients(k, &fluid, &state).await?[1]);
        }
        let rising =
            (0_u8..).zip(lifts.windows(2)).filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
        let times: Vec<_> =
            rising.map(|(nth, pair)| f32::from(nth) + pair[0] / (pair[0] - pair[1])).collect();
        let period = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32
            * STEPS_PER_SAMPLE as f32;
        let strouhal = DIAMETER as f32 / (MEAN_SPEED * period);
        println!("Strouhal number on {backend}: {strouhal}");
        assert!(lifts.iter().any(|&lift| lift > 0.5), "it sheds no vortices on {backend}");
        assert!((strouhal / 0.30 - 1.0).abs() < 0.05, "{strouhal} on {backend}");
        Ok(())
    });
}
