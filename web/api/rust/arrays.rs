//! The arrays of a call or a plan, which come as words and are read as what the kernel takes.

use bytemuck::Pod;
use gigaplate_kernels::Buffer;
use gigaplate_kernels::spmv::Csr;
use js_sys::Uint32Array;

use crate::device::Words;
use crate::fault::{Fault, Result};

/// Those that are on the host.
pub struct Arrays(Vec<Vec<u32>>);

impl Arrays {
    pub fn new(arrays: &[Uint32Array]) -> Self {
        Self(arrays.iter().map(Uint32Array::to_vec).collect())
    }

    /// One that was not given is empty.
    pub fn get<T: Pod>(&self, nth: usize) -> Result<&[T]> {
        let words = self.0.get(nth).map_or(&[][..], |words| words);
        check_whole::<T>(words.len()).map(|()| bytemuck::cast_slice(words))
    }

    pub fn matrix(&self, rows: usize, columns: usize) -> Result<Csr<'_>> {
        Ok(Csr::new(rows, columns, self.get(0)?, self.get(1)?, self.get(2)?)?)
    }
}

/// Those that are on the device.
pub struct Buffers(pub Vec<Words>);

impl Buffers {
    pub fn get<T: Pod>(&self, nth: usize) -> Result<Buffer<T>> {
        let Words(words) = self.0.get(nth).ok_or_else(|| Fault::input("an array is missing"))?;
        check_whole::<T>(words.len()).map(|()| words.cast())
    }
}

fn check_whole<T>(words: usize) -> Result<()> {
    match size_of::<T>() / 4 {
        each if words.is_multiple_of(each) => Ok(()),
        each => Err(Fault::input(format!(
            "an array has {words} elements, which is not a multiple of {each}"
        ))),
    }
}
