//! Interval arithmetic, by which the compiler proves that nothing overflows.

/// The whole numbers from `least` to `most`.
///
/// A word stands for the number of its interval that equals it modulo 2³². Sums and products are
/// right modulo 2³² whatever their size, so only a number that is compared, divided or stored has
/// to [fit](Self::fits).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// The smallest.
    pub least: i128,
    /// The largest.
    pub most: i128,
}

/// Bounds stop growing here, far from both what fits a word and what overflows `i128`.
const HUGE: i128 = 1 << 62;

impl Interval {
    /// Any unsigned word.
    pub const WORD: Self = Self::up_to(u32::MAX);
    /// A condition.
    pub const FLAG: Self = Self::up_to(1);

    /// From `least` to `most`. If either is huge it has no bounds at all.
    pub fn new(least: i128, most: i128) -> Self {
        match least <= -HUGE || most >= HUGE {
            true => Self { least: -HUGE, most: HUGE },
            false => Self { least, most },
        }
    }

    /// From zero.
    pub const fn up_to(most: u32) -> Self {
        Self { least: 0, most: most as i128 }
    }

    /// The smallest that holds all of these.
    pub fn around(numbers: impl IntoIterator<Item = i128>) -> Self {
        let widen = |(least, most): (i128, i128), number| (least.min(number), most.max(number));
        let (least, most) = numbers.into_iter().fold((i128::MAX, i128::MIN), widen);
        Self::new(least, most)
    }

    /// Its number, if it has only one.
    pub fn single(self) -> Option<i128> {
        (self.least == self.most).then_some(self.least)
    }

    /// Whether it is all within `u32`.
    pub fn is_unsigned(self) -> bool {
        self.least >= 0 && self.most <= u32::MAX.into()
    }

    /// Whether it is all within `i32`.
    pub fn is_signed(self) -> bool {
        self.least >= i32::MIN.into() && self.most <= i32::MAX.into()
    }

    /// Whether a word can hold it, one way or the other.
    pub fn fits(self) -> bool {
        self.is_unsigned() || self.is_signed()
    }

    /// The largest absolute value.
    pub fn magnitude(self) -> i128 {
        self.least.abs().max(self.most.abs())
    }

    /// The bits of that.
    pub fn bits(self) -> u32 {
        128 - self.magnitude().leading_zeros()
    }

    /// The smallest that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    /// The results of a function that only rises or only falls in each argument.
    #[must_use]
    pub fn combine(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let corners = [self.least, self.most].map(|a| [other.least, other.most].map(|b| (a, b)));
        Self::around(corners.into_iter().flatten().map(|(a, b)| function(a, b)))
    }

    /// The number that a word stands for, if it [fits](Self::fits).
    pub fn read(self, word: u32) -> i128 {
        if self.least < 0 { (word as i32).into() } else { word.into() }
    }
}
