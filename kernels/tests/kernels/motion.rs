//! Particles and bodies.

use std::f64::consts::TAU;

use gigaplate_kernels::nbody::{Body, Gravity};
use gigaplate_kernels::particles::{Motion, Particle};
use rayon::prelude::*;

use crate::checker::{EXACT, ROUNDING, Random, check, flat, size_prefix};

fn check_particles<const D: usize>(count: usize, steps: usize, half_width: f32, bound: f64) {
    let (time_step, gravity, restitution) = (0.125, -0.25, 0.75);
    let particles: Vec<Particle<D>> = Random::new(count).many(count);
    let (mut expected, wall) = (flat(&particles), f64::from(half_width));
    let mut bounces = 0;
    for particle in expected.chunks_mut(2 * D) {
        for axis in 0..D {
            let (mut x, mut v) = (particle[axis], particle[D + axis]);
            for _ in 0..steps {
                v += gravity * time_step;
                x += v * time_step;
                if x.abs() > wall {
                    (x, v) =
                        (x.signum() * (wall - (x.abs() - wall) * restitution), -v * restitution);
                    bounces += 1;
                }
            }
            (particle[axis], particle[D + axis]) = (x, v);
        }
    }
    assert_eq!(bounces > 0, count > 100 && half_width == 1.0);
    let motion = Motion::new([-half_width; D], [half_width; D], time_step as f32);
    let motion = motion.gravity([gravity as f32; D]).restitution(restitution as f32);
    let case = format!("{steps} steps of {count} particles in {D} dimensions");
    check(&case, &expected, bound, async |k| {
        Ok(flat(&k.particles(&motion, &particles, steps).await?.value))
    });
}

#[test]
fn particles_fall_and_bounce() {
    check_particles::<2>(0, 1, 1.0, ROUNDING);
    check_particles::<2>(1, 0, 1.0, EXACT);
    check_particles::<2>(1, 1, 2.0, ROUNDING);
    check_particles::<2>(3001, 1, 1.0, ROUNDING);
    check_particles::<3>(1001, 5, 1.0, ROUNDING);
    check_particles::<4>(5, 2500, 1e9, 1e-4);
}

#[test]
fn a_nan_position_stays_nan() {
    let (motion, particles) = (Motion::new([0.0], [1.0], 1.0), [[[f32::NAN], [1.0]]]);
    check("NaN", &[f64::NAN, 1.0], EXACT, async |k| {
        Ok(flat(&k.particles(&motion, &particles, 2).await?.value))
    });
}

#[test]
fn one_step_and_the_energy_of_unequal_bodies() {
    let (time_step, constant, softening) = (0.25, 0.5, 0.125);
    let gravity =
        Gravity::new(time_step as f32).constant(constant as f32).softening(softening as f32);
    for count in [0, 1, 2, 257, 16_500] {
        let mut bodies: Vec<Body> = Random::new(count).many(count);
        bodies.iter_mut().for_each(|body| body.mass = body.mass.abs() * 9.0 / count as f32);
        let start: Vec<[f64; 7]> = flat(&bodies).as_chunks().0.to_vec();
        let distance = |a: &[f64; 7], b: &[f64; 7]| {
            (0..3).fold(softening * softening, |sum: f64, i| sum + (a[i] - b[i]).powi(2)).sqrt()
        };
        let drift = |mut body: [f64; 7]| {
            (0..3).for_each(|i| body[i] += 0.5 * time_step * body[4 + i]);
            body
        };
        let middle: Vec<_> = start.iter().copied().map(drift).collect();
        let kick = |body: &[f64; 7]| {
            let mut kicked = *body;
            for other in &middle {
                let pull = time_step * constant * other[3] / distance(body, other).powi(3);
                (0..3).for_each(|i| kicked[4 + i] += pull * (other[i] - body[i]));
            }
            kicked
        };
        let expected: Vec<_> = middle.par_iter().map(kick).flat_map_iter(drift).collect();
        let case = format!("{}{count} bodies", size_prefix(count * count));
        check(&case, &expected, ROUNDING, async |k| {
            Ok(flat(&k.nbody(&gravity, &bodies, 1).await?.value))
        });

        let kinetic =
            start.iter().map(|b| 0.5 * b[3] * (b[4] * b[4] + b[5] * b[5] + b[6] * b[6])).sum();
        let pairs =
            start.iter().enumerate().flat_map(|(nth, a)| start[..nth].iter().map(move |b| (a, b)));
        let potential = pairs.map(|(a, b)| -constant * a[3] * b[3] / distance(a, b)).sum();
        check(&case, &[kinetic, potential], ROUNDING, async |k| {
            Ok(flat(&[k.nbody_energy(&gravity, &bodies).await?.value]))
        });
    }
}

/// The bodies are far away after half of `period`, and back after all of it with the same energy.
fn check_orbit(name: &str, bodies: &[Body], period: f64, energy: f64) {
    let gravity = Gravity::new(period as f32 / 2000.0);
    check(name, &[flat(bodies), vec![energy]].concat(), 2e-4, async |k| {
        let half = k.nbody(&gravity, bodies, 1000).await?.value;
        assert!((half[1].position[0] - bodies[1].position[0]).abs() > 1.0);
        let whole = k.nbody(&gravity, &half, 1000).await?.value;
        Ok([flat(&whole), vec![k.nbody_energy(&gravity, &whole).await?.value.total().into()]]
            .concat())
    });
}

fn body(mass: f64, [x, y]: [f64; 2], [u, v]: [f64; 2]) -> Body {
    Body {
        position: [x as f32, y as f32, 0.0],
        mass: mass as f32,
        velocity: [u as f32, v as f32, 0.0],
    }
}

/// Chenciner and Montgomery's orbit, with Simó's starting values.
#[test]
fn the_figure_eight_closes() {
    let ([x, y], [u, v]) = ([0.97000436, -0.24308753], [-0.93240737, -0.86473146]);
    let outer = [-u / 2.0, -v / 2.0];
    let bodies =
        [body(1.0, [x, y], outer), body(1.0, [-x, -y], outer), body(1.0, [0.0; 2], [u, v])];
    check_orbit("the figure-eight", &bodies, 6.32591398, -1.28714199);
}

#[test]
fn a_kepler_orbit_of_unequal_masses_closes() {
    // Masses of 3 and 1 on an ellipse with a = 1 and e = 0.4, from its far end.
    let (distance, speed) = (1.4, (4.0_f64 * 0.6 / 1.4).sqrt());
    let bodies = [
        body(3.0, [-distance / 4.0, 0.0], [0.0, -speed / 4.0]),
        body(1.0, [distance * 0.75, 0.0], [0.0, speed * 0.75]),
    ];
    check_orbit("a Kepler orbit", &bodies, TAU / 2.0, -1.5);
}
