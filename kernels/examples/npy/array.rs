//! Arrays in `.npy` files.

use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use gigaplate_kernels::Complex32;
use npyz::{AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar, WriterBuilder};
use num_complex::Complex64;
use tempfile::NamedTempFile;

pub enum Values {
    Real(Vec<f32>),
    Complex(Vec<Complex32>),
    Counts(Vec<i64>),
}

/// An array in row-major order.
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Values,
}

fn read_as<T: Deserialize, U: Copy>(
    file: NpyFile<&[u8]>,
    convert: fn(T) -> U,
) -> anyhow::Result<Vec<U>> {
    let (order, shape) = (file.order(), file.shape().to_vec());
    let strides = file.strides().to_vec();
    let stored: Vec<_> = file.data()?.map(|value| value.map(convert)).collect::<Result<_, _>>()?;
    if order == Order::C {
        return Ok(stored);
    }
    let stored_index = |index| {
        let axes = shape.iter().zip(&strides).rev();
        axes.fold((index, 0), |(rest, at), (side, stride)| (rest / side, at + rest % side * stride))
            .1
    };
    Ok((0..stored.len() as u64).map(|index| stored[stored_index(index) as usize]).collect())
}

impl Array {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        use TypeChar::{Bool, Complex, Float, Int, Uint};
        let bytes = std::fs::read(path)?;
        let file = NpyFile::new(&bytes[..]).context("it is not a .npy file")?;
        let DType::Plain(kind) = file.dtype() else { bail!("it holds records, not numbers") };
        let shape: Vec<_> = file.shape().iter().map(|&side| side as usize).collect();
        let size =
            shape.iter().try_fold(kind.size_field(), |size, &side| size.checked_mul(side as u64));
        ensure!(
            size.is_some_and(|size| size < bytes.len() as u64),
            "it is too short for its shape, {shape:?}"
        );
        let values = match (kind.type_char(), kind.size_field()) {
            (Float, 4) => Values::Real(read_as(file, |x: f32| x)?),
            (Float, 8) => Values::Real(read_as(file, |x: f64| x as f32)?),
            (Int, 2) => Values::Real(read_as(file, |x: i16| x.into())?),
            (Int, 4) => Values::Real(read_as(file, |x: i32| x as f32)?),
            (Int, 8) => Values::Real(read_as(file, |x: i64| x as f32)?),
            (Uint, 1) => Values::Real(read_as(file, |x: u8| x.into())?),
            (Uint, 2) => Values::Real(read_as(file, |x: u16| x.into())?),
            (Bool, 1) => Values::Real(read_as(file, |x: bool| x.into())?),
            (Complex, 8) => Values::Complex(read_as(file, |x: Complex32| x)?),
            (Complex, 16) => Values::Complex(read_as(file, |x: Complex64| {
                Complex32::new(x.re as f32, x.im as f32)
            })?),
            _ => bail!("its type is {kind}; save it as float32 or complex64"),
        };
        Ok(Self { shape, values })
    }

    pub fn real(&self) -> anyhow::Result<&[f32]> {
        match &self.values {
            Values::Real(values) => Ok(values),
            _ => bail!("this operation takes real numbers"),
        }
    }

    pub fn complex(&self) -> anyhow::Result<Vec<Complex32>> {
        match &self.values {
            Values::Complex(values) => Ok(values.clone()),
            _ => Ok(self.real()?.iter().map(Complex32::from).collect()),
        }
    }

    /// Splits the shape into its leading axes and its last `N`.
    pub fn axes<const N: usize>(&self) -> anyhow::Result<(&[usize], [usize; N])> {
        let short =
            || format!("its shape is {:?}, and this operation needs {N} axes or more", self.shape);
        let (batch, last) = self.shape.split_last_chunk().with_context(short)?;
        Ok((batch, *last))
    }

    pub fn write(&self, temporary: NamedTempFile, path: &Path) -> anyhow::Result<()> {
        match &self.values {
            Values::Real(values) => self.write_values(&temporary, values)?,
            Values::Complex(values) => self.write_values(&temporary, values)?,
            Values::Counts(values) => self.write_values(&temporary, values)?,
        }
        temporary.persist(path)?;
        Ok(())
    }

    fn write_values<T: AutoSerialize + Copy>(
        &self,
        file: &NamedTempFile,
        values: &[T],
    ) -> std::io::Result<()> {
        let shape: Vec<_> = self.shape.iter().map(|&side| side as u64).collect();
        let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
        let mut writer = options.writer(BufWriter::new(file)).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    }
}

/// A temporary file in the folder of `path`. The output is written there and then renamed, so that
/// it is never seen half-written.
pub fn temporary_beside(path: &Path) -> std::io::Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
}
