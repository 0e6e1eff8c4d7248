//! Layers, keyframes and the shader, without the panels.

use std::sync::Arc;
use std::thread::JoinHandle;

use egui::{Pos2, Rect, vec2};
use gigaplate_engine::experiment::{Image, PictureOptions};
use gigaplate_engine::runtime::{Gpu, GpuOptions};
use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{Backend, Scenario, ScenarioBuilder, Size};
use pollster::FutureExt as _;

use super::simulation;
use crate::native::driver_thread::start_driver;
use crate::native::offscreen::Offscreen;
use crate::render::camera::Camera;
use crate::render::layers;
use crate::storage::autosaves::AutosaveId;
use crate::world::messages::Request;
use crate::world::opening::Start;
use crate::world::timeline::Timeline;

#[test]
fn layers_cover_the_view_at_any_zoom_and_their_cost_follows_the_pixels() {
    for (size, screen) in
        [(Size::FULL, vec2(1920.0, 1080.0)), ("65536x1031".parse().unwrap(), vec2(3840.0, 2160.0))]
    {
        let mut camera = Camera::new(size);
        camera.advance(Rect::from_min_size(Pos2::ZERO, screen), 0.0);
        for _ in 0..160 {
            camera.zoom_at(Pos2::new(700.0, screen.y / 2.0), 1.05);
            let layers = layers::needed(&camera, 1.0, 8192);
            let (seen, fine) = (camera.in_view(), &layers[1]);
            assert!(
                fine.columns.start as f32 <= seen.min.x && seen.max.x <= fine.columns.end as f32
            );
            assert!(fine.rows.start as f32 <= seen.min.y && seen.max.y <= fine.rows.end as f32);
            let texels = (fine.columns.len() * fine.rows.len()) as f32 / fine.block().pow(2) as f32;
            assert!(texels < 1.9 * screen.x * screen.y, "{texels} at {}", camera.zoom);
        }
    }
}

#[test]
fn keyframes_keep_within_their_budget_and_spread_over_the_run() {
    let scenario = Scenario::built_in("crowded").unwrap().size("8x8".parse().unwrap());
    let mut world = simulation(&scenario);
    let mut step = |_| world.step(1).block_on().and(world.recording().block_on()).unwrap();
    let mut moments: Vec<_> = (1..=201).map(&mut step).collect();
    let last = moments.pop().unwrap();
    let mut timeline = Timeline::new(AutosaveId::new(), last.clone(), 0);
    moments.into_iter().for_each(|moment| timeline.insert(moment, Arc::new(vec![0; 10]), 100));
    let ticks: Vec<_> = [0].into_iter().chain(timeline.keyframe_ticks()).collect();
    assert_eq!((ticks.len(), ticks[10]), (11, 200));
    assert!(ticks.windows(2).all(|pair| pair[1] - pair[0] <= 40), "{ticks:?}");
    timeline.insert(last, Arc::new(vec![0; 500]), 100);
    assert_eq!(timeline.keyframe_ticks().collect::<Vec<_>>(), [201]);
}

/// A paused world with no panels, through the real shader.
fn screen(
    backend: &Backend,
    gpu: &Gpu,
    scenario: ScenarioBuilder,
    drivers: &mut Vec<JoinHandle<Option<Timeline>>>,
) -> Offscreen {
    let ctx = egui::Context::default();
    let (connection, driver) = start_driver(backend.clone(), &ctx, Default::default());
    drivers.push(driver);
    let mut screen = Offscreen::new(gpu, ctx, connection, Size::new(128, 96).unwrap());
    let state = &mut screen.app.state;
    (state.running, state.panels_hidden) = (false, true);
    state.requests.extend([Request::Open(Start::scenario(scenario)), Request::Step]);
    screen
}

fn frame(screen: &mut Offscreen, zoom: f32) -> Vec<u8> {
    let start = std::time::Instant::now();
    loop {
        assert!(start.elapsed().as_secs() < 60, "no picture came");
        let camera = &mut screen.app.state.camera;
        camera.look_at(Pos2::new(350.0, 200.0));
        camera.zoom = zoom;
        screen.lay_out(Vec::new());
        let layers = layers::needed(&screen.app.state.camera, 1.0, 8192);
        let wanted = (screen.app.state.view, &Highlight::Everything, &layers);
        let shown =
            screen.app.world.picture_spec.as_ref().map(|s| (s.view, &s.highlight, &s.layers));
        if screen.app.world.status.tick == 1 && shown == Some(wanted) {
            screen.render();
            return screen.pixels().block_on().unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

fn difference(a: &[u8], b: &[u8]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn levels_of_detail_fade_smoothly_and_both_backends_show_the_same() {
    let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).block_on().unwrap();
    let mut drivers = Vec::new();
    let crowded = Scenario::built_in("crowded").unwrap().size("701x403".parse().unwrap());
    let mut screens = [Backend::Gpu(gpu.clone()), Backend::Cpu]
        .map(|backend| screen(&backend, &gpu, crowded.clone(), &mut drivers));
    // Each zoom at which the layers change.
    for zoom in [0.25, 0.39, 0.5, 0.78, 1.0, 5.0, 10.0] {
        let [before, after] = [0.9999, 1.0001].map(|side| frame(&mut screens[0], zoom * side));
        let further = frame(&mut screens[0], zoom * 1.2);
        assert!(
            difference(&before, &after) < 0.3 && difference(&after, &further) > 3.0,
            "at {zoom}"
        );
        assert!(frame(&mut screens[1], zoom * 1.2) == further, "at {zoom}");
    }
    // A graphics driver may not be in use, or be torn down, while the process exits.
    drop(screens);
    assert!(drivers.into_iter().all(|driver| driver.join().unwrap().is_some()));
}

#[test]
fn the_shader_draws_bodies_as_figures_do() {
    let text = r#"
        world = { biology = "blank", size = "360x210" }
        variables.kind = { max = 7, start = "random(0, 7)" }
        variables.link = { max = 8, start = "random(0, 8)" }
        founders = [{ share = 0.5 }]
        views.all = { cells = "rainbow(link / 9)", ground = "rgb(0, 0, 8 * (x mod 8))" }
        body.parent = "link"
        [body.shapes]
        twig = "kind == 1"
        bough = "kind == 2"
        leaf = "kind == 3"
        flower = "kind == 4"
        thorn = "kind == 5"
        disc = "kind == 6"
        dot = "kind == 7"
    "#;
    let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).block_on().unwrap();
    let (scenario, mut drivers) = (Scenario::from_toml("shapes", text), Vec::new());
    let mut screen = screen(&Backend::Cpu, &gpu, scenario.clone(), &mut drivers);
    let shown = frame(&mut screen, 16.0);
    let shown: Vec<_> = shown.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut options = PictureOptions::default();
    (options.zoom, options.region) = (Some(16.0), Some(([346, 197], Size::new(8, 6).unwrap())));
    let figure = Image::draw(&mut simulation(&scenario), &options).block_on().unwrap().rgb;
    let errors = [difference(&shown, &figure), difference(&shown, &figure[6..])];
    assert!(errors[0] < 1.5 && errors[1] > 10.0, "{errors:?}");
    drop(screen);
    assert!(drivers.into_iter().all(|driver| driver.join().unwrap().is_some()));
}
