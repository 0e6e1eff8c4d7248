//! Steps of the wave and of the fluid, against the textbook forms of each.

use gigaplate_kernels::fluid::{Field, Fluid, Side};
use gigaplate_kernels::wave::Wave;

use crate::checker::{ROUNDING, Random, check, flat, is_full};

fn is_solid([x, y]: [usize; 2]) -> bool {
    (x * 7 + y * 3) % 23 == 5
}

#[test]
fn wave_steps() {
    let sizes = [[0, 3], [1, 1], [1, 5], [2, 1], [67, 31]];
    for (size @ [width, height], wraps) in
        sizes.into_iter().flat_map(|size| [(size, false), (size, true)])
    {
        let cells = width * height;
        let state = Random::new(cells).floats(2 * cells);
        let mut wave = Wave::new(size, 0.25)
            .speed(4.0)
            .spacing(2.0)
            .damping(0.5)
            .barriers(is_solid)
            .first_step(1);
        wave = if wraps { wave.wrapped() } else { wave };
        if cells > 0 {
            wave = wave.source([0, 0], &[1.0, 2.0, 3.0]).repeating_source([0, 0], &[0.5, -0.5]);
        }
        let (mut now, mut before) = (flat(&state[..cells]), flat(&state[cells..]));
        for steps in 0..5 {
            let case = format!("{steps} steps of a {size:?} wave, wrapped: {wraps}");
            check(&case, &[&now[..], &before].concat(), ROUNDING, async |k| {
                k.wave(&wave, &state, steps).await
            });
            let at = |x: usize, y: usize| match (1..=width).contains(&x)
                && (1..=height).contains(&y)
                || wraps
            {
                true => now[(y + height - 1) % height * width + (x + width - 1) % width],
                false => 0.0,
            };
            let next = |cell: usize| {
                let (x, y) = (cell % width + 1, cell / width + 1);
                let laplacian = (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)
                    - 4.0 * at(x, y))
                    / 4.0;
                // (next - 2 now + before) / dt² + damping (next - before) / 2 dt = speed² laplacian
                let next = (16.0 * laplacian + 32.0 * now[cell] - 15.0 * before[cell]) / 17.0;
                let source = [2.0 - 0.5, 3.0 + 0.5, -0.5, 0.5, -0.5][steps];
                if is_solid([x - 1, y - 1]) {
                    0.0
                } else {
                    next + if cell == 0 { source } else { 0.0 }
                }
            };
            (before, now) = (now.clone(), (0..cells).map(next).collect());
        }
    }
}

#[test]
fn a_wave_travels_at_its_speed() {
    let (speed, spacing, time_step, steps) = (3.0, 0.5, 0.1, 401);
    let pulse = |time: f64| {
        (0..1200).map(move |cell| {
            (-((f64::from(cell % 400) * spacing - 30.0 - speed * time) / 8.0).powi(2)).exp()
        })
    };
    let state: Vec<_> = pulse(0.0).chain(pulse(-time_step)).map(|height| height as f32).collect();
    let wave =
        Wave::new([400, 3], time_step as f32).speed(speed as f32).spacing(spacing as f32).wrapped();
    let expected: Vec<_> = pulse(steps as f64 * time_step).collect();
    // It goes fifteen times its width, so a speed that is out by 0.2% would be past the bound.
    check("a pulse", &expected, 0.01, async |k| {
        Ok(k.wave(&wave, &state, steps).await?.value[..1200].to_vec())
    });
}

const DIRECTIONS: [[isize; 2]; 9] =
    [[0, 0], [1, 0], [0, 1], [1, 1], [-1, 1], [-1, 0], [0, -1], [-1, -1], [1, -1]];
const WEIGHTS: [f64; 3] = [4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0];
const VISCOSITY: f64 = 0.0625;
const FORCE: [f64; 2] = [1.0 / 512.0, -1.0 / 1024.0];

/// A textbook D2Q9 fluid, which stores each cell's full populations together.
struct Reference {
    size: [usize; 2],
    sides: [[Side; 2]; 2],
    cells: Vec<[f64; 9]>,
    is_stabilised: bool,
}

