//! The picture of a view, on screen or off.

mod camera;
pub mod export;
mod follow;
mod layout;
mod renderer;
mod solid;
mod theme;

pub use camera::{Camera, Pixel};
pub use follow::Follow;
pub use layout::{images, patches};
pub use renderer::{Picture, Renderer, begin_pass, shader_sources};
pub use solid::Viewpoint;
pub use theme::{Look, Palette, Theme};
