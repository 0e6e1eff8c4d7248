//! What passes between a page and its worker, or between ranks. Both ends are the same program, so
//! it has no version.

use bincode::config::{Configuration, Fixint, LittleEndian, legacy};
use serde::Serialize;
use serde::de::DeserializeOwned;

const CONFIG: Configuration<LittleEndian, Fixint> = legacy();

/// A message as bytes.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, CONFIG).expect("it holds nothing of a GPU")
}

/// A message that [`encode`] wrote.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    bincode::serde::decode_from_slice(bytes, CONFIG).expect("this module wrote it").0
}

/// Serialises a long array as one run of bytes. Element by element, it would be slow enough to
/// stall a page.
pub mod array {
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
}

/// Serialises one plain value as its bytes, since Serde has no form for a long array.
#[cfg(feature = "ranks")]
pub mod value {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    /// Writes the value in this machine's byte order.
    pub fn serialize<T: Pod, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytemuck::bytes_of(value))
    }

    /// Reads the value. The format must be able to borrow bytes from its input.
    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        <&[u8]>::deserialize(from).map(bytemuck::pod_read_unaligned)
    }
}
