//! The tests that cross crates, in one binary so that they link once.

mod chance;
mod cli;
mod conflicts;
mod damage;
mod events;
mod faults;
mod fixtures;
mod ground;
mod life;
mod lineage;
mod mutation;
mod notebook;
mod parameters;
mod parity;
mod plate;
mod program;
mod random_scenario;
mod scenarios;
mod shapes;
mod snapshots;
mod species;
mod spreads;
mod statistics;
mod sweep;
mod tables;
mod watching;
