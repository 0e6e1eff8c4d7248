//! Skips frames while a software adapter is still drawing the last one.
//!
//! A browser lets several frames queue, which delays the response to input. Hardware keeps up with
//! the screen, and is not limited, since some browsers are slow to report that work is done.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui_wgpu::RenderState;
use eframe::wgpu;

pub struct FrameLimiter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    is_drawing: Arc<AtomicBool>,
}

impl FrameLimiter {
    pub fn of(render_state: &RenderState) -> Option<Self> {
        let (device, queue) = (render_state.device.clone(), render_state.queue.clone());
        let is_software = render_state.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        is_software.then(|| Self { device, queue, is_drawing: Arc::default() })
    }

    /// Skips a frame by marking the window as hidden. eframe then keeps the input for its next
    /// frame.
    pub fn hold_back(&self, ctx: &egui::Context, input: &mut egui::RawInput) {
        // WebGL reports finished work only when polled. The page handles a lost context.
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
