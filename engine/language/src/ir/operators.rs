//! What each operator does to words.

/// An operation on one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Unary {
    /// A bit field: shifts right, and then masks.
    Field {
        /// Under 32.
        shift: u32,
        /// The field's bits, after the shift.
        mask: u32,
    },
    /// The number of set bits.
    CountOnes,
    /// The number of clear bits above the highest set one: 32 for zero.
    LeadingZeros,
}

impl Unary {
    /// The result.
    #[inline(always)]
    pub fn apply(self, a: u32) -> u32 {
        match self {
            Self::Field { shift, mask } => a.wrapping_shr(shift) & mask,
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
        }
    }
}

/// An operation on two words. Sums and products wrap, and a shift takes its count modulo 32.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`apply` defines each")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// Unsigned, rounding down. A divisor of zero counts as one.
    Divide,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    Or,
    Xor,
    Min,
    MinSigned,
    Max,
    MaxSigned,
    Less,
    LessSigned,
    Equal,
}

impl Binary {
    /// The result.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a / b.max(1),
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => (a as i32).wrapping_shr(b) as u32,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Min => a.min(b),
            Self::MinSigned => (a as i32).min(b as i32) as u32,
            Self::Max => a.max(b),
            Self::MaxSigned => (a as i32).max(b as i32) as u32,
            Self::Less => (a < b).into(),
            Self::LessSigned => ((a as i32) < b as i32).into(),
            Self::Equal => (a == b).into(),
        }
    }
}
