//! Which part of the world is on the screen.

use egui::{Pos2, Rect, Vec2, vec2};
use gigaplate_engine::Size;

/// Points to a position.
const CLOSEST: f32 = 96.0;
const FARTHEST: f32 = 1.0 / 256.0;
/// Of a zoom or a flight, per second.
const EASING: f32 = 9.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// The position in the middle of the canvas.
    centre: Pos2,
    /// Points to a position.
    pub zoom: f32,
    pub canvas: Rect,
    world: Vec2,
    /// While it is set, the whole world stays in view as the canvas changes.
    fitted: bool,
    /// The centre and zoom that it is flying to.
    goal: Option<(Pos2, f32)>,
}

impl Camera {
    pub fn over(size: Size) -> Self {
        let world = vec2(size.width() as f32, size.height() as f32);
        let (centre, canvas) = ((world / 2.0).to_pos2(), Rect::from_min_size(Pos2::ZERO, world));
        Self { centre, zoom: 1.0, canvas, world, fitted: true, goal: None }
    }

    pub fn world(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.world)
    }

    fn fitting_zoom(&self) -> f32 {
        (self.canvas.size().max(Vec2::splat(1.0)) / self.world).min_elem().min(CLOSEST)
    }

    /// Takes the canvas of this frame, and says whether it is still moving.
    pub fn advance(&mut self, canvas: Rect, seconds: f32) -> bool {
        self.canvas = canvas;
        let whole = (self.world().center(), self.fitting_zoom());
        let Some(goal) = self.goal else {
            if self.fitted {
                (self.centre, self.zoom) = whole;
            }
            return false;
        };
        let (centre, zoom) = if self.fitted { whole } else { goal };
        let share = 1.0 - (-EASING * seconds).exp();
        let next = self.zoom * (zoom / self.zoom).powf(share);
        // On the way in, the goal moves straight across the screen and so never leaves it.
        self.centre = centre + (self.centre - centre) * (1.0 - share) * (self.zoom / next).min(1.0);
        self.zoom = next;
        if (self.zoom / zoom - 1.0).abs() < 0.005 && self.centre.distance(centre) * zoom < 0.5 {
            (self.centre, self.zoom, self.goal) = (centre, zoom, None);
        }
        true
    }

    pub fn fit(&mut self) {
        (self.fitted, self.goal) = (true, Some((self.centre, self.zoom)));
    }

    pub fn fly_to(&mut self, centre: Pos2, zoom: f32) {
        (self.fitted, self.goal) = (false, Some((centre, zoom.min(CLOSEST))));
    }

    /// The centre and the zoom, unless it just shows the whole world.
    pub fn pose(&self) -> Option<[f32; 3]> {
        (!self.fitted).then_some([self.centre.x, self.centre.y, self.zoom])
    }

    pub fn fly_to_pose(&mut self, [x, y, zoom]: [f32; 3]) {
        self.fly_to(self.world().clamp(Pos2::new(x, y)), zoom.max(FARTHEST));
    }

    pub fn look_at(&mut self, centre: Pos2) {
        (self.centre, self.fitted, self.goal) = (self.world().clamp(centre), false, None);
    }

    /// Moves the world by so many points.
    pub fn drag(&mut self, by: Vec2) {
        self.look_at(self.centre - by / self.zoom);
    }

    /// What is under `pointer` stays there.
    pub fn zoom_at(&mut self, pointer: Pos2, factor: f32) {
        let held = self.to_world(pointer);
        self.zoom = (self.zoom * factor).clamp(self.fitting_zoom() / 2.0, CLOSEST);
        self.look_at(held - (pointer - self.canvas.center()) / self.zoom);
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
        ((0.0..self.world.x).contains(&x) && (0.0..self.world.y).contains(&y))
            .then_some([x as u32, y as u32])
    }

    /// The part of the world on the canvas.
    pub fn in_view(&self) -> Rect {
        Rect::from_center_size(self.centre, self.canvas.size() / self.zoom).intersect(self.world())
    }

    /// Where the world lies on the canvas.
    pub fn on_screen(&self) -> Rect {
        Rect::from_min_size(self.to_screen(Pos2::ZERO), self.world * self.zoom)
            .intersect(self.canvas)
    }
}

pub fn middle_of([x, y]: [u32; 2]) -> Pos2 {
    Pos2::new(x as f32 + 0.5, y as f32 + 0.5)
}
