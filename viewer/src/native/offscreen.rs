//! The app with a texture for its window, for measurements.

use eframe::egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use eframe::wgpu;
use gigaplate_engine::Size;
use gigaplate_engine::runtime::{Gpu, Result, interop};

use crate::app::App;
use crate::render::map::{MapRenderer, texture_descriptor};
use crate::storage::requests::{FileRequest, FileResponse, Storage};
use crate::ui::theme;
use crate::world::messages::Connection;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Storage that is empty, and ignores every request.
struct NoStorage;

impl Storage for NoStorage {
    fn request(&mut self, _: FileRequest) {}

    fn poll_response(&mut self) -> Option<FileResponse> {
        None
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<String> {
        Vec::new()
    }

    fn library(&self) -> Result<(String, String), String> {
        Ok(Default::default())
    }

    fn save_library(&self, _: &str) -> Result<(), String> {
        Ok(())
    }
}

pub struct Offscreen {
    pub app: App,
    ctx: egui::Context,
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::Texture,
    shapes: Vec<egui::ClippedPrimitive>,
    opened: std::time::Instant,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, ctx: egui::Context, connection: Connection, size: Size) -> Self {
        let (device, queue) = (interop::device(gpu), interop::queue(gpu));
        let mut app = App::new(
            &ctx,
            connection,
            Box::new(NoStorage),
            Some(MapRenderer::new(device, queue, FORMAT)),
        );
        app.state.show_hint = false;
        let target = device.create_texture(&wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            ..texture_descriptor("the screen", [size.width(), size.height(), 1], 1)
        });
        let renderer = Renderer::new(
            device,
            FORMAT,
            RendererOptions { dithering: false, ..Default::default() },
        );
        Self {
            app,
            ctx,
            gpu: gpu.clone(),
            renderer,
            target,
            shapes: Vec::new(),
            opened: std::time::Instant::now(),
        }
    }

    fn size(&self) -> [u32; 2] {
        [self.target.width(), self.target.height()]
    }

    /// The CPU's part of a frame.
    pub fn lay_out(&mut self, events: Vec<egui::Event>) {
        let screen =
            egui::Rect::from_min_size(egui::Pos2::ZERO, self.size().map(|side| side as f32).into());
        let time = Some(self.opened.elapsed().as_secs_f64());
        let input =
            egui::RawInput { screen_rect: Some(screen), time, events, ..Default::default() };
        self.app.poll();
        let mut output = self.ctx.run_ui(input, |ui| self.app.show(ui));
        let (device, queue) = (interop::device(&self.gpu), interop::queue(&self.gpu));
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        self.shapes = self.ctx.tessellate(output.shapes, 1.0);
    }

    /// Draws what was last laid out.
    pub fn render(&mut self) -> wgpu::SubmissionIndex {
        let (device, queue) = (interop::device(&self.gpu), interop::queue(&self.gpu));
        let screen = ScreenDescriptor { size_in_pixels: self.size(), pixels_per_point: 1.0 };
        let mut encoder = device.create_command_encoder(&Default::default());
        let prepared =
            self.renderer.update_buffers(device, queue, &mut encoder, &self.shapes, &screen);
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        };
        let pass = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        self.renderer.render(
            &mut encoder.begin_render_pass(&pass).forget_lifetime(),
            &self.shapes,
            &screen,
        );
        queue.submit(prepared.into_iter().chain([encoder.finish()]))
    }

    /// The last frame, as RGBA. Each row is padded to a multiple of 64 pixels.
    pub async fn pixels(&self) -> Result<Vec<u8>> {
        let (width, height) = (self.target.width().next_multiple_of(64), self.target.height());
        let pixels = self.gpu.buffer::<u32>("a frame", (width * height) as usize).await?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let into = wgpu::TexelCopyBufferInfo { buffer: interop::buffer(&pixels).0, layout };
        let mut encoder = interop::device(&self.gpu).create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(self.target.as_image_copy(), into, self.target.size());
        interop::queue(&self.gpu).submit([encoder.finish()]);
        Ok(bytemuck::cast_slice(&self.gpu.read(&pixels).await?).to_vec())
    }
}
