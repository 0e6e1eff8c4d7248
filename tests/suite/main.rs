//! The tests that cross crates, in one binary so that they link once.

mod chance;
mod cli;
mod conflicts;
mod events;
mod ground;
mod life;
mod mutation;
mod parity;
mod plate;
mod random_scenario;
mod scenarios;
mod statistics;
mod sweep;
