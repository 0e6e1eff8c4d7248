//! The D2Q9 lattice: its directions and streaming. `lattice.wgsl` and `stream.wgsl` do the same on
//! the GPU.

use super::collision::Collision;
use crate::mask::Mask;

/// The lattice velocity of each direction. Direction `d` from 1 to 4 is opposite to `d + 4`.
pub(super) const VELOCITIES: [[i32; 2]; 9] =
    [[0, 0], [1, 0], [0, 1], [1, 1], [-1, 1], [-1, 0], [0, -1], [-1, -1], [1, -1]];
/// The links of a solid cell, or of one with obstacles on all eight sides.
pub(super) const SOLID: u8 = u8::MAX;

pub(super) const fn weight(direction: usize) -> f32 {
    let [x, y] = VELOCITIES[direction];
    [4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0][(x * x + y * y) as usize]
}

pub(super) const fn opposite(direction: usize) -> usize {
    if direction == 0 { 0 } else { (direction + 3) % 8 + 1 }
}

#[inline(always)]
pub(super) fn dot_velocity(direction: usize, vector: [f32; 2]) -> f32 {
    VELOCITIES[direction][0] as f32 * vector[0] + VELOCITIES[direction][1] as f32 * vector[1]
}

/// The equilibrium population, as its parts that are even and odd under reversal of the direction.
/// `excess` is the density minus 1.
#[inline(always)]
pub(super) fn equilibrium(direction: usize, excess: f32, u: [f32; 2]) -> (f32, f32) {
    let (speed, squared) = (dot_velocity(direction, u), u[0] * u[0] + u[1] * u[1]);
    let weight = weight(direction);
    (weight * (excess + 4.5 * speed * speed - 1.5 * squared), weight * 3.0 * speed)
}

/// The density minus 1, and the momentum.
#[inline(always)]
pub(super) fn moments(f: [f32; 9]) -> (f32, [f32; 2]) {
    let excess = f[0] + (f[1] + f[5]) + (f[2] + f[6]) + ((f[3] + f[7]) + (f[4] + f[8]));
    let (diagonal, antidiagonal) = (f[3] - f[7], f[4] - f[8]);
    (excess, [f[1] - f[5] + (diagonal - antidiagonal), f[2] - f[6] + (diagonal + antidiagonal)])
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Periodic,
    Open,
    /// Populations bounce back, and take up its velocity.
    Closed {
        velocity: [f32; 2],
        is_parabolic: bool,
    },
}

pub(super) struct Lattice {
    pub size: [usize; 2],
    /// Indexed by axis, and then by its low or high end.
    pub edges: [[Edge; 2]; 2],
    pub force: [f32; 2],
    pub collision: Collision,
    /// Whether populations are kept in 16 bits between steps.
    pub is_half: bool,
    /// For each cell, bit `d - 1` is set if direction `d` would stream in from an obstacle.
    pub links: Vec<u8>,
}

impl Lattice {
    pub fn new(
        size: [usize; 2],
        edges: [[Edge; 2]; 2],
        collision: Collision,
        force: [f32; 2],
        is_half: bool,
        solid: &Mask,
    ) -> Self {
        let links = vec![0; (size[0] * size[1]).next_multiple_of(4)];
        let mut lattice = Self { size, edges, force, collision, is_half, links };
        for cell in solid.cells() {
            lattice.links[cell] = SOLID;
            for direction in 1..9 {
                if let Some(next) = lattice.upstream(lattice.position(cell), opposite(direction)) {
                    let next = lattice.cell(next);
                    lattice.links[next] |= 1 << (direction - 1);
                }
            }
        }
        lattice
    }

    pub fn cells(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn cell(&self, [x, y]: [usize; 2]) -> usize {
        y * self.size[0] + x
    }

    pub fn position(&self, cell: usize) -> [usize; 2] {
        [cell % self.size[0], cell / self.size[0]]
    }

    pub fn is_blocked(&self, cell: usize, direction: usize) -> bool {
        direction > 0 && self.links[cell] >> (direction - 1) & 1 == 1
    }

    /// The coordinate one step upstream along an axis, or the edge that is in the way.
    #[inline(always)]
    pub fn step_back(&self, axis: usize, at: usize, step: i32) -> Result<usize, Edge> {
        let len = self.size[axis];
        match (
            at.checked_add_signed(-step as isize).filter(|&to| to < len),
            self.edges[axis][usize::from(step < 0)],
        ) {
            (Some(to), _) => Ok(to),
            (None, Edge::Periodic) => Ok(len - 1 - at),
            (None, edge) => Err(edge),
        }
    }

    /// The cell from which `direction` leads to `position`, if the grid has it.
    #[inline(always)]
    pub fn upstream(&self, position: [usize; 2], direction: usize) -> Option<[usize; 2]> {
        let ([x, y], [dx, dy]) = (position, VELOCITIES[direction]);
        Some([self.step_back(0, x, dx).ok()?, self.step_back(1, y, dy).ok()?])
    }

    #[inline(always)]
    pub fn populations(&self, state: &[f32], cell: usize) -> [f32; 9] {
        let mut populations = [0.0; 9];
        for (direction, population) in populations.iter_mut().enumerate() {
            *population = state[direction * self.cells() + cell];
        }
        populations
    }

    /// What streams into `position` along `direction`.
    #[inline(always)]
    pub fn incoming(&self, state: &[f32], position: [usize; 2], direction: usize) -> f32 {
        let cell = self.cell(position);
        let (mut bounces, mut is_open, mut wall_momentum) =
            (self.is_blocked(cell, direction), false, 0.0);
        let source = [0, 1].map(|axis| {
            self.step_back(axis, position[axis], VELOCITIES[direction][axis]).unwrap_or_else(
                |edge| {
                    if let Edge::Closed { velocity, is_parabolic } = edge {
                        let other = 1 - axis;
                        let crossing = position[other] as f32 + 0.5
                            - 0.5 * VELOCITIES[direction][other] as f32;
                        let t = crossing / self.size[other] as f32;
                        let profile = if is_parabolic { 4.0 * t * (1.0 - t) } else { 1.0 };
                        wall_momentum +=
                            6.0 * weight(direction) * profile * dot_velocity(direction, velocity);
                        bounces = true;
                    }
                    is_open = true;
                    position[axis]
                },
            )
        });
        if bounces {
            return state[opposite(direction) * self.cells() + cell] + wall_momentum;
        }
        // Beyond an outflow is a copy of the last cell, at a density of 1.
        let source = self.cell(source);
        let excess = if is_open { moments(self.populations(state, source)).0 } else { 0.0 };
        state[direction * self.cells() + source] - weight(direction) * excess
    }
}
