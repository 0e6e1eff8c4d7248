//! The work that is done wherever the lineage is kept. Each job is plain data, so that it can
//! cross to a [`Helper`](super::helper::Helper).

use super::{Ancestor, Collection, LineageSummary, LineageTracker};
use crate::model::layout::{NewSpecies, Species};
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;
use crate::statistics::Statistics;

pub(crate) trait Job: Message {
    #[cfg(feature = "wire")]
    const NAME: &str;
    type Output: Message;

    fn run(self, tracker: &mut LineageTracker, scenario: &Scenario) -> Self::Output;
}

#[cfg(feature = "wire")]
pub(crate) trait Message:
    serde::Serialize + serde::de::DeserializeOwned + Send + 'static
{
}
#[cfg(feature = "wire")]
impl<T: serde::Serialize + serde::de::DeserializeOwned + Send + 'static> Message for T {}
#[cfg(not(feature = "wire"))]
pub(crate) trait Message: Send + 'static {}
#[cfg(not(feature = "wire"))]
impl<T: Send + 'static> Message for T {}

/// Defines a struct for each job, and `HANDLERS`, with which a helper runs them. A field that is
/// marked `as array` crosses as one run of bytes.
macro_rules! jobs {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($field:ident: $type:ty $(as $array:ident)?),* $(,)? } -> $output:ty =
            |$tracker:pat_param, $scenario:pat_param| $body:expr;
    )*) => {
        $(
            $(#[$doc])*
            #[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
            pub(crate) struct $name {$(
                $(
                    #[doc = stringify!($array)]
                    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
                )?
                pub $field: $type,
            )*}

            impl $crate::lineage::jobs::Job for $name {
                #[cfg(feature = "wire")]
                const NAME: &str = stringify!($name);
                type Output = $output;

                fn run(self, $tracker: &mut LineageTracker, $scenario: &Scenario) -> $output {
                    let Self { $($field),* } = self;
                    $body
                }
            }
        )*

        #[cfg(feature = "wire")]
        pub(crate) const HANDLERS: &[$crate::lineage::helper::Handler] =
            &[$($crate::lineage::helper::Handler::of::<$name>()),*];
    };
}
pub(crate) use jobs;

jobs! {
    Update { collection: Collection, new_species: Vec<NewSpecies> as array } -> () =
        |tracker, scenario| tracker.update(scenario, &collection, &new_species);
    UpdateLeaders { tick: u64, populations: Vec<u32> as array } -> () =
        |tracker, scenario| tracker.update_leaders(scenario, tick, &populations);
    MarkLiving { slots: Vec<usize> } -> Vec<Option<u32>> = |tracker, _| tracker.mark_living(&slots);
    Summarise {} -> LineageSummary = |tracker, _| tracker.summary();
    SummariseAt { now: Statistics, populations: Vec<u32> as array } -> LineageSummary =
        |tracker, scenario| tracker.summary_at(scenario, &now, &populations);
    IsExtinct { id: SpeciesId } -> bool = |tracker, _| tracker.is_extinct(id);
    CladeColours { highlighted: Option<String> } -> Vec<u32> =
        |tracker, scenario| tracker.clade_colours(scenario, highlighted.as_deref());
    /// The species born since the last collection come first, each with its id.
    Ancestry { ids: Vec<SpeciesId>, young: Vec<Species> as array, slot: u32, limit: usize } -> Vec<Ancestor> =
        |tracker, scenario| tracker.ancestry(scenario, ids.into_iter().zip(young), slot, limit);
    CopyTracker {} -> LineageTracker = |tracker, _| tracker.clone();
    #[cfg_attr(not(feature = "wire"), expect(dead_code, reason = "only a helper is given one"))]
    ReplaceTracker { new: LineageTracker } -> () = |tracker, _| *tracker = new;
}
