//! What the standard passes all read.

use fearless_simd::Level as SimdLevel;

use super::lines::Lines;
use super::table::Table;
use crate::model::declared::plane_layout::AdjustedPlanes;
use crate::model::maps::Maps;
use crate::model::rules::Context;
use crate::model::rules_1::RulesVersion;

/// What no standard pass changes.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub cx: &'a Context,
    pub rules_version: RulesVersion,
    pub simd: SimdLevel,
    pub lines: &'a Lines,
    pub table: &'a Table,
    pub maps: &'a Maps,
    pub adjusted: AdjustedPlanes,
}

/// Borrows the [`Setting`] of a stepper, and leaves its other fields free.
macro_rules! setting {
    ($stepper:ident) => {
        $crate::backend::cpu::setting::Setting {
            cx: &$stepper.cx,
            rules_version: $stepper.rules_version,
            simd: $stepper.simd,
            lines: &$stepper.lines,
            table: &$stepper.table,
            maps: &$stepper.maps,
            adjusted: $stepper.adjusted,
        }
    };
}
pub(super) use setting;
