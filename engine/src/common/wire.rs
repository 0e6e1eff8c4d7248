//! Serialises a long array as one run of bytes. Element by element, it would be slow enough to
//! stall a page.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

/// Writes the array in this machine's byte order.
pub fn serialize<T: Pod, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytemuck::cast_slice(values))
}

/// Reads the array. The format must be able to borrow bytes from its input.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    <&[u8]>::deserialize(from).map(bytemuck::pod_collect_to_vec)
}
