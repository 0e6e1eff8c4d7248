//! A picture from each of the kernels that have something to show.
//!
//! `cargo run --release -p gigaplate-kernels --example pictures -- out/kernels [NAME...]`

mod scenes;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Parser, ValueEnum};
use gigaplate_kernels::Kernels;

use self::scenes::{SIZE, Scene};

/// Writes a PNG of each scene
#[derive(Parser)]
#[command(name = "pictures")]
struct Arguments {
    folder: PathBuf,
    /// [default: all]
    #[arg(ignore_case = true)]
    scenes: Vec<Scene>,
    /// Replace pictures that exist
    #[arg(long)]
    overwrite: bool,
}

async fn run(Arguments { folder, scenes, overwrite }: Arguments) -> anyhow::Result<()> {
    let scenes = if scenes.is_empty() { Scene::value_variants() } else { &scenes };
    let path = |scene: &Scene| folder.join(format!("{scene:?}.png").to_lowercase());
    for path in scenes.iter().map(path) {
        ensure!(
            overwrite || !path.exists(),
            "{}: it exists; --overwrite replaces it",
            path.display()
        );
    }
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let kernels = Kernels::auto().await?;
    for scene in scenes {
        let (pixels, path) = (scene.draw(&kernels).await?, path(scene));
        let [width, height] = SIZE.map(|side| side as u32);
        image::save_buffer(&path, pixels.as_flattened(), width, height, image::ColorType::Rgba8)
            .with_context(|| path.display().to_string())?;
        println!("{}", path.display());
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    pollster::block_on(run(Arguments::parse()))
}