/// The part of a regularised population that is out of equilibrium, after a collision with
/// Smagorinsky's viscosity and a bound on the stress.
fn regularised(departures: [f64; 9], speed: f64, d: usize) -> f64 {
    let pairs = [[0, 0], [0, 1], [1, 0], [1, 1]];
    let product = |d: usize, [a, b]: [usize; 2]| (DIRECTIONS[d][a] * DIRECTIONS[d][b]) as f64;
    let moment = |pair| (0..9).map(|d| departures[d] * product(d, pair)).sum::<f64>();
    let mean = (moment([0, 0]) + moment([1, 1])) / 2.0;
    let stress = |pair @ [a, b]: [usize; 2]| moment(pair) - if a == b { mean } else { 0.0 };
    let size = (2.0 * pairs.map(|pair| stress(pair).powi(2)).iter().sum::<f64>()).sqrt();
    let viscosity = VISCOSITY + (speed - 0.2).max(0.0).powi(2);
    let with_eddies = |time: f64, _| 3.0 * (viscosity + 0.15 * 0.15 * 1.5 * size / time) + 0.5;
    let time = (0..20).fold(1.0, with_eddies);
    let projected = pairs.map(|pair| product(d, pair) * stress(pair)).iter().sum::<f64>();
    (1.0 - 1.0 / time) * 4.5 * weight(d) * projected * (0.2 / size).min(1.0)
}

fn weight(d: usize) -> f64 {
    WEIGHTS[DIRECTIONS[d].iter().filter(|&&part| part != 0).count()]
}

fn reverse(d: usize) -> usize {
    DIRECTIONS.iter().position(|&other| other == DIRECTIONS[d].map(|part| -part)).unwrap()
}

fn dot(d: usize, v: [f64; 2]) -> f64 {
    DIRECTIONS[d][0] as f64 * v[0] + DIRECTIONS[d][1] as f64 * v[1]
}

fn momentum(f: &[f64; 9]) -> [f64; 2] {
    [0, 1].map(|axis| (0..9).map(|d| f[d] * DIRECTIONS[d][axis] as f64).sum())
}

impl Reference {
    fn positions(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [width, height] = self.size;
        (0..width * height).map(move |cell| [cell % width, cell / width])
    }

    fn at(&self, [x, y]: [usize; 2]) -> &[f64; 9] {
        &self.cells[y * self.size[0] + x]
    }

    /// The neighbour along `d`, and the sides that are in the way, each with its axis and end.
    fn neighbour(&self, position: [usize; 2], d: usize) -> ([usize; 2], Vec<(Side, usize, usize)>) {
        let (mut to, mut sides_hit) = (position, Vec::new());
        for axis in 0..2 {
            let (next, len) =
                (position[axis] as isize + DIRECTIONS[d][axis], self.size[axis] as isize);
            let end = usize::from(next >= len);
            match self.sides[axis][end] {
                side if side != Side::Periodic && !(0..len).contains(&next) => {
                    sides_hit.push((side, axis, end))
                }
                _ => to[axis] = next.rem_euclid(len) as usize,
            }
        }
        (to, sides_hit)
    }

    fn incoming(&self, position: [usize; 2], d: usize) -> f64 {
        let (from, sides_hit) = self.neighbour(position, reverse(d));
        let mut wall = [0.0; 2];
        for &(side, axis, end) in &sides_hit {
            let (inward, across) = (1.0 - 2.0 * end as f64, 1 - axis);
            let t = (position[across] as f64 + 0.5 - DIRECTIONS[d][across] as f64 / 2.0)
                / self.size[across] as f64;
            match side {
                Side::Moving(speed) => wall[across] += f64::from(speed),
                Side::Inflow(speed) => wall[axis] += inward * f64::from(speed),
                Side::ParabolicInflow(speed) => {
                    wall[axis] += inward * f64::from(speed) * 4.0 * t * (1.0 - t)
                }
                _ => {}
            }
        }
        match sides_hit.iter().all(|(side, ..)| *side == Side::Outflow) {
            true if !sides_hit.is_empty() => {
                self.at(from)[d] + weight(d) * (1.0 - self.at(from).iter().sum::<f64>())
            }
            true if !is_solid(from) => self.at(from)[d],
            _ => self.at(position)[reverse(d)] + 6.0 * weight(d) * dot(d, wall),
        }
    }

