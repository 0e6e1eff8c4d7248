//! At which ticks something is written.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::common::error::{Error, Result};
use crate::common::text::stored_as_text;
use crate::scenario::InputValue;

const MAX_PER_DECADE: u64 = 1000;

/// The ticks at which a run writes rows, frames, planes, snapshots or checkpoints. They are the
/// world's own, so a resumed run keeps to the same ones.
///
/// As text it is `500` for every 500 ticks, `at:100,2500` for a list, or `log:10` for ten a decade.
///
/// ```
/// let schedule: gigaplate_engine::experiment::Schedule = "log:2".parse()?;
/// assert!(schedule.within(0..=100).eq([0, 1, 3, 10, 32, 100]));
/// # Ok::<(), gigaplate_engine::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Schedule(Ticks);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Ticks {
    Every(u64),
    /// Sorted, and distinct.
    At(Vec<u64>),
    PerDecade(u64),
}

impl Schedule {
    /// Each multiple of `interval`, which must be at least 1.
    pub fn every(interval: u64) -> Result<Self> {
        match interval {
            0 => Err(Error::input("give at least 1")),
            _ => Ok(Self(Ticks::Every(interval))),
        }
    }

    /// These ticks, in any order.
    pub fn at(ticks: impl IntoIterator<Item = u64>) -> Self {
        let mut ticks = Vec::from_iter(ticks);
        ticks.sort_unstable();
        ticks.dedup();
        Self(Ticks::At(ticks))
    }

    /// Tick 0, and the tick nearest to each power of 10^(1/`count`).
    pub fn per_decade(count: u64) -> Result<Self> {
        match count {
            1..=MAX_PER_DECADE => Ok(Self(Ticks::PerDecade(count))),
            _ => Err(Error::input(format!("give from 1 to {MAX_PER_DECADE} for each decade"))),
        }
    }

    /// Its ticks in a range, in order.
    pub fn within(&self, ticks: RangeInclusive<u64>) -> impl Iterator<Item = u64> {
        std::iter::successors(self.next_from(*ticks.start()), |&tick| self.next_after(tick))
            .take_while(move |tick| ticks.contains(tick))
    }

    pub(super) fn contains(&self, tick: u64) -> bool {
        self.next_from(tick) == Some(tick)
    }

    pub(super) fn next_after(&self, tick: u64) -> Option<u64> {
        self.next_from(tick.checked_add(1)?)
    }

    fn next_from(&self, tick: u64) -> Option<u64> {
        match &self.0 {
            Ticks::Every(interval) => tick.checked_next_multiple_of(*interval),
            Ticks::At(ticks) => ticks.get(ticks.partition_point(|&at| at < tick)).copied(),
            Ticks::PerDecade(_) if tick == 0 => Some(0),
            &Ticks::PerDecade(count) => {
                // With libm, the ticks are the same on every machine.
                let first = (libm::log10(tick as f64) * count as f64) as u64;
                let nth = |step| libm::exp10(step as f64 / count as f64).round() as u64;
                (first..).map(nth).find(|&at| at >= tick)
            }
        }
    }
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mistake = || {
            Error::input(
                "give a whole number, such as 500 for every 500 ticks, or at:100,2500 for those ticks, or log:10 for ten a decade",
            )
        };
        let whole = |text: &str| {
            let number = InputValue::parse_override("ticks", text);
            number.and_then(|number| number.whole(0..=u64::MAX)).map_err(|_| mistake())
        };
        match text.to_lowercase().split_once(':').map(|(kind, rest)| (kind.trim(), rest)) {
            None => Self::every(whole(text)?),
            Some(("at", "")) => Ok(Self::at([])),
            Some(("at", list)) => {
                Ok(Self::at(list.split(',').map(whole).collect::<Result<Vec<_>>>()?))
            }
            Some(("log", count)) => Self::per_decade(whole(count)?),
            Some(_) => Err(mistake()),
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ticks::Every(interval) => interval.fmt(f),
            Ticks::At(ticks) => {
                write!(f, "at:{}", ticks.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
            }
            Ticks::PerDecade(count) => write!(f, "log:{count}"),
        }
    }
}

stored_as_text!(Schedule);
