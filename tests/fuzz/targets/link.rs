//! Fuzzes the reader of links, and then that of whatever a link holds.

#![no_main]

#[path = "../../../viewer/src/share.rs"]
#[allow(dead_code)]
mod share;

use share::Shared;

libfuzzer_sys::fuzz_target!(init: gigaplate_fuzz::keep_to_one_thread(), |input: &[u8]| {
    match share::read(&String::from_utf8_lossy(input)) {
        Ok(Shared::World(recording, _)) => gigaplate_fuzz::recording(&recording),
        Ok(Shared::Scenario(builder, size)) => {
            _ = size.into_iter().fold(builder, |builder, size| builder.size(size)).build();
        }
        Ok(Shared::Organism(organism)) => gigaplate_fuzz::check_organism(organism),
        Err(cause) => assert!(!cause.is_empty()),
    }
});
