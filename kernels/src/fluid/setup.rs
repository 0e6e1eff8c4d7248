//! Describing a fluid: its size, viscosity, sides and obstacles.

use super::collision::Collision;
use super::lattice::{Edge, Lattice, equilibrium};
use crate::error::{Error, Result, check_len, elements, finite, positive, require};
use crate::mask::Mask;

/// Past about half the speed of sound, the method no longer describes a fluid.
const MAX_SPEED: f32 = 0.3;

/// What bounds one side of the grid.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Side {
    /// Fluid sticks to it.
    Wall,
    /// A wall that slides along itself at this speed, rightwards or upwards.
    Moving(f32),
    /// Fluid enters at this speed.
    Inflow(f32),
    /// Fluid enters as from a long channel, with this speed in the middle.
    ParabolicInflow(f32),
    /// Fluid leaves freely, into a density of 1.
    Outflow,
    /// Joined to the opposite side, which must be the same.
    Periodic,
}

impl Side {
    /// `inward` is the unit vector into the grid.
    fn edge(self, inward: [f32; 2]) -> Result<Edge> {
        let (speed, direction) = match self {
            Self::Periodic => return Ok(Edge::Periodic),
            Self::Outflow => return Ok(Edge::Open),
            Self::Wall => (0.0, inward),
            Self::Moving(speed) => (speed, [inward[1].abs(), inward[0].abs()]),
            Self::Inflow(speed) | Self::ParabolicInflow(speed) => (speed, inward),
        };
        finite("the speed at a side", &[speed])?;
        if speed.abs() > MAX_SPEED {
            let quantity = "the speed at a side, in cells a step,";
            return Err(Error::Unstable { quantity, found: speed.abs(), limit: MAX_SPEED });
        }
        let is_parabolic = matches!(self, Self::ParabolicInflow(_));
        Ok(Edge::Closed { velocity: direction.map(|part| part * speed), is_parabolic })
    }
}

/// A box of fluid.
#[derive(Debug, Clone, PartialEq)]
pub struct Fluid {
    size: [usize; 2],
    viscosity: f32,
    sides: [[Side; 2]; 2],
    force: [f32; 2],
    obstacles: Mask,
    is_stabilised: bool,
    is_half: bool,
}

impl Fluid {
    /// A grid of this width and height, with walls all round. The kinematic viscosity is
    /// speed × length ÷ Reynolds number.
    pub fn new(size: [usize; 2], viscosity: f32) -> Self {
        Self {
            size,
            viscosity,
            sides: [[Side::Wall; 2]; 2],
            force: [0.0; 2],
            obstacles: Mask::default(),
            is_stabilised: false,
            is_half: false,
        }
    }

    /// The sides at the least and the greatest x.
    #[must_use]
    pub fn left_right(self, left: Side, right: Side) -> Self {
        Self { sides: [[left, right], self.sides[1]], ..self }
    }

    /// The sides at the least and the greatest y.
    #[must_use]
    pub fn bottom_top(self, bottom: Side, top: Side) -> Self {
        Self { sides: [self.sides[0], [bottom, top]], ..self }
    }

    /// An acceleration of all the fluid.
    #[must_use]
    pub fn force(self, force: [f32; 2]) -> Self {
        Self { force, ..self }
    }

    /// Makes each cell `[x, y]` solid for which `is_solid` holds.
    #[must_use]
    pub fn obstacles(self, is_solid: impl Fn([usize; 2]) -> bool) -> Self {
        Self { obstacles: Mask::new(self.size, is_solid), ..self }
    }

    /// Keeps any finite flow from diverging, whatever its viscosity and obstacles.
    ///
    /// Eddies smaller than a cell add viscosity, by Smagorinsky's model with a constant of 0.15,
    /// and so does a speed above 0.2. Sound is damped. A cell's speed is held to 0.4, and its
    /// density to within 0.5 of 1. Where it meets those bounds, mass and momentum are lost, and the
    /// flow only looks plausible. With a viscosity near zero, a fast flow also ripples.
    #[must_use]
    pub fn stabilised(self) -> Self {
        Self { is_stabilised: true, ..self }
    }

    /// Keeps the populations in 16 bits between the steps of a run, which halves what a GPU must
    /// move. Arithmetic stays in 32 bits, and so does the state before and after.
    ///
    /// Each step then rounds to about three digits, so a change smaller than that is lost, such as
    /// that of a weak [force](Fluid::force). The CPU rounds alike, and gains nothing.
    #[must_use]
    pub fn half_precision(self) -> Self {
        Self { is_half: true, ..self }
    }

    /// The length of a state.
    pub fn state_len(&self) -> usize {
        self.size[0].saturating_mul(self.size[1]).saturating_mul(9)
    }

    /// The state in which each cell `[x, y]` has the density and the velocity that `flow` gives.
    pub fn state(&self, flow: impl Fn([usize; 2]) -> (f32, [f32; 2])) -> Result<Vec<f32>> {
        let mut state = vec![0.0; self.checked_state_len()?];
        let cells = state.len() / 9;
        for cell in (0..cells).filter(|&cell| !self.obstacles.contains(cell)) {
            let (density, velocity) = flow([cell % self.size[0], cell / self.size[0]]);
            let momentum = [0, 1].map(|axis| velocity[axis] + 0.5 * self.force[axis]);
            for direction in 0..9 {
                let (even, odd) = equilibrium(direction, density - 1.0, momentum);
                state[direction * cells + cell] = even + odd;
            }
        }
        Ok(state)
    }

    fn checked_state_len(&self) -> Result<usize> {
        elements("the state", &[9, self.size[0], self.size[1]])
    }

    /// Checks the fluid and the length of its state.
    pub(super) fn lattice(&self, state: usize) -> Result<Lattice> {
        check_len("the state", state, self.checked_state_len()?)?;
        positive("the viscosity", self.viscosity)?;
        finite("the force", &self.force)?;
        for pair in self.sides {
            let matched = (pair[0] == Side::Periodic) == (pair[1] == Side::Periodic);
            require(matched, "a pair of sides", pair, "both periodic, or neither")?;
        }
        let [[left, right], [bottom, top]] = self.sides;
        let edges = [
            [left.edge([1.0, 0.0])?, right.edge([-1.0, 0.0])?],
            [bottom.edge([0.0, 1.0])?, top.edge([0.0, -1.0])?],
        ];
        let collision = Collision::new(self.viscosity, self.is_stabilised);
        Ok(Lattice::new(self.size, edges, collision, self.force, self.is_half, &self.obstacles))
    }
}
