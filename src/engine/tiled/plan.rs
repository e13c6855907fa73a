//! Deciding, from the reports, what to step in an epoch.

use std::sync::Arc;

use super::doze::Doze;
use super::job::{BAND, Bands, Jobs, TILE};
use super::layer::Key;
use super::store::{Cadence, Store};
use super::surroundings::Surroundings;
use super::{Tiled, Which};
use crate::error::Result;

/// The tile that a job steps.
#[derive(Clone, Copy)]
pub struct Owner {
    which: Which,
    key: Key,
    slot: u32,
}

/// One for each job.
pub type Owners = Arc<[Owner]>;

/// A board that stays wholly awake coasts for twice as long each time, up to this many times.
const MOST_COAST_DOUBLINGS: u32 = 3;

/// A report that the store has queued.
pub struct Unread {
    epoch: u64,
    /// `None` once coasting has made it out of date.
    owners: Option<Owners>,
    /// Whether it may have missed a change anywhere.
    is_doubtful: bool,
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
    /// Whether tiles were rewritten just before the epoch's last generation. A report from surroundings compares that
    /// with what it writes over, which is then not the generation two before.
    was_rewritten_late: bool,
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
            was_rewritten_late: false,
            coasts: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.is_current && self.jobs.jobs.is_empty()
    }
}

impl<S: Store> Tiled<S> {
    pub(super) fn end_epoch(&mut self) {
        let is_doubtful = std::mem::take(&mut self.plan.was_rewritten_late) && self.store.reads_surroundings();
        if self.plan.is_coasting {
            for owner in self.plan.owners.iter() {
                self.main.mark(owner.key, Bands::ALL, self.epoch + 1);
            }
            self.plan.is_coasting = false;
            self.plan.may_coast = false;
        } else {
            self.unread.push_back(Unread { epoch: self.epoch, owners: Some(self.plan.owners.clone()), is_doubtful });
        }
        self.main.end_epoch(self.doze.is_on());
        if let Some(backdrop) = &mut self.backdrop {
            backdrop.layer.end_epoch(false);
        }
        self.epoch += 1;
        self.plan.is_current = false;
    }

    fn read_reports(&mut self) -> Result<()> {
        while self.unread.len() > self.store.cadence().lag {
            let reports = self.store.take_report()?;
            let Some(Unread { epoch, owners: Some(owners), is_doubtful }) = self.unread.pop_front() else { continue };
            for (&Owner { which, key, .. }, mut report) in owners.iter().zip(reports) {
                // A report looks two generations on, which these seams cannot do.
                let is_on_unsuited_seam =
                    self.has_unsuited_seams && !self.main.grid.board.encloses(self.main.grid.rect(key).grown(2));
                if is_on_unsuited_seam || is_doubtful {
                    report.changing = Bands::ALL;
                }
                // A new tile's other buffer held nothing of its own to compare with. It would have been empty.
                if self.doze.is_on() && self.main.is_born_in(key, epoch) {
                    report.changing = report.differing;
                }
                self.layer(which).absorb(key, &report, epoch);
            }
            self.plan.may_coast = true;
        }
        Ok(())
    }

    /// Makes a plan for the next of `wanted` generations, or amends one after an edit. If that fails for want of memory,
    /// it can be tried again.
    pub(super) fn replan(&mut self, wanted: u64) -> Result<()> {
        let covered_board = std::mem::take(&mut self.plan.covers_board);
        self.plan.is_current = false;
        self.read_reports()?;
        if self.must_end_doze(wanted) {
            self.end_doze();
        }
        self.plan.was_rewritten_late = self.plan.remaining == 1;
        let cadence = self.store.cadence().for_range(self.rule.range());
        let reach = cadence.reach() * self.rule.range() as i64;
        self.plan_backdrop(reach)?;
        self.plan_main(reach)?;
        self.plan.covers_board = self.backdrop.is_none() && self.main.is_saturated();
        if self.plan.remaining == 0 {
            self.begin_epoch(cadence, wanted);
        }
        if !(covered_board && self.plan.covers_board) {
            self.list_jobs();
        }
        self.plan.is_current = true;
        Ok(())
    }

