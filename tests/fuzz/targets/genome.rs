//! Fuzzes the reader of genomes.

#![no_main]

libfuzzer_sys::fuzz_target!(init: gigaplate_fuzz::keep_to_one_thread(), |input: &[u8]| {
    gigaplate_fuzz::genome(input);
});
