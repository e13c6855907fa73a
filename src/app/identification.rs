//! Identifying the selection or the universe on another thread, and keeping the answer in step with the timeline.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use num_bigint::BigUint;

use super::action::DocumentAction;
use super::jobs::Job;
use super::services::Services;
use super::thumbnail::Thumbnail;
use super::view::View;
use crate::Result;
use crate::analysis::{Identity, Limits, identify};
use crate::render::Follow;
use crate::session::edit::cells_for_the_plane;
use crate::session::{Snapshot, Status, Version};
use crate::universe::{Point, Rect, Universe};

/// What was asked about.
pub struct Subject {
    pub universe: Universe,
    pub is_selection: bool,
    /// Whether it is all that there is, so that the universe on show has the same future.
    is_everything: bool,
    /// The document and the revision that the answer is true of.
    version: Version,
}

impl Subject {
    fn new(Snapshot { universe: whole, version, .. }: Snapshot, selection: Option<Rect>) -> Result<Self> {
        let Some(rect) = selection else {
            return Ok(Self { universe: whole, is_selection: false, is_everything: true, version });
        };
        let cells = cells_for_the_plane(&whole, rect)?;
        let is_everything = whole.topology.is_plane() && whole.fill.is_vacuum() && cells == whole.cells;
        let universe = Universe { generation: whole.generation, ..Universe::plane(whole.rule, cells) };
        Ok(Self { universe, is_selection: true, is_everything, version })
    }
}

/// The row of the census that is marked in the view.
#[derive(Clone, Copy)]
struct Mark {
    row: usize,
    /// Which of its objects was last gone to. At first they are all shown.
    visited: Option<usize>,
}

/// A camera that would keep up with what was found.
pub struct Chase {
    pub follow: Follow,
    /// Where the flame of a finite fuse is now.
    pub flame: Option<Point>,
    pub has_burnt_out: bool,
}

pub struct Finding {
    pub subject: Subject,
    pub identity: Identity,
    pub was_cancelled: bool,
    /// By row of the census. The panel makes them as they come into sight.
    pub pictures: HashMap<usize, Thumbnail>,
    mark: Option<Mark>,
}

pub struct Identification {
    job: Job<Result<Finding>>,
    began: Instant,
    pub time_limit: Duration,
    pub finding: Option<Finding>,
}

impl Identification {
    /// Pauses the run, and starts on the selection or else the universe.
    pub fn start(selection: Option<Rect>, time_limit: Duration, services: &mut Services) -> Self {
        services.document.set_running(false);
        let snapshot = services.document.snapshot();
        let resources = services.document.resources().clone();
        let job = services.jobs.spawn(move |control| {
            let subject = Subject::new(snapshot.wait()?, selection)?;
            let limits = Limits { time: time_limit, ..Limits::default() };
            let identity = identify(&subject.universe, &resources, limits, &mut |reached| control.go_on_from(reached))?;
            let was_cancelled = identity.looked.is_some() && control.is_cancelled();
            Ok(Finding { subject, identity, was_cancelled, pictures: HashMap::default(), mark: None })
        });
        Self { job, began: Instant::now(), time_limit, finding: None }
    }

    pub fn generation_reached(&self) -> u64 {
        self.job.control.progress()
    }

    pub fn share_of_time_used(&self) -> f32 {
        self.began.elapsed().div_duration_f32(self.time_limit)
    }

    pub fn cancel(&self) {
        self.job.control.cancel();
    }

    /// Takes in the answer, if it has come.
    pub fn collect(&mut self) -> Result<()> {
        if let Some(finding) = self.job.poll() {
            self.finding = Some(finding?);
        }
        Ok(())
    }

    /// Whether the answer is about another document, as after undoing an opening.
    pub fn is_stale(&self, status: &Status) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.subject.version.document != status.document)
    }
}

impl Finding {
    /// The generation at the end of the lifespan.
    fn settled_generation(&self) -> BigUint {
        &self.subject.universe.generation + self.identity.lifespan.unwrap_or(0)
    }

    /// Whether no edit lies between the subject and the moment that is shown.
    pub fn still_holds(&self, status: &Status) -> bool {
        self.subject.version == status.latest_version() || self.subject.version == status.shown_version()
    }

