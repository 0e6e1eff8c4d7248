//! Serde for a long array, as one run of bytes. Element by element, it would hold up a page's frames.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

/// In this machine's byte order.
pub fn serialize<T: Pod, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytemuck::cast_slice(values))
}

/// From a format that lends its bytes.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    <&[u8]>::deserialize(from).map(bytemuck::pod_collect_to_vec)
}
