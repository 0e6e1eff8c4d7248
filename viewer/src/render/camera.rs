//! Which part of the world is on the screen.

use egui::{Pos2, Rect, Vec2, vec2};
use gigaplate_engine::Size;

/// In points per position.
const MAX_ZOOM: f32 = 96.0;
const MIN_ZOOM: f32 = 1.0 / 256.0;
/// The rate at which a flight closes in on its target, per second.
const EASING: f32 = 9.0;

/// What cells look like close in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellStyle {
    Squares,
    /// Each shows a standard action and energy.
    Sprites,
    /// Each has a shape, and is linked to its parent.
    Bodies,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// The position in the middle of the canvas.
    centre: Pos2,
    /// In points per position.
    pub zoom: f32,
    pub canvas: Rect,
    pub cell_style: CellStyle,
    world_size: Vec2,
    /// While it is set, the whole world stays in view as the canvas changes.
    fitted: bool,
    /// The centre and zoom that it is flying to.
    target: Option<(Pos2, f32)>,
}

impl Camera {
    pub fn new(world_size: Size) -> Self {
        let extent = vec2(world_size.width() as f32, world_size.height() as f32);
        let (centre, canvas) = ((extent / 2.0).to_pos2(), Rect::from_min_size(Pos2::ZERO, extent));
        Self {
            centre,
            zoom: 1.0,
            canvas,
            cell_style: CellStyle::Sprites,
            world_size: extent,
            fitted: true,
            target: None,
        }
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.world_size)
    }

    fn fitting_zoom(&self) -> f32 {
        (self.canvas.size().max(Vec2::splat(1.0)) / self.world_size).min_elem().min(MAX_ZOOM)
    }

    /// Moves on by one frame, on this canvas. Returns whether the camera is still moving.
    pub fn advance(&mut self, canvas: Rect, seconds: f32) -> bool {
        self.canvas = canvas;
        let fitted_pose = (self.bounds().center(), self.fitting_zoom());
        let Some(target) = self.target else {
            if self.fitted {
                (self.centre, self.zoom) = fitted_pose;
            }
            return false;
        };
        let (centre, zoom) = if self.fitted { fitted_pose } else { target };
        let progress = 1.0 - (-EASING * seconds).exp();
        let next = self.zoom * (zoom / self.zoom).powf(progress);
        // When zooming in, the target moves in a straight line on the screen, so it stays in view.
        self.centre =
            centre + (self.centre - centre) * (1.0 - progress) * (self.zoom / next).min(1.0);
        self.zoom = next;
        if (self.zoom / zoom - 1.0).abs() < 0.005 && self.centre.distance(centre) * zoom < 0.5 {
            (self.centre, self.zoom, self.target) = (centre, zoom, None);
        }
        true
    }

    pub fn fit(&mut self) {
        (self.fitted, self.target) = (true, Some((self.centre, self.zoom)));
    }

    pub fn fly_to(&mut self, centre: Pos2, zoom: f32) {
        (self.fitted, self.target) = (false, Some((centre, zoom.min(MAX_ZOOM))));
    }

    /// The centre and the zoom, or None if the camera is fitted to the whole world.
    pub fn pose(&self) -> Option<[f32; 3]> {
        (!self.fitted).then_some([self.centre.x, self.centre.y, self.zoom])
    }

    pub fn fly_to_pose(&mut self, [x, y, zoom]: [f32; 3]) {
        self.fly_to(self.bounds().clamp(Pos2::new(x, y)), zoom.max(MIN_ZOOM));
    }

    pub fn look_at(&mut self, centre: Pos2) {
        (self.centre, self.fitted, self.target) = (self.bounds().clamp(centre), false, None);
    }

    /// `by` is in points.
    pub fn drag(&mut self, by: Vec2) {
        self.look_at(self.centre - by / self.zoom);
    }

    /// What is under `pointer` stays there.
    pub fn zoom_at(&mut self, pointer: Pos2, factor: f32) {
        let anchor = self.to_world(pointer);
        self.zoom = (self.zoom * factor).clamp(self.fitting_zoom() / 2.0, MAX_ZOOM);
        self.look_at(anchor - (pointer - self.canvas.center()) / self.zoom);
    }

    pub fn to_world(self, point: Pos2) -> Pos2 {
        self.centre + (point - self.canvas.center()) / self.zoom
    }

    pub fn to_screen(self, place: Pos2) -> Pos2 {
        self.canvas.center() + (place - self.centre) * self.zoom
    }

    /// The position under a point, if that is over the world.
    pub fn position_at(&self, point: Pos2) -> Option<[u32; 2]> {
        let Pos2 { x, y } = self.to_world(point);
        ((0.0..self.world_size.x).contains(&x) && (0.0..self.world_size.y).contains(&y))
            .then_some([x as u32, y as u32])
    }

    /// The part of the world on the canvas.
    pub fn in_view(&self) -> Rect {
        Rect::from_center_size(self.centre, self.canvas.size() / self.zoom).intersect(self.bounds())
    }

    /// Where the world lies on the canvas.
    pub fn on_screen(&self) -> Rect {
        Rect::from_min_size(self.to_screen(Pos2::ZERO), self.world_size * self.zoom)
            .intersect(self.canvas)
    }
}

pub fn centre_of([x, y]: [u32; 2]) -> Pos2 {
    Pos2::new(x as f32 + 0.5, y as f32 + 0.5)
}
