//! What is asked of strips, and what they answer. It is plain data, so that it can go to another process.
//!
//! Indices and stencils are in a strip's own coordinates. Slots are the world's.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::halo::{Edge, Parcel};
use super::picture::LayerPart;
use super::residents::Migrant;
use super::strip::StripSurvey;
use crate::backend::schedule::Schedule;
use crate::model::declared::kernel::{Kernel, Plane};
use crate::model::layout::{NewSpecies, Origin, Species};
use crate::model::maps::{Grid, Map};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::Tallies;
use crate::model::rules::{Context, Ticks};
use crate::model::species_id::SpeciesId;
use crate::pictures::DrawRequest;
use crate::statistics::census::SurveyMode;

/// For the strips of one process.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum Order {
    /// Each request has the number of its strip, and they are in that order.
    Ask(Vec<(usize, Request)>),
    /// Runs ticks of this reach, with exchanges between them and after the last.
    Run { ticks: Ticks, reach: u32 },
    /// Overwrites this many of the outer rows of each halo.
    Exchange { depth: u32 },
}

#[derive(Default)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Answer {
    pub replies: Vec<Reply>,
    /// The length of the longest species table, and whether any needs a collection.
    pub slots: usize,
    pub collection_due: bool,
}

/// For one strip. Those with no comment are the methods of a [`Stepper`](crate::backend::stepper::Stepper).
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum Request {
    SetSchedule(Schedule),
    SetMap(Map, Grid),
    SetStencil(Stencil),
    SetRegions(Arc<[Stencil]>),
    SelectRegion(usize),
    Run(Ticks),
    RunSteps(Box<Context>, Range<usize>),
    RunKernel(Box<(Kernel, Context, Option<Edit>)>),
    Edit(Edit),
    NarrowMask(Edit),
    Stir([u32; 4]),
    Hash,
    TakeTallies,
    TakeDeclaredTallies,
    CountTraits,

    /// Packs the rows that the strips above and below need.
    Export([Option<Edge>; 2]),
    /// Writes parcels, each from an index on.
    Import(Vec<(usize, Parcel)>),
    ReadRanges(Vec<Range<usize>>),
    ReadPlanes(Vec<Plane>, Range<usize>),
    ReadScratch(Range<usize>),

    SetFounder(Species, Origin),
    SetTable(Vec<Species>, Vec<Origin>),
    AddSpecies(Vec<(Species, Origin)>),
    /// Takes slots of the strip's own table.
    ReadSlots(Range<usize>),
    /// Gives slots of the strip's own table.
    FindSpecies(Vec<SpeciesId>),
    /// Packs species whose home this is, for other strips.
    Lend(Vec<u32>),
    /// Says which species other strips still hold, after a collection.
    SetLent(Vec<u32>),
    Survey(SurveyMode),
    TakeNewSpecies,

    SetCladeColours(Arc<[u32]>),
    Draw(DrawRequest),
}

#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum Reply {
    Done,
    Words(Vec<u32>),
    Counts(Vec<u64>),
    Tallies(Box<Tallies>),
    Times(Vec<Duration>),
    Parcels(Box<[Option<Parcel>; 2]>),
    Planes(Box<Planes>),
    Scratch(Scratch),
    Entries((Vec<Species>, Vec<Origin>)),
    Found(Vec<Option<u32>>),
    Migrants(Vec<Migrant>),
    Survey(Box<StripSurvey>),
    NewSpecies(
        #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::array"))] Vec<NewSpecies>,
    ),
    Drawing(Vec<LayerPart>),
}

/// What these replies hold, all of which are of one kind.
macro_rules! outputs {
    ($replies:expr, $kind:ident) => {
        $replies.into_iter().map(|reply| match reply {
            $crate::backend::strips::request::Reply::$kind(output) => output,
            _ => unreachable!("each request has one kind of reply"),
        })
    };
}

pub(super) use outputs;
