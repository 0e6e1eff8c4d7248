//! The planes that a model adds to the standard four, and where each declared quantity lies in them.

use super::compile::standard::{DIVISION, OF_ENVIRONMENT, OF_PHYSIOLOGY, UPKEEP};
use super::declarations::{Declarations, Domain};
use super::kernel::Plane;
use crate::common::sort::sort_by_number;

/// It follows from the declarations alone, so it never changes during a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PlaneLayout {
    pub variables: u8,
    pub fields: u8,
    pub scratch: u8,
    pub adjusted: AdjustedPlanes,
}

/// The scratch planes in which a kernel leaves words for the standard passes, which use them in
/// place of their own. They are valid where a cell lives at the start of the tick.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct AdjustedPlanes {
    /// A `Physiology`, for the species'.
    pub physiology: Option<u8>,
    /// An `Environment`, for the maps' light, temperature and dose.
    pub environment: Option<u8>,
    /// Upkeep in fixed point, up to the largest energy, without the action's cost.
    pub upkeep: Option<u8>,
    /// The chance of being ready to divide, out of 2^24.
    pub division: Option<u8>,
    /// A bit for each rule of the genome that must not match. With this plane, intent writes as
    /// the amount of every resting cell the number, from 1, of the rule that made it rest, or zero.
    pub blocked_rules: Option<u8>,
}

/// The bits that hold a declared quantity's level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PlaneField {
    pub plane: Plane,
    pub shift: u32,
    pub mask: u32,
}

/// The scratch planes in which a view's kernel leaves the colours of the cell and of the ground, as
/// 0xRRGGBB.
pub(crate) const COLOUR_PLANES: [u8; 2] = [0, 1];
/// Where the kernel of poses leaves each [`Pose`](super::anatomy::Pose): above the cell's colour.
pub(crate) const POSES: PlaneField =
    PlaneField { plane: Plane::Scratch(COLOUR_PLANES[0]), shift: 24, mask: 255 };

/// Puts each quantity in the first word with room for it, the widest first.
fn pack(max_levels: &[u32], plane: fn(u8) -> Plane) -> (Vec<PlaneField>, u8) {
    let mut order: Vec<_> = (0..max_levels.len()).collect();
    sort_by_number(&mut order, |&nth| max_levels[nth].leading_zeros().into());
    let mut used: Vec<u32> = Vec::new();
    let mut fields = vec![PlaneField { plane: plane(0), shift: 0, mask: 0 }; order.len()];
    for nth in order {
        let spare = max_levels[nth].max(1).leading_zeros();
        let word = used.iter().position(|&bits| bits <= spare).unwrap_or(used.len());
        used.resize(used.len().max(word + 1), 0);
        fields[nth] =
            PlaneField { plane: plane(word as u8), shift: used[word], mask: u32::MAX >> spare };
        used[word] += 32 - spare;
    }
    (fields, used.len() as u8)
}

impl Declarations {
    fn pack_fields(&self) -> (Vec<PlaneField>, u8) {
        let levels: Vec<_> = self.fields.iter().map(|field| field.domain.max_level).collect();
        pack(&levels, Plane::Fields)
    }

    /// After the variables comes the founder's flag, if a rule can set it.
    fn pack_variables(&self) -> (Vec<PlaneField>, u8) {
        let levels = self.variables.iter().map(|variable| variable.domain.max_level);
        pack(
            &levels.chain(self.mentions("speciate").then_some(1)).collect::<Vec<_>>(),
            Plane::Variables,
        )
    }

    /// The bit that marks a cell which founds a species at the end of this tick. It is clear between
    /// ticks.
    pub(super) fn founder_flag(&self) -> Option<PlaneField> {
        self.pack_variables().0.get(self.variables.len()).copied()
    }

    /// Each field and then each variable, with its bits.
    pub fn stored(&self) -> impl Iterator<Item = (&Domain, PlaneField)> {
        self.domains().zip(self.pack_fields().0.into_iter().chain(self.pack_variables().0))
    }

    pub fn plane_layout(&self) -> PlaneLayout {
        let adjusts = |names: &[&str]| {
            self.adjustments.iter().any(|(name, _)| names.contains(&name.as_str()))
        };
        let mut scratch = 0;
        let mut take = |wanted: bool| {
            scratch += u8::from(wanted);
            wanted.then(|| scratch - 1)
        };
        let adjusted = AdjustedPlanes {
            physiology: take(adjusts(&OF_PHYSIOLOGY.map(|quantity| quantity.key))),
            environment: take(adjusts(&OF_ENVIRONMENT.map(|quantity| quantity.key))),
            upkeep: take(adjusts(&[UPKEEP])),
            division: take(adjusts(&[DIVISION])),
            blocked_rules: take(self.senses.len() + self.actions.len() > 0),
        };
        // Contacts and drawings each need two, at times when nothing else needs any.
        let needs_two = self.domains().count() + self.views.len() + self.contacts.len() > 0
            || self.body.is_some();
        PlaneLayout {
            variables: self.pack_variables().1,
            fields: self.pack_fields().1,
            scratch: scratch.max(if needs_two { 2 } else { 0 }),
            adjusted,
        }
    }
}
