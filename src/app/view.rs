//! Where the universe is seen from: the camera, its place in the window, and the slice and viewpoint in 3D.

use egui::{Pos2, Ui};

use super::action::ViewAction;
use super::settings::Settings;
use crate::render::{Camera, Follow, Picture, Pixel, Viewpoint};
use crate::rule::Neighbourhood;
use crate::session::{self, Status};
use crate::universe::{Point, Rect, Torus3d, Universe};

/// How quickly a zoom is eased in: the logarithm of the share that is left after a second.
const EASING: f64 = -20.0;
/// Pixels a cell, at which one cell is easy to see.
const REVEALING_ZOOM: f64 = 8.0;

/// A rectangle of the window, in whole pixels.
#[derive(Clone, Copy)]
pub struct Area {
    pub corner: Pixel,
    pub size: Pixel,
}

/// A zoom that is still to be eased in.
#[derive(Default)]
struct Easing {
    about: Pixel,
    log_factor: f64,
}

/// What the camera is to be pointed at. Panels come and go with the document, so the view's size is known only once
/// the session has answered and they have been laid out.
enum Subject {
    Opening(Box<Universe>),
    Everything,
}

/// A document that has been sent to the session.
struct Awaited {
    universe: Box<Universe>,
    /// The number of the document that it is to replace.
    replaces: u64,
}

/// How the place that is shown has changed with the session's news.
#[derive(PartialEq)]
pub enum Arrival {
    SamePlace,
    /// The session has opened the document that it was sent, or refused it.
    Awaited,
    /// An undo or a change of grid has led somewhere that the window knows nothing of.
    Unexpected,
}

pub struct View {
    camera: Camera,
    follow: Follow,
    /// The top-left pixel of the flat view.
    corner: [f32; 2],
    pixels_per_point: f32,
    easing: Easing,
    /// The cell under the pointer.
    cursor: Option<Point>,
    to_frame: Option<Subject>,
    awaited: Option<Awaited>,
    /// What the session was last asked for pictures of.
    requested: Option<session::View>,
    /// The board and the third dimension of the universe that is shown.
    board: Rect,
    torus_3d: Option<Torus3d>,
    viewpoint: Viewpoint,
    area_3d: Option<Area>,
}

impl View {
    pub fn new(universe: &Universe, follow: Follow) -> Self {
        Self {
            camera: Camera::new([1.0; 2]),
            follow,
            corner: [0.0; 2],
            pixels_per_point: 1.0,
            easing: Easing::default(),
            cursor: None,
            to_frame: Some(Subject::Opening(Box::new(universe.clone()))),
            awaited: None,
            requested: None,
            board: universe.topology.board(),
            torus_3d: universe.topology.torus_3d(),
            viewpoint: Viewpoint::default(),
            area_3d: None,
        }
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn follow(&self) -> Follow {
        self.follow
    }

    pub fn corner(&self) -> [f32; 2] {
        self.corner
    }

    pub fn cursor(&self) -> Option<Point> {
        self.cursor
    }

    pub fn middle(&self) -> Pixel {
        self.camera.size.map(|side| side / 2.0)
    }

    /// Where the 3D view is, if there is one.
    pub fn area_3d(&self) -> Option<Area> {
        self.area_3d
    }

    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint { marked_slice: self.slice(), ..self.viewpoint }
    }

    /// In three dimensions, the slice at the middle of the flat view.
    pub fn slice(&self) -> Option<i64> {
        let torus_3d = self.torus_3d?;
        let [_, _, z] = torus_3d.cell(self.camera.centre);
        Some(z.clamp(0, torus_3d.depth - 1))
    }

    pub fn slice_rect(&self) -> Option<Rect> {
        Some(self.torus_3d?.slice(self.slice()?))
    }

    /// A finite board or its present slice, or else the pattern or disturbance.
    pub fn everything(&self, status: &Status) -> Option<Rect> {
        self.slice_rect().or(status.census.everything(&status.shape.topology))
    }

