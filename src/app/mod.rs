//! The window.
//!
//! `panels` and `dialogs` draw a `scene`, and return `action`s, as does `input` for the keys and the pointer. The
//! [`Explorer`] hands each action to the part that owns what it changes: the `view`, the `tools`, the `files` and so
//! on. Only `document` sends commands to the session.
//!
//! Only `window` and `screen` know of winit, so tests drive an [`Explorer`] with egui alone.

mod action;
mod dialogs;
mod document;
mod explorer;
mod files;
mod hunting;
mod identification;
mod input;
mod jobs;
mod library;
mod notices;
mod overlay;
mod panels;
mod parent_search;
mod rule_trail;
mod rulebook;
mod scene;
mod screen;
mod services;
mod settings;
mod stamp;
mod style;
mod thumbnail;
mod tools;
mod view;
mod widgets;
mod window;

pub use action::{Form, MenuAction};
pub use explorer::{Explorer, Launch};
pub use window::run;