    /// Why running on would not lead to the census.
    pub fn obstacle(&self, status: &Status) -> Option<&'static str> {
        if !self.still_holds(status) {
            Some("The universe has changed since; identify it again")
        } else if self.identity.lifespan.unwrap_or(0) == 0 {
            None
        } else if !self.subject.is_everything {
            Some("This is what the selection leaves by itself. Isolate it to see them")
        } else if self.subject.version != status.latest_version() {
            Some("An edit follows on the timeline. Isolate it to see them")
        } else {
            None
        }
    }

    pub fn marked_row(&self) -> Option<usize> {
        self.mark.map(|mark| mark.row)
    }

    /// Where the objects of the marked row are now. Ships are moved on; an edit makes it all out of date.
    pub fn marked_objects(&self, status: &Status) -> Option<Vec<Rect>> {
        let species = &self.identity.census.as_ref()?[self.marked_row()?];
        let settled = self.settled_generation();
        if !self.still_holds(status) || status.shape.generation < settled {
            return None;
        }
        let elapsed = i64::from(u32::try_from(&status.shape.generation - settled).ok()?);
        let travel = |displacement: Point| displacement.map(|cells| cells * elapsed / species.period as i64);
        Some(species.sightings.iter().map(|sighting| sighting.bounds.moved(travel(sighting.displacement))).collect())
    }

    /// The first visit to a row shows all of its objects, and each later one goes to the next.
    pub fn visit(&mut self, row: usize, view: &mut View, services: &mut Services) {
        if let Some(obstacle) = self.obstacle(services.status()) {
            self.mark = None;
            return services.notices.say(obstacle);
        }
        let Some(census) = &self.identity.census else { return };
        let sightings = &census[row].sightings;
        let visited = match self.mark {
            Some(mark) if mark.row == row => Some(mark.visited.map_or(0, |last| (last + 1) % sightings.len())),
            _ => None,
        };
        self.mark = Some(Mark { row, visited });
        let bounds = match visited {
            Some(index) => sightings[index].bounds,
            None => Rect::around(sightings.iter().map(|sighting| sighting.bounds)).unwrap_or_default(),
        };
        view.fit(bounds.grown(16));
        // Going to a generation passes any edit that was made in it.
        if self.settled_generation() != services.status().shape.generation {
            services.document.perform(DocumentAction::GoTo(self.settled_generation()));
        }
    }

    fn is_endless(&self, status: &Status) -> bool {
        !self.subject.is_selection && status.shape.background.is_some()
    }

    /// If it is a finite fuse, the same one with no end.
    pub fn made_endless(&self, status: &Status) -> Option<Universe> {
        let burn = self.identity.burn.as_ref().filter(|_| !self.is_endless(status))?;
        Some(Universe { generation: self.subject.universe.generation.clone(), ..burn.endless.clone() })
    }

    /// `None` if it does not move.
    pub fn chase(&self, status: &Status) -> Option<Chase> {
        let Some(burn) = &self.identity.burn else {
            let (offset, period) = self.identity.motion()?;
            let follow = Follow::Drift { offset, period: period.try_into().ok()? };
            return Some(Chase { follow, flame: None, has_burnt_out: false });
        };
        if self.is_endless(status) {
            return Some(Chase { follow: Follow::BurningEnd, flame: None, has_burnt_out: false });
        }
        let began = &self.subject.universe.generation;
        let elapsed = u64::try_from((&status.shape.generation).max(began) - began).unwrap_or(u64::MAX);
        let lifespan = self.identity.lifespan.unwrap_or(u64::MAX);
        let front = burn.front_after(elapsed.min(lifespan).try_into().unwrap_or(0));
        let Rect { min, max } = self.subject.universe.cells.bounds().unwrap_or_default();
        Some(Chase {
            follow: Follow::Drift { offset: burn.displacement, period: burn.period.try_into().ok()? },
            flame: Some(Point::new(front.x.clamp(min.x, max.x), front.y.clamp(min.y, max.y))),
            has_burnt_out: elapsed >= lifespan,
        })
    }
}
