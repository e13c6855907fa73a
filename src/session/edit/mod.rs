//! Edits as values. An [`Edit`] says what the user wants, in plain data that can be kept and applied again, and the
//! session works out what that does to the universe in hand.
//!
//! ```
//! use agarium::session::{Command, Edit, Session};
//! use agarium::universe::{Point, Rect};
//!
//! let mut session = Session::start(Default::default(), Default::default(), Default::default(), Default::default(), || {})?;
//! let block = Rect::new(0, 0, 2, 2);
//! session.send(Command::Edit(Edit::Fill { rect: block, state: 1 }));
//! session.send(Command::Edit(Edit::Repeat { rect: block, step: Point::new(3, 0), copies: 10 }));
//! let universe = session.ask(Command::Snapshot).wait()?.universe;
//! assert_eq!(universe.census()?.population, 40u32.into());
//! # Ok::<(), agarium::Error>(())
//! ```

mod editor;
mod remake;
pub mod shapes;
mod value;

pub(super) use editor::{Effect, Outcome, Source, outcome_of};
pub use remake::{cells_for_the_plane, is_built_on};
pub use value::{Edit, MAX_BRUSH, PasteMode};
