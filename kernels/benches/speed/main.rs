//! Our half of `python3 -m benches.kernels`, which makes the data, times the peers and compares.
//!
//! Each line of standard input asks for one kernel on arrays in files. Its result goes to a file,
//! and its times to standard output.

mod requests;
mod timing;

use anyhow::Result;
use gigaplate_kernels::{Backend, Gpu, GpuOptions, Kernels};
use serde_json::json;

use self::requests::{Request, Target};

async fn serve() -> Result<()> {
    let open = async |as_browser| {
        let options = GpuOptions::default().browser_conditions(as_browser);
        anyhow::Ok(Kernels::on(Gpu::request(&options).await?).only(Backend::Gpu))
    };
    let (native, browser, cpu) = (open(false).await?, open(true).await?, Kernels::cpu());
    let report = native.planner().expect("it has a device").gpu().report();
    let threads = rayon::current_num_threads();
    println!("{}", json!({ "adapter": report.name, "driver": report.driver, "threads": threads }));

    for line in std::io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let kernels = match request.on {
            Target::Gpu => &native,
            Target::Browser => &browser,
            Target::Cpu => &cpu,
        };
        println!("{}", serde_json::to_string(&request.run(kernels).await?)?);
    }
    Ok(())
}

fn main() -> Result<()> {
    pollster::block_on(serve())
}
