//! The shape of a transform, and the steps that it takes, one for each axis.

use super::{Direction, Type};
use crate::error::{Result, at_least_one, elements, require, whole_rows};

const MAX_DIMENSIONS: usize = 8;

/// Which direction of transform is divided by the number of points, under NumPy's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by its square root. Cosine and sine transforms become orthogonal, as in SciPy.
    Ortho,
    /// The forward transform.
    Forward,
}

/// A list that can be copied. One that is too long keeps its length, so that a check can refuse it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShortList {
    items: [usize; MAX_DIMENSIONS],
    len: usize,
}

impl ShortList {
    fn new(list: &[usize]) -> Self {
        let items = std::array::from_fn(|nth| list.get(nth).copied().unwrap_or(0));
        Self { items, len: list.len() }
    }
}

impl std::ops::Deref for ShortList {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.items[..self.len.min(MAX_DIMENSIONS)]
    }
}

impl std::fmt::Debug for ShortList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

/// The shape of an array, and the axes to transform. For a real Fourier transform it is the shape
/// of the real array. Its spectrum has `len / 2 + 1` bins along the last of the axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fft {
    sides: ShortList,
    axes: ShortList,
    norm: Norm,
}

/// What is done along the axes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transform {
    Complex(Direction),
    Real(Direction),
    Cosine(Direction, Type),
    Sine(Direction, Type),
}

/// One axis of a buffer.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub len: usize,
    /// The number of elements from one point to the next.
    pub stride: usize,
    pub direction: Direction,
    pub scale: f32,
}

impl Axis {
    pub fn rows(len: usize, direction: Direction, scale: f32) -> Self {
        Self { len, stride: 1, direction, scale }
    }

    /// The factor for imaginary parts on input and on output. An inverse transform is a forward one
    /// between two conjugations.
    pub fn sign(&self) -> f32 {
        if self.direction == Direction::Forward { 1.0 } else { -1.0 }
    }

    /// The length of a real line's spectrum.
    pub fn bins(&self) -> usize {
        self.len / 2 + 1
    }
}

/// What one step does along its axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Complex,
    Real,
    /// Of type II forwards, and of type III as the inverse.
    Cosine(Cosine),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cosine {
    /// A sine transform is a cosine transform with every other sample negated, and the
    /// coefficients in reverse.
    pub is_sine: bool,
    /// A factor for the first of the cosine coefficients.
    pub first_weight: f32,
}

impl Step {
    /// The floats that it writes, given those that it reads.
    pub fn output_len(self, axis: Axis, input: usize) -> usize {
        match (self, axis.direction) {
            (Self::Real, Direction::Forward) => input / axis.len * 2 * axis.bins(),
            (Self::Real, Direction::Inverse) => input / (2 * axis.bins()) * axis.len,
            _ => input,
        }
    }
}

impl Fft {
    /// Over `len` points.
    pub fn new(len: usize) -> Self {
        Self::shape(&[len])
    }

    /// Over both axes of a grid, as `fft2`.
    pub fn grid(rows: usize, columns: usize) -> Self {
        Self::shape(&[rows, columns])
    }

    /// Over every axis of an array of up to eight dimensions, as `fftn`. The last varies fastest.
    pub fn shape(sides: &[usize]) -> Self {
        let axes = ShortList::new(&Vec::from_iter(0..sides.len()));
        Self { sides: ShortList::new(sides), axes, norm: Norm::default() }
    }

    /// Transforms only these axes of the shape, counted from 0.
    #[must_use]
    pub fn axes(self, axes: &[usize]) -> Self {
        Self { axes: ShortList::new(axes), ..self }
    }

    /// Sets the scaling.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// The length of one real array's spectrum.
    pub fn real_bins(&self) -> usize {
        self.spectrum_sides().into_iter().fold(1, usize::saturating_mul)
    }

    fn spectrum_sides(&self) -> Vec<usize> {
        let mut sides = self.sides.to_vec();
        if let Some(side) = self.axes.last().and_then(|&last| sides.get_mut(last)) {
            *side = *side / 2 + 1;
        }
        sides
    }

