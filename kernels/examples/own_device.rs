//! Plans inside a wgpu program that has its own device, buffer and encoder.
//!
//! It blurs a checkerboard, squares the result as a matrix, and colours that on two scales.
//!
//! `cargo run --release -p gigaplate-kernels --example own_device`

use gigaplate_kernels::Planner;
use gigaplate_kernels::heatmap::{ColourMap, Pixel, Span};
use gigaplate_kernels::interop::{self, wgpu};
use gigaplate_kernels::matmul::{Matmul, Weights};
use gigaplate_kernels::signal::ImageFilter;
use wgpu::BufferUsages as Usages;

const SIDE: usize = 64;
const CELLS: usize = SIDE * SIDE;
const GRID_BYTES: u64 = 4 * CELLS as u64;

async fn run() -> anyhow::Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let buffer = |size, usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let storage = buffer(4 * GRID_BYTES, Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST);
    let results = buffer(2 * GRID_BYTES, Usages::MAP_READ | Usages::COPY_DST);
    let board: Vec<_> = (0..CELLS).map(|cell| ((cell + cell / SIDE) % 2) as f32).collect();
    queue.write_buffer(&storage, 0, bytemuck::cast_slice(&board));

    let gpu = interop::adopt(device.clone(), queue.clone());
    let grid = |nth| interop::wrap::<f32>(&gpu, &storage, nth * GRID_BYTES, CELLS);
    let (board, blurred, squared, pixels) =
        (grid(0)?, grid(1)?, grid(2)?, grid(3)?.cast::<Pixel>());

    let planner = Planner::new(gpu.clone());
    let blur = planner.filter(&ImageFilter::low_pass([SIDE; 2], 0.1), &board, &blurred).await?;
    let shape = Matmul::new(SIDE, SIDE, SIDE);
    let square = planner.matmul(&shape, Weights::PLAIN, &blurred, &blurred, &squared).await?;
    let colour = planner.heatmap(ColourMap::Grey, Span::new(0.0, 20.0), &squared, &pixels).await?;
    let dimmer = colour.with(&Span::new(0.0, 40.0)).await?;

    let mut encoder = device.create_command_encoder(&Default::default());
    interop::record(&blur, &mut encoder);
    interop::record(&square, &mut encoder);
    interop::record(&colour, &mut encoder);
    encoder.copy_buffer_to_buffer(&storage, 3 * GRID_BYTES, &results, 0, GRID_BYTES);
    interop::record(&dimmer, &mut encoder);
    encoder.copy_buffer_to_buffer(&storage, 3 * GRID_BYTES, &results, GRID_BYTES, GRID_BYTES);
    encoder.map_buffer_on_submit(&results, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    // The blur is ½ everywhere and its square 16, which is 80% of one scale and 40% of the other.
    let bytes = results.get_mapped_range(..)?;
    println!("grey levels {} and {}", bytes[0], bytes[GRID_BYTES as usize]);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    pollster::block_on(run())
}