    /// A pixel of the view as a position in the window.
    pub fn to_screen(&self, [x, y]: Pixel) -> Pos2 {
        let [left, top] = self.corner;
        Pos2::new(x as f32 + left, y as f32 + top) / self.pixels_per_point
    }

    pub fn to_pixel(&self, position: Pos2) -> Pixel {
        let [left, top] = self.corner;
        let Pos2 { x, y } = position * self.pixels_per_point;
        [f64::from(x - left), f64::from(y - top)]
    }

    /// Where the middle of a cell is in the window.
    pub fn position_of(&self, cell: Point) -> Pos2 {
        self.to_screen(self.camera.to_pixel(cell, [0.5; 2]))
    }

    pub fn perform(&mut self, action: ViewAction) {
        match action {
            ViewAction::Pan(by) => self.pan(by),
            ViewAction::Zoom { about, factor } => self.zoom(about, factor),
            ViewAction::EaseZoom { about, factor } => {
                self.easing = Easing { about, log_factor: self.easing.log_factor + factor.ln() }
            }
            ViewAction::EaseZoomTo(zoom) => {
                self.easing = Easing { about: self.middle(), log_factor: (zoom / self.camera.zoom).ln() }
            }
            ViewAction::CentreOn(cell) => self.centre_on(cell),
            ViewAction::Reveal(cell) => {
                self.centre_on(cell);
                self.camera.zoom = self.camera.zoom.max(REVEALING_ZOOM);
            }
            ViewAction::Follow(follow) => self.follow = follow,
            ViewAction::ShowSlice(z) => self.move_by_slices(z - self.slice().unwrap_or(z)),
            ViewAction::SetViewpoint(viewpoint) => self.viewpoint = viewpoint,
        }
    }

    pub fn pan(&mut self, by: Pixel) {
        self.camera.drag(by);
        self.follow = Follow::Nothing;
    }

    /// Pans by tenths of the view.
    pub fn scroll(&mut self, right: i8, down: i8) {
        let [width, height] = self.camera.size;
        self.pan([-f64::from(right) * width / 10.0, -f64::from(down) * height / 10.0]);
    }

    fn centre_on(&mut self, cell: Point) {
        self.camera.centre = cell;
        self.follow = Follow::Nothing;
    }

    /// Keeps to the same cells when they are all moved by `offset`.
    pub fn shift(&mut self, offset: Point) {
        self.camera.centre = self.camera.centre + offset;
    }

    pub fn fit(&mut self, rect: Rect) {
        self.camera.fit(rect);
        self.follow = Follow::Nothing;
        self.easing = Easing::default();
    }

    pub fn fit_everything(&mut self, status: &Status) {
        self.fit(self.everything(status).unwrap_or(Rect::default().grown(32)));
    }

    pub fn toggle_follow(&mut self, follow: Follow) {
        self.follow = if self.follow == follow { Follow::Nothing } else { follow };
    }

    pub fn move_by_slices(&mut self, count: i64) {
        let (Some(torus_3d), Some(from)) = (self.torus_3d, self.slice()) else { return };
        let to = (from + count).rem_euclid(torus_3d.depth);
        self.shift(Point::new(0, (to - from) * torus_3d.height));
    }

    fn zoom(&mut self, about: Pixel, factor: f64) {
        if self.follow == Follow::Everything {
            self.follow = Follow::Nothing;
        }
        // What is being followed stays in the middle.
        let about = if self.follow == Follow::Nothing { about } else { self.middle() };
        self.camera.zoom_about(about, factor, self.board);
    }

    /// Takes the room that the panels have left for this frame, and frames whatever is waiting for that.
    pub fn lay_out(&mut self, flat: egui::Rect, torus_3d: Option<egui::Rect>, pixels_per_point: f32, status: &Status) {
        self.pixels_per_point = pixels_per_point;
        let pixels = flat * pixels_per_point;
        let corner = pixels.min.floor();
        let size = pixels.max.ceil() - corner;
        self.corner = corner.into();
        self.camera.size = [f64::from(size.x).max(1.0), f64::from(size.y).max(1.0)];
        self.area_3d = torus_3d.and_then(|torus_3d| whole_pixels_within(torus_3d * pixels_per_point));

        match &self.to_frame {
            Some(Subject::Opening(universe)) => {
                self.camera = Camera::framing(universe, self.camera.size);
                self.easing = Easing::default();
            }
            Some(Subject::Everything) if status.is_counted => self.fit_everything(status),
            _ => return,
        }
        self.to_frame = None;
    }

