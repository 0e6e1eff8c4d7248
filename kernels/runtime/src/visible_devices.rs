//! The GPUs that a job scheduler has given this process. Vulkan ignores the scheduler's environment
//! variables and lists every card, so the filtering is done here.

use wgpu::AdapterInfo;

/// For each PCI vendor, the environment variable in which schedulers list a job's cards.
const VARIABLES: [(u32, &str); 3] = [
    (0x10de, "CUDA_VISIBLE_DEVICES"),
    (0x1002, "ROCR_VISIBLE_DEVICES"),
    (0x8086, "ZE_AFFINITY_MASK"),
];

/// For each of `adapters`, its position in the job's list of cards, or why it may not be used.
pub(crate) fn ranks(adapters: &[AdapterInfo]) -> Vec<Result<usize, String>> {
    let variable = |name: &str| std::env::var(name).ok();
    adapters.iter().map(|adapter| rank(adapter, adapters, variable, uuid_of)).collect()
}

fn uuid_of(adapter: &AdapterInfo) -> Option<String> {
    let path = format!("/proc/driver/nvidia/gpus/{}/information", adapter.device_pci_bus_id);
    let text = std::fs::read_to_string(path).ok()?;
    Some(text.lines().find_map(|line| line.strip_prefix("GPU UUID:"))?.trim().to_owned())
}

fn rank(
    adapter: &AdapterInfo,
    all: &[AdapterInfo],
    variable: impl Fn(&str) -> Option<String>,
    uuid_of: impl Fn(&AdapterInfo) -> Option<String>,
) -> Result<usize, String> {
    if adapter.device_type == wgpu::DeviceType::Cpu {
        return Ok(0);
    }
    let name = VARIABLES.iter().find(|(vendor, _)| *vendor == adapter.vendor).map(|(_, name)| name);
    let Some((name, list)) = name.and_then(|name| Some((name, variable(name)?))) else {
        return variable("SLURM_JOB_ID").map_or(Ok(0), |_| Err("not given to this job".into()));
    };
    // Slurm numbers a vendor's cards by PCI address. In a control group it counts only those that
    // the job can open, which are also all that the driver offers.
    let is_peer =
        |other: &&AdapterInfo| (other.vendor, other.backend) == (adapter.vendor, adapter.backend);
    let mut peers: Vec<_> = all.iter().filter(is_peer).collect();
    peers.sort_by_key(|peer| &peer.device_pci_bus_id);
    let number = peers.iter().position(|peer| std::ptr::eq(*peer, adapter));
    let entries: Vec<_> = list.split(',').map(str::trim).collect();
    let matches_adapter = |entry: &&str| match entry.starts_with("GPU-") {
        // A container may hide the UUIDs, and then holds just the cards that it lists.
        true => uuid_of(adapter).map_or(peers.len() == entries.len(), |id| id.starts_with(entry)),
        false => entry.parse().ok() == number,
    };
    entries.iter().position(matches_adapter).ok_or(format!("not in {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranks of three NVIDIA cards that are not in PCI order, an AMD card and a software
    /// adapter.
    fn ranks_with(variables: &[(&str, &str)], has_uuids: bool) -> [Option<usize>; 5] {
        use wgpu::DeviceType::{Cpu, DiscreteGpu as Card};
        let adapter = |(vendor, bus, kind)| AdapterInfo {
            vendor,
            device_pci_bus_id: format!("0000:{bus}:00.0"),
            ..AdapterInfo::new(kind, wgpu::Backend::Vulkan)
        };
        let all = [
            (0x10de, "c1", Card),
            (0x10de, "0a", Card),
            (0x10de, "3b", Card),
            (0x1002, "01", Card),
            (0x10005, "00", Cpu),
        ]
        .map(adapter);
        let variable =
            |name: &str| variables.iter().find(|set| set.0 == name).map(|set| set.1.to_owned());
        let uuid = |card: &AdapterInfo| {
            has_uuids.then(|| format!("GPU-{}ff-77", &card.device_pci_bus_id[5..7]))
        };
        all.each_ref().map(|adapter| rank(adapter, &all, variable, uuid).ok())
    }

    #[test]
    fn a_job_gets_the_cards_on_its_list_in_that_order_and_no_others() {
        let (cuda, job) = ("CUDA_VISIBLE_DEVICES", ("SLURM_JOB_ID", "7"));
        let (first, second) = (Some(0), Some(1));
        for (variables, expected) in [
            (&[][..], [first; 5]),
            (&[job], [None, None, None, None, first]),
            (&[job, (cuda, "1")], [None, None, first, None, first]),
            (&[job, ("ROCR_VISIBLE_DEVICES", "0")], [None, None, None, first, first]),
            (&[(cuda, "2, 0")], [first, second, None, first, first]),
            (&[(cuda, "GPU-3bff")], [None, None, first, first, first]),
            (&[(cuda, "")], [None, None, None, first, first]),
            (&[job, (cuda, "NoDevFiles")], [None, None, None, None, first]),
        ] {
            assert_eq!(ranks_with(variables, true), expected, "{variables:?}");
        }
        assert_eq!(ranks_with(&[(cuda, "GPU-3bff")], false)[..3], [None; 3]);
        assert_eq!(ranks_with(&[(cuda, "GPU-1,GPU-2,GPU-3")], false)[..3], [first; 3]);
    }
}
