//! The array arguments of a call or a plan. They arrive as 32-bit words, and are cast to the
//! kernel's element types.

use bytemuck::Pod;
use gigaplate_kernels::Buffer;
use gigaplate_kernels::spmv::Csr;
use js_sys::Uint32Array;

use crate::device::DeviceArray;
use crate::error::{ApiError, Result};

/// Arguments in host memory.
pub struct HostArrays(Vec<Vec<u32>>);

impl HostArrays {
    pub fn new(arrays: &[Uint32Array]) -> Self {
        Self(arrays.iter().map(Uint32Array::to_vec).collect())
    }

    /// An argument that was left out reads as empty.
    pub fn get<T: Pod>(&self, index: usize) -> Result<&[T]> {
        let words = self.0.get(index).map_or(&[][..], |words| words);
        check_length::<T>(words.len()).map(|()| bytemuck::cast_slice(words))
    }

    pub fn matrix(&self, rows: usize, columns: usize) -> Result<Csr<'_>> {
        Ok(Csr::new(rows, columns, self.get(0)?, self.get(1)?, self.get(2)?)?)
    }
}

/// Arguments in device memory.
pub struct DeviceArrays(pub Vec<DeviceArray>);

impl DeviceArrays {
    pub fn get<T: Pod>(&self, index: usize) -> Result<Buffer<T>> {
        let DeviceArray(words) =
            self.0.get(index).ok_or_else(|| ApiError::input("an array is missing"))?;
        check_length::<T>(words.len()).map(|()| words.cast())
    }
}

fn check_length<T>(words: usize) -> Result<()> {
    match size_of::<T>() / 4 {
        each if words.is_multiple_of(each) => Ok(()),
        each => Err(ApiError::input(format!(
            "an array has {words} elements, which is not a multiple of {each}"
        ))),
    }
}