    /// Decides how long the next epoch is, and whether it coasts or starts a doze.
    fn begin_epoch(&mut self, cadence: Cadence, wanted: u64) {
        // A board that seems to be busy everywhere may be a field of oscillators, so this comes before coasting.
        if self.is_time_to_doze(wanted) {
            self.doze = Doze::Dozing;
            self.plan.remaining = cadence.epoch;
            return;
        }
        let plan = &mut self.plan;
        plan.is_coasting = plan.may_coast && plan.covers_board;
        if !plan.is_coasting {
            plan.remaining = cadence.epoch;
            if plan.may_coast {
                plan.coasts = 0;
            }
            return;
        }
        plan.remaining = cadence.coast << plan.coasts.min(MOST_COAST_DOUBLINGS);
        plan.coasts = plan.coasts.saturating_add(1);
        // Every tile is woken when the coast ends.
        self.doze = Doze::Unready;
        // To take these now would be to wait for the epoch that is running.
        for unread in &mut self.unread {
            unread.owners = None;
        }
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
            let wick = &mut self.backdrop.as_mut().expect("it has a column").background;
            let start = stretch.min[wick.axis()];
            wick.set_burnt(start..start + TILE, !wick.is_burnt(stretch.min));
        }
        Ok(())
    }

    fn plan_main(&mut self, reach: i64) -> Result<()> {
        if self.main.wake_all_if_all_changing() {
            return Ok(());
        }
        let mut stirred = Vec::new();
        let mut pinned = Vec::new();
        if let Some(backdrop) = &self.backdrop {
            stirred = backdrop.stirred(&self.main, reach);
            pinned = backdrop.faults(&self.main);
        }
        self.main.wake(&stirred, reach);
        if self.doze.is_on() {
            // A cell that is gone may have been keeping a dozing neighbour's offspring down.
            pinned = self.main.unsettled_bounds();
        }
        let absent = self.main.hold(&pinned, reach);
        if let Some(backdrop) = &self.backdrop {
            backdrop.cover_sleepers(&mut self.main);
        }
        self.main.release(&mut self.free_slots);
        self.create(Which::Main, absent)
    }

    fn awake_tiles(&self, which: Which) -> impl Iterator<Item = Owner> {
        let layer = self.scene(which).layer;
        layer.working.iter().filter_map(move |&key| {
            let tile = &layer.tiles[&key];
            (tile.awake_rows() != 0).then_some(Owner { which, key, slot: tile.slot })
        })
    }

    fn list_jobs(&mut self) {
        let mut owners: Vec<Owner> = self.awake_tiles(Which::Main).collect();
        if self.backdrop.is_some() {
            owners.extend(self.awake_tiles(Which::Backdrop));
        }
        owners.sort_unstable_by_key(|owner| owner.slot);

        let mut jobs = std::mem::take(&mut self.plan.jobs);
        jobs.jobs.clear();
        jobs.pieces.clear();
        jobs.corners.clear();
        self.plan.awake_cells = 0;
        for (number, &Owner { which, key, .. }) in owners.iter().enumerate() {
            match self.rule.ranged().filter(|_| self.store.reads_surroundings()) {
                Some(rule) => self.scene(which).add_ranged_step(&mut jobs, key, Surroundings { range: rule.range() }),
                None => self.scene(which).add_step(&mut jobs, key),
            }
            if which == Which::Main {
                let size = self.main.grid.rect(key).size();
                let awake_rows = BAND * i64::from(jobs.jobs[number].awake_rows.count_ones());
                let stepped_rows = if S::SKIPS_ROWS { size.y.min(awake_rows) } else { size.y };
                self.plan.awake_cells += (size.x * stepped_rows) as u64;
            }
        }
        self.plan.owners = owners.into();
        self.plan.jobs = jobs;
        self.plan.is_known_to_store = false;
    }
}
