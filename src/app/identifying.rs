//! Identifying the selection or the universe on another thread, and keeping the answer in step with the timeline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use egui::TextureHandle;
use num_bigint::BigUint;

use super::Explorer;
use crate::Result;
use crate::analysis::{Identity, Limits, identify};
use crate::render::Follow;
use crate::session::Command;
use crate::session::Version;
use crate::universe::{Point, Rect, Universe};

/// What was asked about.
pub(super) struct Subject {
    pub universe: Universe,
    pub is_selection: bool,
    /// Whether it is all that there is, so that the universe on show has the same future.
    is_everything: bool,
    /// The document and the revision that the answer is true of.
    version: Version,
}

impl Subject {
    fn new(whole: Universe, selection: Option<Rect>, version: Version) -> Result<Self> {
        let Some(rect) = selection else {
            return Ok(Self { universe: whole, is_selection: false, is_everything: true, version });
        };
        let cells = whole.unfolded_region(rect)?;
        let is_everything = whole.topology.is_plane() && whole.background.is_none() && cells == whole.cells;
        let universe = Universe { generation: whole.generation, ..Universe::plane(whole.rule, cells) };
        Ok(Self { universe, is_selection: true, is_everything, version })
    }

    /// The generation at the end of the lifespan.
    pub(super) fn settled(&self, identity: &Identity) -> BigUint {
        &self.universe.generation + identity.lifespan.unwrap_or(0)
    }
}

#[derive(Default)]
pub(super) struct Progress {
    pub generation: AtomicU64,
    pub is_cancelled: AtomicBool,
}

/// The census row that is marked in the view, and which of its objects was last gone to.
pub(super) type Mark = Option<(usize, Option<usize>)>;

pub(super) struct Identifying {
    pub progress: Arc<Progress>,
    pub began: Instant,
    pub time: Duration,
    pub answer: Option<(Subject, Identity, Vec<Option<TextureHandle>>)>,
    pub marked: Mark,
}

impl Identifying {
    pub(super) fn cancel(&self) {
        self.progress.is_cancelled.fetch_or(self.answer.is_none(), Ordering::Relaxed);
    }
}

impl Drop for Identifying {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Explorer {
    pub(super) fn identify(&mut self, time: Duration) {
        if let Err(error) = self.status.shape.rule.check_plain("Identify") {
            return self.complain(&error);
        }
        let (progress, selection) = (Arc::new(Progress::default()), self.selection);
        self.identifying =
            Some(Identifying { progress: progress.clone(), began: Instant::now(), time, answer: None, marked: None });
        let (dispatcher, resources) = (self.dispatcher.clone(), self.resources.clone());
        self.send(Command::Run(false));
        self.send(Command::Save(Box::new(move |universe, _, version| {
            let watched = progress.clone();
            let work = move || {
                let subject = Subject::new(universe?, selection, version)?;
                let identity =
                    identify(&subject.universe, &resources, Limits { time, ..Limits::default() }, &mut |generation| {
                        watched.generation.store(generation, Ordering::Relaxed);
                        !watched.is_cancelled.load(Ordering::Relaxed)
                    })?;
                Ok((subject, identity))
            };
            dispatcher.spawn(
                move || Ok(work()),
                move |explorer, answer: Result<_>| {
                    let Some(panel) =
                        explorer.identifying.as_mut().filter(|panel| Arc::ptr_eq(&panel.progress, &progress))
                    else {
                        return;
                    };
                    match answer {
                        Ok((subject, identity)) => panel.answer = Some((subject, identity, Vec::new())),
                        Err(error) => {
                            explorer.identifying = None;
                            explorer.complain(&error);
                        }
                    }
                },
            );
        })));
    }

    /// Closes the panel if its answer is about another document, as after undoing an opening.
    pub(super) fn drop_stale_identification(&mut self) {
        let document = self.status.document;
        let is_stale = |(subject, ..): &(Subject, _, _)| subject.version.document != document;
        self.identifying.take_if(|panel| panel.answer.as_ref().is_some_and(is_stale));
    }

    /// Where the objects of the marked census row are now. Ships are moved on; an edit makes it all out of date.
    pub(super) fn marked_objects(&self) -> Vec<Rect> {
        let found = self.identifying.as_ref().and_then(|panel| Some((panel.answer.as_ref()?, panel.marked?.0)));
        let Some(((subject, identity, _), row)) = found.filter(|((subject, ..), _)| self.is_still(subject)) else {
            return Vec::new();
        };
        let (settled, now) = (subject.settled(identity), &self.status.shape.generation);
        let since = (*now >= settled).then(|| u32::try_from(now - settled).ok()).flatten();
        let Some((species, since)) = identity.census.as_ref().map(|census| &census[row]).zip(since) else {
            return Vec::new();
        };
        let travel = |displacement: Point| displacement.map(|n| n * i64::from(since) / species.period as i64);
        species.sightings.iter().map(|sighting| sighting.bounds.moved(travel(sighting.displacement))).collect()
    }

    pub(super) fn is_still(&self, subject: &Subject) -> bool {
        self.is_latest(subject)
            || subject.version == Version { document: self.status.document, revision: self.status.shown_revision }
    }

    /// Whether no edit follows it on the timeline.
    fn is_latest(&self, subject: &Subject) -> bool {
        subject.version == Version { document: self.status.document, revision: self.status.revision }
    }

    /// Why running on would not lead to the census.
    pub(super) fn obstacle(&self, subject: &Subject, identity: &Identity) -> Option<&'static str> {
        match identity.lifespan {
            _ if !self.is_still(subject) => Some("The universe has changed since; identify it again"),
            None | Some(0) => None,
            _ if !subject.is_everything => Some("This is what the selection leaves by itself. Isolate it to see them"),
            _ if !self.is_latest(subject) => Some("An edit follows on the timeline. Isolate it to see them"),
            _ => None,
        }
    }

    /// Puts a universe in place of this one, and identifies that.
    pub(super) fn go_on_with(&mut self, universe: Universe) {
        self.follow = Follow::for_opening(&universe);
        self.selection = None;
        self.send(Command::Transform(Box::new(move |_| Ok(universe))));
        self.identify(Limits::default().time);
    }
}