    /// Call when this frame's input has been taken. `pointer` is where that is, if it is over the view.
    pub fn finish_moving(&mut self, ui: &Ui, pointer: Option<Pixel>, status: &Status) {
        let left = self.easing.log_factor;
        if left != 0.0 {
            let seconds = ui.input(|input| input.stable_dt.min(0.1));
            let share = if left.abs() < 0.01 { 1.0 } else { 1.0 - (EASING * f64::from(seconds)).exp() };
            self.easing.log_factor -= left * share;
            self.zoom(self.easing.about, (left * share).exp());
            ui.ctx().request_repaint();
        }
        self.camera.hexagonal = status.shape.rule.neighbourhood() == Neighbourhood::Hexagonal;
        self.cursor = pointer.map(|pixel| self.camera.cell_at(pixel));
    }

    /// Gets ready for a document that is about to be sent to the session, so that its first picture is of use.
    pub fn expect(&mut self, universe: &Universe, status: &Status) {
        self.follow = Follow::for_opening(universe);
        self.to_frame = Some(Subject::Opening(Box::new(universe.clone())));
        self.awaited = Some(Awaited { universe: Box::new(universe.clone()), replaces: status.document });
    }

    pub fn is_framed(&self) -> bool {
        self.to_frame.is_none()
    }

    /// Takes in a fresh status, and has the camera framed afresh if it shows another place.
    pub fn arrive(&mut self, previous: &Status, status: &Status, is_current: bool) -> Arrival {
        self.board = status.shape.topology.board();
        self.torus_3d = status.shape.topology.torus_3d();
        if let Some(awaited) = self.awaited.take_if(|_| is_current) {
            let was_refused = awaited.replaces == status.document;
            self.to_frame = Some(if was_refused { Subject::Everything } else { Subject::Opening(awaited.universe) });
            return Arrival::Awaited;
        }
        let is_same_place = previous.document == status.document && previous.shape.topology == status.shape.topology;
        if is_same_place || self.awaited.is_some() {
            return Arrival::SamePlace;
        }
        self.to_frame = Some(Subject::Everything);
        Arrival::Unexpected
    }

    /// What the session should now take pictures of, if it has yet to be told.
    pub fn next_request(&mut self, settings: &Settings) -> Option<session::View> {
        let wanted = session::View {
            camera: self.camera,
            follow: self.follow,
            minimap: settings.minimap,
            theme: settings.look.theme,
        };
        let last = self.requested.replace(wanted);
        (last != Some(wanted)).then_some(wanted)
    }

    /// Has the same view asked for again, because its picture was lost.
    pub fn request_afresh(&mut self) {
        self.requested = None;
    }

    /// A following camera is steered by the session, so it goes where the picture was taken from.
    pub fn catch_up_with(&mut self, picture: &Picture, is_current: bool) {
        let Some(requested) = &mut self.requested else { return };
        if self.follow == Follow::Nothing || requested.follow != self.follow {
            return;
        }
        self.camera.centre = picture.camera.centre;
        self.camera.fraction = picture.camera.fraction;
        // That is no change to tell the session of.
        requested.camera.centre = self.camera.centre;
        requested.camera.fraction = self.camera.fraction;
        if self.follow == Follow::Everything {
            if is_current {
                self.camera.zoom = picture.camera.zoom;
            }
            requested.camera.zoom = self.camera.zoom;
        }
    }
}

fn whole_pixels_within(rect: egui::Rect) -> Option<Area> {
    let inside = rect.shrink(0.01);
    let corner = inside.min.floor();
    let size = inside.max.floor() - corner;
    let area = Area { corner: [corner.x.into(), corner.y.into()], size: [size.x.into(), size.y.into()] };
    (inside.is_positive() && size.min_elem() > 0.0).then_some(area)
}
