//! The window. Input becomes [`Action`]s, actions become commands to the session, and panels only draw.
//! Only `window` and `screen` know of winit, so tests drive an [`Explorer`] with egui alone.

mod actions;
mod canvas;
mod dialogs;
mod dispatcher;
mod documents;
mod explorer;
mod framing;
mod identifying;
mod notices;
mod overlay;
mod panels;
mod pasting;
mod paths;
mod perform;
mod recovery;
mod saving;
mod screen;
mod selection;
mod settings;
mod style;
mod thumbnail;
mod window;

pub use actions::Action;
pub use dialogs::Form;
pub use explorer::{Explorer, Launch};
pub use window::run;
