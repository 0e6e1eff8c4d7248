//! The id of a species.

use std::fmt;

/// The permanent id of a species. It prints as its birth tick and site, such as `t1200s4567`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct SpeciesId {
    pub(crate) born: u64,
    pub(crate) site: u64,
}

impl SpeciesId {
    /// The tick in which it arose.
    pub fn born(self) -> u64 {
        self.born
    }

    /// What tells it from the others of that tick. For an inoculated species it is the organism's
    /// number, and for a mutant it is 256 + y × width + x of its birthplace. One that was sown from
    /// another world has a higher number.
    pub fn site(self) -> u64 {
        self.site
    }

    /// Reads an id as it prints.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (born, site) = text.strip_prefix('t')?.split_once('s')?;
        Some(Self { born: born.parse().ok()?, site: site.parse().ok()? })
    }

    /// The id as one number. In a world of up to 10^9 positions it rises with the tick, and is unique
    /// for the first 2^33 ticks. In a larger one it is unique for the first 2^29.
    pub fn number(self) -> u64 {
        (self.site >> 31 << 60) | (self.born << 31) | (self.site % (1 << 31))
    }
}

impl fmt::Display for SpeciesId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}s{}", self.born, self.site)
    }
}