    fn step(&mut self) {
        let even_time = 3.0 * VISCOSITY + 0.5;
        let odd_time = 3.0 / 16.0 / (even_time - 0.5) + 0.5;
        let step = |position| {
            let f: [f64; 9] = std::array::from_fn(|d| self.incoming(position, d));
            let (density, u) = (f.iter().sum::<f64>(), momentum(&f));
            let equilibrium_at = |d, density: f64, u: [f64; 2]| {
                weight(d)
                    * (density + 3.0 * dot(d, u) + 4.5 * dot(d, u).powi(2)
                        - 1.5 * (u[0] * u[0] + u[1] * u[1]))
            };
            let (equilibrium, speed) = (|d| equilibrium_at(d, density, u), u[0].hypot(u[1]));
            std::array::from_fn(|d| {
                let (own, other) = (f[d] - equilibrium(d), f[reverse(d)] - equilibrium(reverse(d)));
                let relaxed = if self.is_stabilised {
                    let bounded = u.map(|part| part * (0.4 / speed).min(1.0));
                    let departures = std::array::from_fn(|d| f[d] - equilibrium(d));
                    equilibrium_at(d, density.clamp(0.5, 1.5), bounded)
                        + regularised(departures, speed, d)
                } else {
                    f[d] - (own + other) / 2.0 / even_time - (own - other) / 2.0 / odd_time
                };
                if is_solid(position) {
                    weight(d)
                } else {
                    relaxed + 3.0 * weight(d) * dot(d, FORCE)
                }
            })
        };
        self.cells = self.positions().map(step).collect();
    }

    fn state(&self) -> Vec<f64> {
        (0..9).flat_map(|d| self.cells.iter().map(move |f| f[d] - weight(d))).collect()
    }

    fn velocity(&self, position: [usize; 2], axis: usize) -> f64 {
        if is_solid(position) { 0.0 } else { momentum(self.at(position))[axis] - FORCE[axis] / 2.0 }
    }

    fn field(&self, field: Field, position: [usize; 2]) -> f64 {
        let slope = |d: usize, axis| {
            let [(ahead, edges_ahead), (behind, edges_behind)] =
                [d, reverse(d)].map(|d| self.neighbour(position, d));
            (self.velocity(ahead, axis) - self.velocity(behind, axis))
                / (2 - edges_ahead.len() - edges_behind.len()).max(1) as f64
        };
        match field {
            Field::Density => self.at(position).iter().sum(),
            Field::VelocityX => self.velocity(position, 0),
            Field::VelocityY => self.velocity(position, 1),
            Field::Speed => self.velocity(position, 0).hypot(self.velocity(position, 1)),
            _ if is_solid(position) => 0.0,
            _ => slope(1, 1) - slope(2, 0),
        }
    }

    /// The force on the obstacles left of `end`.
    fn force(&self, end: usize) -> [f64; 2] {
        let links = || {
            self.positions()
                .filter(|&position| !is_solid(position))
                .flat_map(|position| (0..9).map(move |d| (position, d)))
        };
        let hits = |&(position, d): &_| matches!(self.neighbour(position, d), (to, sides_hit) if sides_hit.is_empty() && is_solid(to) && to[0] < end);
        [0, 1].map(|axis| {
            links()
                .filter(hits)
                .map(|(position, d)| {
                    2.0 * (self.at(position)[d] - weight(d)) * DIRECTIONS[d][axis] as f64
                })
                .sum()
        })
    }
}

