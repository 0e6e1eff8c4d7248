//! Holding a frame back while a software adapter is still drawing the last.
//!
//! A browser lets several frames queue, and input then shows that much later. Hardware keeps up
//! with the screen, and is left alone, since some browsers are slow to say that work is done.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui_wgpu::RenderState;
use eframe::wgpu;

pub struct Backlog {
    device: wgpu::Device,
    queue: wgpu::Queue,
    is_drawing: Arc<AtomicBool>,
}

impl Backlog {
    pub fn of(state: &RenderState) -> Option<Self> {
        let (device, queue) = (state.device.clone(), state.queue.clone());
        let is_software = state.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        is_software.then(|| Self { device, queue, is_drawing: Arc::default() })
    }

    /// For a hidden window eframe draws nothing, and keeps the input for its next frame.
    pub fn hold_back(&self, ctx: &egui::Context, input: &mut egui::RawInput) {
        // WebGL says what it has finished only when asked. Its loss is told to the page.
        _ = self.device.poll(wgpu::PollType::Poll);
        if self.is_drawing.load(Ordering::Relaxed) {
            input.viewports.entry(input.viewport_id).or_default().occluded = Some(true);
            ctx.request_repaint();
        }
    }

    pub fn add_frame(&self) {
        let (queue, is_drawing) = (self.queue.clone(), Arc::clone(&self.is_drawing));
        // This starts once the frame has been submitted.
        wasm_bindgen_futures::spawn_local(async move {
            is_drawing.store(true, Ordering::Relaxed);
            queue.on_submitted_work_done(move || is_drawing.store(false, Ordering::Relaxed));
        });
    }
}
