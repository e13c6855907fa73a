//! The picture of a view, on screen or off.

mod camera;
pub mod export;
mod follow;
mod icons;
mod layout;
mod passes;
mod picture;
mod renderer;
mod resolver;
mod state_colours;
mod theme;
mod torus_3d;

pub use camera::{Camera, Pixel};
pub use follow::Follow;
pub use icons::icon;
pub use layout::{images, patches};
pub use passes::begin_pass;
pub use picture::Picture;
pub use renderer::{Renderer, shader_sources};
pub use theme::{Look, Palette, Theme};
pub use torus_3d::Viewpoint;
