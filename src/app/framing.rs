//! Pointing the camera at a document. Panels come and go with the document, so the view's size is known only once the
//! session has answered and they have been laid out.

use super::dialogs::Dialog;
use super::{Action, Explorer};
use crate::render::{Camera, Follow};
use crate::session::Status;
use crate::universe::Universe;

/// What the camera is to be pointed at.
pub(super) enum Subject {
    Opening(Box<Universe>),
    Everything,
}

/// A document that has been sent to the session.
pub(super) struct Awaited {
    universe: Box<Universe>,
    /// The number of the document that it is to replace.
    replaces: u64,
}

impl Explorer {
    /// Gets ready for a document that is about to be sent to the session, so that its first picture is of use.
    pub(super) fn look_at(&mut self, universe: &Universe) {
        let universe = Box::new(universe.clone());
        (self.follow, self.selection, self.stamp) = (Follow::for_opening(&universe), None, None);
        // These speak of the document that is going, and a form would apply its fields to the new one.
        self.identifying = None;
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Form(..)));
        self.clear_warnings();
        self.to_frame = Some(Subject::Opening(universe.clone()));
        self.awaited = Some(Awaited { universe, replaces: self.status.document });
    }

    /// An undo, a change of grid or a refusal can leave a universe that the camera and the selection know nothing of.
    pub(super) fn notice_change_of_place(&mut self, before: &Status) {
        let subject = match self.awaited.take_if(|_| self.is_current) {
            Some(awaited) if awaited.replaces != self.status.document => Subject::Opening(awaited.universe),
            Some(_) => Subject::Everything,
            None if self.awaited.is_some() => return,
            None if (before.document, before.shape.topology) == (self.status.document, self.status.shape.topology) => {
                return;
            }
            None => {
                self.clear_warnings();
                Subject::Everything
            }
        };
        (self.selection, self.to_frame) = (None, Some(subject));
        self.context.request_repaint();
    }

    /// Call when the view has its size for this frame.
    pub(super) fn frame_subject(&mut self) {
        match self.to_frame.take_if(|subject| self.status.is_counted || matches!(subject, Subject::Opening(_))) {
            Some(Subject::Opening(universe)) => {
                (self.camera, self.zooming.0) = (Camera::framing(&universe, self.camera.size), 0.0)
            }
            Some(Subject::Everything) => self.perform(Action::Fit),
            None => {}
        }
    }
}
