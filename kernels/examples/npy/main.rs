//! Runs a kernel on NumPy files, for checks against other libraries.
//!
//! `cargo run --release -p gigaplate-kernels --example npy -- rfft in.npy out.npy --backend gpu`

mod array;
mod operations;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::{Parser, ValueEnum};
use gigaplate_kernels::{Backend, Error, Gpu, GpuOptions, Kernels};

use self::array::Array;
use self::operations::{Operation, Settings};

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// By the device and the size
    Auto,
    /// A GPU, even a software one
    Gpu,
    /// All cores
    Cpu,
}

/// Runs a kernel on .npy files, in single precision
#[derive(Parser)]
#[command(name = "npy", allow_negative_numbers = true)]
struct Arguments {
    #[arg(ignore_case = true)]
    operation: Operation,
    /// One input, or two for matmul and convolve, and then the output
    #[arg(required = true, num_args = 2..=3)]
    files: Vec<PathBuf>,
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    settings: Settings,
}

async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { operation, files, backend, overwrite, settings } = arguments;
    let Some((output, inputs)) = files.split_last() else { bail!("no files are given") };
    let wanted = operation.inputs();
    ensure!(inputs.len() == wanted, "this operation takes {wanted} input files and one output");
    ensure!(
        overwrite || !output.exists(),
        "{}: it exists; --overwrite replaces it",
        output.display()
    );
    let name_of = |path: &PathBuf| path.display().to_string();
    let temporary = array::temporary_beside(output).with_context(|| name_of(output))?;
    let arrays = inputs.iter().map(|path| Array::read(path).with_context(|| name_of(path)));
    let arrays = arrays.collect::<Result<Vec<_>, _>>()?;

    let kernels = match backend {
        BackendName::Auto => Kernels::auto().await?,
        BackendName::Cpu => Kernels::cpu(),
        BackendName::Gpu => {
            let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).await;
            Kernels::on(gpu.map_err(Error::Gpu)?).only(Backend::Gpu)
        }
    };
    let names = || inputs.iter().map(name_of).collect::<Vec<_>>().join(" and ");
    let (result, report) = operation.run(&kernels, &arrays, &settings).await.with_context(names)?;
    result.write(temporary, output).with_context(|| name_of(output))?;
    eprintln!("{:?} in {report}", result.shape);
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = pollster::block_on(run(Arguments::parse())) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if matches!(error.downcast_ref(), Some(Error::Gpu(_))) { 1 } else { 2 })
}
