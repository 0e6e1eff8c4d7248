//! The backends, which hold a world and run the model's rules on it: one on the CPU, one on a GPU.

pub(crate) mod capacity;
pub(crate) mod cpu;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod ensemble;
pub(crate) mod gpu;
pub(crate) mod local;
#[cfg(test)]
pub(crate) mod oracle;
pub(crate) mod plan;
#[cfg(test)]
mod random_kernels;
pub(crate) mod schedule;
mod slots;
pub(crate) mod stepper;
pub(crate) mod strips;
pub(crate) mod table;
#[cfg(test)]
mod tests;

use std::fmt;

use gigaplate_runtime::Gpu;

use crate::backend::capacity::{Contents, Processor};
use crate::backend::gpu::ensemble::member::Member;
use crate::common::error::Result;
use crate::common::size::Size;

/// Where a world lives and runs. The choice changes its speed and nothing else.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Backend {
    /// In memory, on the threads of the current rayon pool.
    Cpu,
    /// On a device.
    Gpu(Gpu),
    /// Cut into strips of rows, over all of these. A world of only a few dozen rows takes fewer.
    Several(Vec<Self>),
    /// Cut into strips, over the devices of several processes.
    #[cfg(feature = "ranks")]
    #[doc(hidden)]
    Ranks(strips::ranks::Ranks),
    /// On a device, in a place of an ensemble.
    #[doc(hidden)]
    Member(Member),
}

impl Backend {
    /// `"gpu"` or `"cpu"`. With several devices, it is that of the first.
    pub fn kind(&self) -> &'static str {
        self.devices()[0].gpu().map_or("cpu", |_| "gpu")
    }

    /// Those of this process. There is at least one.
    pub(crate) fn devices(&self) -> Vec<&Self> {
        match self {
            Self::Several(all) if all.is_empty() => vec![&Self::Cpu],
            Self::Several(all) => all.iter().flat_map(Self::devices).collect(),
            #[cfg(feature = "ranks")]
            Self::Ranks(ranks) => ranks.own().devices(),
            _ => vec![self],
        }
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Gpu(gpu) => Some(gpu),
            Self::Member(member) => Some(member.gpu()),
            _ => None,
        }
    }

    /// Fails as [`Simulation::new`](crate::Simulation::new) would for a world that is known to be
    /// too large, without making one.
    pub fn check_room(&self, size: Size) -> Result<()> {
        capacity::fit(size, Contents::usual(), &self.processors()).map(drop)
    }

    /// The largest world of this shape within the known limits. A graphics card does not say how
    /// much memory it has, so there a smaller one may still run out.
    pub fn largest_world(&self, shape: Size) -> Option<Size> {
        capacity::largest(shape, Contents::usual(), &self.processors())
    }

    /// The devices of all processes.
    pub(crate) fn processors(&self) -> Vec<Processor> {
        #[cfg(feature = "ranks")]
        if let Self::Ranks(ranks) = self {
            return ranks.processors();
        }
        let devices = self.devices().into_iter().enumerate();
        devices.map(|(device, own)| Processor { device, ..Processor::of(own.gpu()) }).collect()
    }
}

#[cfg(test)]
impl Backend {
    pub(crate) fn both() -> [Self; 2] {
        let options = gigaplate_runtime::GpuOptions::default().allow_software(true);
        let gpu = pollster::block_on(Gpu::request(&options));
        [Self::Cpu, Self::Gpu(gpu.unwrap())]
    }
}

/// Each adapter's name, or the number of threads.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "ranks")]
        if let Self::Ranks(ranks) = self {
            return ranks.fmt(f);
        }
        let name = |device: &Self| match (device.gpu(), rayon::current_num_threads()) {
            (Some(gpu), _) => gpu.report().name.clone(),
            (None, 1) => "CPU, 1 thread".to_owned(),
            (None, threads) => format!("CPU, {threads} threads"),
        };
        f.write_str(&self.devices().into_iter().map(name).collect::<Vec<_>>().join(" and "))
    }
}
