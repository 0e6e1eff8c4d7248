//! Messages between the page and its worker. Both ends are the same module, so they have no version.

use bincode::config::{Configuration, Fixint, LittleEndian};
use js_sys::Uint8Array;

const CONFIG: Configuration<LittleEndian, Fixint> = bincode::config::legacy();

pub fn encode(message: &impl serde::Serialize) -> Uint8Array {
    bincode::serde::encode_to_vec(message, CONFIG).expect("it holds nothing of a GPU")[..].into()
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> T {
    bincode::serde::decode_from_slice(bytes, CONFIG).expect("this module wrote it").0
}

/// Copies an array into the module's memory. None if there is no room.
pub fn copy(array: &Uint8Array) -> Option<Vec<u8>> {
    let (mut bytes, length) = (Vec::new(), array.length() as usize);
    bytes.try_reserve_exact(length).ok()?;
    bytes.resize(length, 0);
    array.copy_to(&mut bytes);
    Some(bytes)
}
