//! `gigaplate doctor`.

use std::io::Write;

use anyhow::{bail, ensure};
use gigaplate_engine::parity::{self, Verdict};
use gigaplate_engine::{Backend, Scenario, Size, StateHash, Statistics};
use gigaplate_runtime::{Gpu, GpuOptions};

/// Show the adapters, their limits and the largest world that fits, and test each against the CPU
#[derive(clap::Args)]
pub struct Arguments {
    /// The size of the self-test's world
    #[arg(long, value_name = "WxH", default_value = SELF_TEST_SIZE)]
    size: Size,
    /// The length of the self-test
    #[arg(long, value_name = "N", default_value_t = SELF_TEST_TICKS, value_parser = crate::options::whole)]
    ticks: u64,
    /// The self-test's scenario: a built-in one, or a .toml file
    #[arg(long, value_name = "NAME", default_value = SELF_TEST_SCENARIO)]
    scenario: String,
}

pub const SELF_TEST_SCENARIO: &str = "crowded";
pub const SELF_TEST_SIZE: &str = "257x129";
pub const SELF_TEST_TICKS: u64 = 120;

pub fn check_energy_balance(row: &Statistics) -> anyhow::Result<()> {
    ensure!(
        row.totals.net_energy() == row.stored_energy().into(),
        "the energy ledger does not balance"
    );
    Ok(())
}

/// Runs a scenario on `backend` and on the CPU, and gives the hash that they share.
pub async fn self_test(
    scenario: &Scenario,
    backend: &Backend,
    ticks: u64,
) -> anyhow::Result<StateHash> {
    match parity::compare(scenario, [backend, &Backend::Cpu], ticks, (ticks / 20).max(20)).await? {
        Verdict::Differ(mismatch) => bail!("{backend} and the CPU differ at {mismatch}"),
        Verdict::Agree(hash, end) => check_energy_balance(&end).map(|()| hash),
    }
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let scenario = Scenario::open(&arguments.scenario)?.size(arguments.size).build()?;
    let largest = |backend: &Backend| {
        backend.largest_world(Size::FULL).map_or("none".into(), |size| size.to_string())
    };
    writeln!(out, "gigaplate {}\n", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "{}\n  largest world  {}\n", Backend::Cpu, largest(&Backend::Cpu))?;

    let reports = crate::backend::distinct_adapters().await;
    if reports.is_empty() {
        writeln!(
            out,
            "No GPU adapter was found. A Vulkan, Metal or DirectX 12 driver provides one.\n"
        )?;
    }
    let mut failures = 0;
    for report in reports {
        let kind = format!("{:?}", report.kind).to_lowercase();
        writeln!(out, "{} ({kind}, {}, {})", report.label(), report.api, report.driver)?;
        writeln!(out, "  largest buffer {} MiB", report.limits.buffer_bytes >> 20)?;
        writeln!(out, "  timestamps     {}", if report.timestamps { "yes" } else { "no" })?;
        for (label, browser_conditions) in [("self-test", false), ("as a browser", true)] {
            let options = GpuOptions::default().allow_software(true).named(&report.label());
            let outcome = async {
                let backend = Backend::Gpu(
                    Gpu::request(&options.browser_conditions(browser_conditions)).await?,
                );
                if !browser_conditions {
                    writeln!(out, "  largest world  {}, if its memory allows", largest(&backend))?;
                }
                self_test(&scenario, &backend, arguments.ticks).await
            };
            let verdict = match outcome.await {
                Ok(hash) => format!(
                    "same as the CPU after {} ticks at {}: {hash}",
                    arguments.ticks, arguments.size
                ),
                Err(error) => {
                    failures += 1;
                    format!("FAILED: {error:#}")
                }
            };
            writeln!(out, "  {label:<14} {verdict}")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "--backend auto takes: {}", crate::backend::auto_backend().await)?;
    ensure!(failures == 0, "{failures} of the self-tests failed");
    Ok(())
}
