//! Choosing a backend by name. A GPU is opened once, and its worlds share it.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Mutex, OnceLock, PoisonError};

use gigaplate_engine::Backend;
use gigaplate_engine::runtime::{Gpu, GpuOptions};
use pyo3::exceptions::{PyRuntimeError, PyRuntimeWarning};
use pyo3::prelude::*;

use crate::error::Result;
use crate::threads;

static OPENED: Mutex<BTreeMap<String, Backend>> = Mutex::new(BTreeMap::new());
/// The process that loaded the drivers. They do not work in its forked children.
static LOADED_BY: OnceLock<u32> = OnceLock::new();

/// Takes `auto`, `cpu`, `gpu`, or a part of an adapter's name or PCI address.
pub fn open(py: Python<'_>, name: &str, cpu_is_faster: bool) -> Result<Backend> {
    let name = name.trim().to_lowercase();
    if name == "cpu" || (name == "auto" && cpu_is_faster) {
        return Ok(Backend::Cpu);
    }
    match threads::run(py, async || Ok(find_or_open(&name).await))? {
        Err(cause) if name == "auto" => {
            let message = CString::new(format!("this runs on the CPU, since {cause}"));
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &message.unwrap_or_default(), 2)?;
            Ok(Backend::Cpu)
        }
        outcome => Ok(outcome.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?),
    }
}

async fn find_or_open(name: &str) -> anyhow::Result<Backend> {
    let opened = || OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_forked = *LOADED_BY.get_or_init(std::process::id) != std::process::id();
    let known = opened().get(name).cloned();
    match known {
        Some(Backend::Cpu) => return Ok(Backend::Cpu),
        _ if is_forked => anyhow::bail!(
            "a GPU does not work in a forked process; use multiprocessing's start method \"spawn\""
        ),
        Some(Backend::Gpu(gpu)) if gpu.finished().await.is_ok() => return Ok(Backend::Gpu(gpu)),
        _ => {}
    }
    let any = GpuOptions::default().allow_software(true);
    let backend = match name {
        "auto" => Backend::try_auto().await?,
        "gpu" => Backend::Gpu(Gpu::request(&any).await?),
        _ => Backend::Gpu(Gpu::request(&any.named(name)).await?),
    };
    opened().insert(name.to_owned(), backend.clone());
    Ok(backend)
}
