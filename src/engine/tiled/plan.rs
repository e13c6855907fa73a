//! Deciding, from the reports, what to step in an epoch.

use std::sync::Arc;

use super::job::{BAND, Bands, Jobs, TILE};
use super::layer::Key;
use super::store::Store;
use super::{Tiled, Which};
use crate::error::Result;

/// The tile of each job.
pub type Owners = Arc<[(Which, Key)]>;

/// A report that the store has queued.
pub struct Unread {
    epoch: u64,
    /// `None` once coasting has made it out of date.
    owners: Option<Owners>,
}

pub struct EpochPlan {
    pub jobs: Jobs,
    owners: Owners,
    /// Whether the jobs step every cell of a board. They then serve again for as long as that is wanted.
    covers_board: bool,
    /// Cells of the board that one generation of the jobs computes.
    pub awake_cells: u64,
    /// Generations left in the epoch; 0 between epochs.
    pub remaining: u32,
    /// False when an edit or the end of an epoch has made the jobs out of date.
    pub is_current: bool,
    pub is_known_to_store: bool,
    pub is_coasting: bool,
    /// Whether it is reports, and not edits, that keep the board awake.
    may_coast: bool,
    /// How many times running the board has been found still to be wholly awake.
    coasts: u32,
}

impl EpochPlan {
    /// A soup is known to be busy, so it need not wait for a report.
    pub fn new(may_coast: bool) -> Self {
        Self {
            jobs: Jobs::default(),
            owners: Owners::default(),
            covers_board: false,
            awake_cells: 0,
            remaining: 0,
            is_current: false,
            is_known_to_store: false,
            is_coasting: false,
            may_coast,
            coasts: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.is_current && self.jobs.jobs.is_empty()
    }
}

impl<S: Store> Tiled<S> {
    pub(super) fn end_epoch(&mut self) {
        if self.plan.is_coasting {
            self.plan.owners.iter().for_each(|&(_, key)| self.main.mark(key, Bands::ALL, self.epoch + 1));
            (self.plan.is_coasting, self.plan.may_coast) = (false, false);
        } else {
            self.unread.push_back(Unread { epoch: self.epoch, owners: Some(self.plan.owners.clone()) });
        }
        self.main.end_epoch();
        self.backdrop.iter_mut().for_each(|backdrop| backdrop.layer.end_epoch());
        self.epoch += 1;
        self.plan.is_current = false;
    }

    fn read_reports(&mut self) -> Result<()> {
        while self.unread.len() > self.store.cadence().lag {
            let reports = self.store.take_report()?;
            let Some(Unread { epoch, owners: Some(owners) }) = self.unread.pop_front() else { continue };
            for (&(which, key), mut report) in owners.iter().zip(reports) {
                // A report looks two generations on, which these seams cannot do.
                if self.deepest_pass == 1 && !self.main.grid.board.encloses(self.main.grid.rect(key).grown(2)) {
                    report.changing = Bands::ALL;
                }
                self.layer(which).absorb(key, &report, epoch);
            }
            self.plan.may_coast = true;
        }
        Ok(())
    }

    /// Makes a plan, or amends one after an edit. If that fails for want of memory, it can be tried again.
    pub(super) fn replan(&mut self) -> Result<()> {
        let covered_board = std::mem::take(&mut self.plan.covers_board);
        self.read_reports()?;
        let cadence = self.store.cadence();
        self.plan_backdrop(cadence.reach())?;
        self.plan_main(cadence.reach())?;
        self.plan.covers_board = self.backdrop.is_none() && self.main.is_saturated();
        if self.plan.remaining == 0 {
            self.plan.is_coasting = self.plan.may_coast && self.plan.covers_board;
            self.plan.remaining =
                if self.plan.is_coasting { cadence.coast << self.plan.coasts.min(3) } else { cadence.epoch };
            if self.plan.may_coast {
                self.plan.coasts = if self.plan.is_coasting { self.plan.coasts.saturating_add(1) } else { 0 };
            }
            if self.plan.is_coasting {
                // To take these now would be to wait for the epoch that is running.
                for unread in &mut self.unread {
                    unread.owners = None;
                }
            }
        }
        if !(covered_board && self.plan.covers_board) {
            self.list_jobs();
        }
        self.plan.is_current = true;
        Ok(())
    }

    fn plan_backdrop(&mut self, reach: i64) -> Result<()> {
        let Some(backdrop) = &mut self.backdrop else { return Ok(()) };
        if backdrop.update(reach) {
            for key in self.main.tiles.keys().copied().collect::<Vec<Key>>() {
                self.main.enlist(key);
            }
        }
        backdrop.layer.wake(&[], reach);
        let absent = backdrop.layer.hold(&[], reach);
        backdrop.layer.release(&mut self.free_slots);
        self.create(Which::Backdrop, absent)?;

        while let Some(stretch) = self.backdrop.as_ref().and_then(|backdrop| backdrop.misjudged_column(&self.main)) {
            self.disturb(stretch)?;
            let backdrop = self.backdrop.as_mut().expect("it has a column");
            let (start, burnt) = (stretch.min[backdrop.background.axis()], backdrop.is_burnt(stretch.min));
            backdrop.background.gaps.set(start..start + TILE, !burnt);
        }
        Ok(())
    }

    fn plan_main(&mut self, reach: i64) -> Result<()> {
        if self.main.wake_all_if_all_changing() {
            return Ok(());
        }
        let (stirred, faults) = match &self.backdrop {
            Some(backdrop) => (backdrop.stirred(&self.main, reach), backdrop.faults(&self.main)),
            None => Default::default(),
        };
        self.main.wake(&stirred, reach);
        let absent = self.main.hold(&faults, reach);
        self.backdrop.iter().for_each(|backdrop| backdrop.cover_sleepers(&mut self.main));
        self.main.release(&mut self.free_slots);
        self.create(Which::Main, absent)
    }

    fn list_jobs(&mut self) {
        let mut awake: Vec<(u32, Which, Key)> = Vec::new();
        for which in [Which::Main].into_iter().chain(self.backdrop.is_some().then_some(Which::Backdrop)) {
            let layer = self.scene(which).layer;
            let tiles = layer.working.iter().map(|&key| (key, &layer.tiles[&key]));
            awake.extend(tiles.filter(|(_, tile)| tile.awake_rows() != 0).map(|(key, tile)| (tile.slot, which, key)));
        }
        awake.sort_unstable_by_key(|&(slot, ..)| slot);

        let mut jobs = std::mem::take(&mut self.plan.jobs);
        jobs.jobs.clear();
        jobs.pieces.clear();
        jobs.corners.clear();
        self.plan.awake_cells = 0;
        for &(_, which, key) in &awake {
            self.scene(which).add_step(&mut jobs, key);
            if which == Which::Main {
                let size = self.main.grid.rect(key).size();
                let awake_rows = BAND * i64::from(jobs.jobs[jobs.jobs.len() - 1].awake_rows.count_ones());
                self.plan.awake_cells += (size.x * if S::SKIPS_ROWS { size.y.min(awake_rows) } else { size.y }) as u64;
            }
        }
        self.plan.owners = awake.into_iter().map(|(_, which, key)| (which, key)).collect();
        self.plan.jobs = jobs;
        self.plan.is_known_to_store = false;
    }
}
