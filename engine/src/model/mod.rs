//! The biology: what a world is made of, its parameters, and the rules of a tick.

pub mod biology;
pub mod command;
pub mod compressed;
pub mod declared;
pub mod description;
pub mod genome;
pub mod layout;
pub mod maps;
pub mod palette;
pub mod parameters;
pub mod pattern;
pub mod plane_bits;
pub mod plane_update;
pub mod planes;
pub mod precision;
pub mod quantities;
pub mod quantity;
pub mod rates;
pub mod region;
pub mod rules;
pub mod rules_1;
pub mod sample;
pub mod site;
pub mod species_id;
pub mod world;