    /// Checks the shape, and returns the elements that each array of a batch has on input and on
    /// output.
    pub(super) fn array_lens(&self, transform: Transform) -> Result<[usize; 2]> {
        let Self { sides, axes, .. } = self;
        let is_short = |list: &ShortList| (1..=MAX_DIMENSIONS).contains(&list.len);
        require(is_short(sides), "the number of dimensions", sides.len, "from 1 to 8")?;
        require(is_short(axes), "the number of axes", axes.len, "from 1 to 8")?;
        let is_new = |nth: usize| axes[nth] < sides.len && !axes[..nth].contains(&axes[nth]);
        let allowed = "axes of the shape, each at most once";
        require((0..axes.len).all(is_new), "the list of axes", axes, allowed)?;
        at_least_one("the number of points of a transform", elements("a transform", sides)?)?;
        Ok(self.unchecked_array_lens(transform))
    }

    pub(super) fn unchecked_array_lens(&self, transform: Transform) -> [usize; 2] {
        let points = self.sides.iter().product();
        match transform {
            Transform::Real(Direction::Forward) => [points, self.real_bins()],
            Transform::Real(Direction::Inverse) => [self.real_bins(), points],
            _ => [points; 2],
        }
    }

    /// Checks the shape and the input's length, and returns the output's.
    pub(super) fn output_len(&self, transform: Transform, input: usize) -> Result<usize> {
        let [from, to] = self.array_lens(transform)?;
        elements("the output", &[whole_rows("the input", input, from)?, to])
    }

    /// The steps of a checked shape, in order. There is at least one.
    pub(super) fn steps(&self, transform: Transform) -> Vec<(Step, Axis)> {
        let along = |sides: &[usize], axis: usize, direction| {
            let stride = sides[axis + 1..].iter().product();
            Axis { len: sides[axis], stride, direction, scale: 1.0 }
        };
        let complex = |sides: &[usize], axes: &[usize], direction| -> Vec<_> {
            let longer =
                (0..sides.len()).rev().filter(|axis| axes.contains(axis) && sides[*axis] > 1);
            longer.map(|axis| (Step::Complex, along(sides, axis, direction))).collect()
        };
        let mut steps = match transform {
            Transform::Complex(direction) => {
                let mut steps = complex(&self.sides, &self.axes, direction);
                if steps.is_empty() {
                    steps.push((Step::Complex, Axis::rows(1, direction, 1.0)));
                }
                steps
            }
            Transform::Real(direction) => {
                let (others, last) = self.axes.split_at(self.axes.len - 1);
                let mut steps = complex(&self.spectrum_sides(), others, direction);
                let at = if direction == Direction::Forward { 0 } else { steps.len() };
                steps.insert(at, (Step::Real, along(&self.sides, last[0], direction)));
                steps
            }
            Transform::Cosine(direction, kind) | Transform::Sine(direction, kind) => {
                let direction =
                    if kind == Type::Two { direction } else { direction.opposite_direction() };
                let first_weight = match (self.norm, direction) {
                    (Norm::Ortho, Direction::Forward) => std::f32::consts::FRAC_1_SQRT_2,
                    (Norm::Ortho, Direction::Inverse) => std::f32::consts::SQRT_2,
                    _ => 1.0,
                };
                let is_sine = matches!(transform, Transform::Sine(..));
                let step = Step::Cosine(Cosine { is_sine, first_weight });
                self.axes.iter().map(|&axis| (step, along(&self.sides, axis, direction))).collect()
            }
        };
        steps[0].1.scale = self.scale(transform);
        steps
    }

    fn scale(&self, transform: Transform) -> f32 {
        // A cosine or sine transform is a Fourier transform of the line and its reflection.
        let (direction, copies) = match transform {
            Transform::Complex(direction) | Transform::Real(direction) => (direction, 1.0),
            Transform::Cosine(direction, _) | Transform::Sine(direction, _) => (direction, 2.0),
        };
        let points: f64 = self.axes.iter().map(|&axis| copies * self.sides[axis] as f64).product();
        match (self.norm, direction) {
            (Norm::Ortho, _) => points.sqrt().recip() as f32,
            (Norm::Backward, Direction::Inverse) | (Norm::Forward, Direction::Forward) => {
                points.recip() as f32
            }
            _ => 1.0,
        }
    }
}