/// Fluids of these sizes within every kind of side, each with its reference in a random state.
fn fluids(sizes: &[[usize; 2]]) -> impl Iterator<Item = (Fluid, Reference)> {
    use Side::*;
    let all_sides = [
        [[Periodic, Periodic], [Periodic, Periodic]],
        [[ParabolicInflow(0.1), Outflow], [Wall, Moving(-0.05)]],
        [[Periodic, Periodic], [Outflow, Inflow(0.07)]],
        [[Outflow, Moving(0.1)], [ParabolicInflow(0.05), Outflow]],
    ];
    sizes.iter().flat_map(move |&size| all_sides.map(|sides| (size, sides))).map(|(size, sides)| {
        let fluid = Fluid::new(size, VISCOSITY as f32)
            .force(FORCE.map(|part| part as f32))
            .obstacles(is_solid);
        let fluid = fluid.left_right(sides[0][0], sides[0][1]).bottom_top(sides[1][0], sides[1][1]);
        let mut reference = Reference { size, sides, cells: Vec::new(), is_stabilised: false };
        let mut random = Random::new(size[0]);
        let mut cell = |position| {
            std::array::from_fn(|d| {
                weight(d) + if is_solid(position) { 0.0 } else { f64::from(random.float() / 128.0) }
            })
        };
        reference.cells = reference.positions().map(&mut cell).collect();
        (fluid, reference)
    })
}

#[test]
fn stabilised_steps_and_steps_in_half_precision() {
    // Each rounding to 11 bits is out by at most 2⁻¹¹, and by about half of that in the mean.
    const HALF_ROUNDING: f64 = 1e-3;
    let options = [(true, false), (false, true), (true, true)];
    for &(is_stabilised, is_half) in &options[..if is_full() { 3 } else { 2 }] {
        for (fluid, reference) in fluids(&[[0, 2], [1, 1], [2, 3], [35, 6], [36, 5]]) {
            let mut reference = Reference { is_stabilised, ..reference };
            let fluid = if is_stabilised { fluid.stabilised() } else { fluid };
            let (fluid, bound) =
                if is_half { (fluid.half_precision(), HALF_ROUNDING) } else { (fluid, ROUNDING) };
            // The cells are fast enough for their speed to add viscosity.
            for position in reference.positions().filter(|&position| !is_solid(position)) {
                let cell = &mut reference.cells[position[1] * reference.size[0] + position[0]];
                (cell[1], cell[5]) = (cell[1] + 0.11, cell[5] - 0.11);
            }
            let state: Vec<_> = reference.state().iter().map(|&x| x as f32).collect();
            for steps in 0..4 {
                let Reference { size, sides, .. } = reference;
                let case = format!("{steps} steps of {size:?} in {sides:?}, half: {is_half}");
                check(&case, &reference.state(), bound, async |k| {
                    k.fluid(&fluid, &state, steps).await
                });
                reference.step();
            }
        }
    }
}

#[test]
fn fluid_steps_fields_and_forces() {
    for (fluid, mut reference) in fluids(&[[0, 2], [1, 1], [2, 3], [131, 70]]) {
        let Reference { size, sides, .. } = reference;
        let state: Vec<_> = reference.state().iter().map(|&x| x as f32).collect();
        let case = format!("a {size:?} fluid in {sides:?}");

        for field in
            [Field::Density, Field::VelocityX, Field::VelocityY, Field::Speed, Field::Vorticity]
        {
            let expected: Vec<_> =
                reference.positions().map(|position| reference.field(field, position)).collect();
            check(&format!("{field:?} of {case}"), &expected, ROUNDING, async |k| {
                k.fluid_field(&fluid, field, &state).await
            });
        }
        let force = async |k: &gigaplate_kernels::Kernels| {
            Ok(k.fluid_force(&fluid, [0..50, 0..usize::MAX], &state).await?.value.to_vec())
        };
        check(&format!("the force in {case}"), &reference.force(50), ROUNDING, force);
        for steps in 0..4 {
            check(&format!("{steps} steps of {case}"), &reference.state(), ROUNDING, async |k| {
                k.fluid(&fluid, &state, steps).await
            });
            reference.step();
        }
    }
}
