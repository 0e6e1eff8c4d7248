//! Reading and writing a quantity's level in planes on the host.

use crate::model::declared::plane_layout::PlaneField;
use crate::model::layout::{Traits, Vitals, marker};
use crate::model::planes::Planes;
use crate::model::quantity::{BitField, Source, field};

/// The bit fields that hold a quantity, the lowest first. It has none if it is in no plane.
pub(crate) struct PlaneBits(pub Vec<PlaneField>);

const _: () =
    assert!(marker(Vitals(0), Traits(0).with_marker_high(1)) == Vitals(u32::MAX).marker_low() + 1);

impl Source {
    pub fn bits(self) -> PlaneBits {
        let in_plane = |source| match source {
            Source::Field(BitField { word, shift, mask }) => {
                Some(PlaneField { plane: word.plane()?, shift, mask })
            }
            Source::Declared(field) => Some(field),
            _ => None,
        };
        let sources = match self {
            Source::Marker => vec![field!(Vitals.marker_low), field!(Traits.marker_high)],
            source => vec![source],
        };
        PlaneBits(sources.into_iter().filter_map(in_plane).collect())
    }
}

impl PlaneBits {
    #[inline]
    pub fn read(&self, planes: &Planes, offset: usize) -> u32 {
        let append = |high: u32, part: &PlaneField| {
            high.unbounded_shl(part.mask.trailing_ones()) | part.level(planes, offset)
        };
        self.0.iter().rev().fold(0, append)
    }

    #[inline]
    pub fn write(&self, planes: &mut Planes, offset: usize, mut level: u32) {
        for &PlaneField { plane, shift, mask } in &self.0 {
            let word = &mut planes.plane_mut(plane)[offset];
            *word = *word & !(mask << shift) | (level & mask) << shift;
            level = level.unbounded_shr(mask.trailing_ones());
        }
    }
}
