//! `gigaplate bench --window`.

use std::io::Write;

use gigaplate_engine::{Backend, Simulation, Size};
use serde_json::json;

pub fn bench(
    world: Simulation,
    backend: &Backend,
    screen: Size,
    ticks: u64,
    json: bool,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let (name, size) = (world.scenario().name().to_owned(), world.scenario().size());
    let measured = gigaplate_viewer::measure(world, backend, screen, ticks)?;
    let milliseconds = |time: std::time::Duration| 1e3 * time.as_secs_f64();
    let (headless, watched) =
        (measured.headless_ticks_per_second, measured.watched_ticks_per_second);
    if json {
        let frames = measured.frames.iter().map(|frame| {
            json!({
                "zoom": frame.zoom,
                "map_milliseconds": milliseconds(frame.map),
                "window_milliseconds": milliseconds(frame.window),
                "lone_milliseconds": milliseconds(frame.lone),
                "bytes_read_back": frame.read_back,
            })
        });
        let report = json!({
            "scenario": name,
            "size": size.to_string(),
            "window": screen.to_string(),
            "adapter": backend.to_string(),
            "frames": frames.collect::<Vec<_>>(),
            "headless_ticks_per_second": headless,
            "ticks_per_second": watched,
            "frames_per_second": measured.frames_per_second,
            "pictures_per_second": measured.pictures_per_second,
            "input_milliseconds": milliseconds(measured.input_delay),
        });
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(out, "{name} at {size} on {backend}, in a window of {screen}")?;
    writeln!(out, "  zoom   map alone   with panels   one by itself   read back")?;
    for frame in &measured.frames {
        let [map, window, lone] = [frame.map, frame.window, frame.lone].map(milliseconds);
        writeln!(
            out,
            "  {:<5} {map:7.3} ms {window:10.3} ms {lone:12.3} ms {:9} B",
            frame.zoom, frame.read_back
        )?;
    }
    writeln!(
        out,
        "  speed     {watched:.1} ticks/s, which is {:.1}% of {headless:.1} with no window",
        100.0 * watched / headless
    )?;
    writeln!(
        out,
        "  frames    {:.1} a second, {:.1} with a new picture",
        measured.frames_per_second, measured.pictures_per_second
    )?;
    Ok(writeln!(
        out,
        "  input     shows within {:.1} ms, 95 times in 100",
        milliseconds(measured.input_delay)
    )?)
}
