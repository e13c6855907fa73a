//! Streams of gliders that pass one another, as the tapes of self-building ships do.
//!
//! One stream is cheap, since its squares come up again further on. Two that run side by side in opposite directions
//! never line up the same way twice, so the work goes with the product of their lengths. Goucher's StreamLife keeps
//! such streams in separate universes. Here a square is cut along an empty diagonal lane, each part is advanced alone,
//! and the two futures are laid over one another.
//!
//! That is exact if the parts never come near. So each part's *reach* is worked out too: the band of lanes with any live
//! cell that its future depends on, in any generation. If the two bands are not clear of each other, the cut is dropped.

use std::ops::Range;

use bytemuck::Pod;

use super::base::visited_in_life;
use super::evolve::{Paused, Worker, second_round_of};
use super::id::{EMPTY, Id};
use super::lanes::{Band, CLEARANCE, Diagonal, Lanes};
use super::leaf::LEAF_LEVEL;
use super::notes::Question;
use crate::universe::Point;
use crate::universe::pattern::node::quadrant;

/// Smaller squares save too little by being cut. The lanes of larger ones would not fit in 32 bits.
pub const CUT_LEVELS: Range<u32> = 9..28;
/// Looking for streams may take one note for this many futures, and whatever the cuts have saved.
const FUTURES_FOR_A_NOTE: i64 = 64;
/// Each level may run this many more notes into debt than the one below, since larger cuts save more.
const DEBT_FOR_A_LEVEL: i64 = 256;
/// Savings count only up to this many notes, so that the looking stops soon after the streams do.
const MOST_SAVED: i64 = 1 << 20;

/// What one thread may spend on looking for streams. Most patterns have none, and must not be slowed.
#[derive(Clone, Default)]
pub struct Budget {
    /// In futures.
    balance: i64,
    /// The notes that the attempt in hand has made, less the work that they saved.
    unsettled: i64,
}

impl Budget {
    pub fn earn(&mut self, futures: u32) {
        self.balance += i64::from(futures);
    }

    fn allows_attempt(&self, level: u32) -> bool {
        self.balance + FUTURES_FOR_A_NOTE * DEBT_FOR_A_LEVEL * i64::from(level - CUT_LEVELS.start) >= 0
    }

    /// Pays for an attempt, and goes back to the one that it was part of.
    fn settle(&mut self, outer_unsettled: i64) {
        let cost = FUTURES_FOR_A_NOTE * std::mem::replace(&mut self.unsettled, outer_unsettled);
        self.balance = (self.balance - cost).min(FUTURES_FOR_A_NOTE * MOST_SAVED);
    }
}

/// The futures of two parts of a square that never come near each other, and the reach of both together.
struct Cut {
    futures: [Id; 2],
    reach: Band,
}

impl Worker<'_> {
    /// The future of a square, if it can be cut in two.
    #[inline(always)]
    pub(super) fn future_by_parts(&mut self, id: Id, level: u32) -> Result<Option<Id>, Paused> {
        if self.cut_levels.contains(&level) && self.budget.allows_attempt(level) {
            self.try_cuts(id, level)
        } else {
            Ok(None)
        }
    }

    #[inline(never)]
    fn try_cuts(&mut self, id: Id, level: u32) -> Result<Option<Id>, Paused> {
        // An attempt that is paused costs nothing, so that it can be taken up again.
        let outer_unsettled = std::mem::take(&mut self.budget.unsettled);
        let mut future = None;
        for diagonal in Diagonal::BOTH {
            if let Some(cut) = self.cut(id, level, diagonal)? {
                // The notes of a cut that holds serve many later ones, so only its savings count.
                self.budget.unsettled = 0;
                future = Some(self.union(cut.futures, level - 1, 1)?);
                break;
            }
        }
        self.budget.settle(outer_unsettled);
        Ok(future)
    }

    /// The answer to a question, which `work_out` gives the first time.
    fn noted<T: Pod>(
        &mut self,
        question: Question,
        work_out: impl FnOnce(&mut Self) -> Result<T, Paused>,
    ) -> Result<T, Paused> {
        let note = self.nodes.note_on(question)?;
        if let Some(answer) = self.nodes.answer_in(note) {
            return Ok(answer);
        }
        self.count_work()?;
        let answer = work_out(self)?;
        self.nodes.write_answer(note, answer);
        self.budget.unsettled += 1;
        Ok(answer)
    }

    fn cut(&mut self, id: Id, level: u32, diagonal: Diagonal) -> Result<Option<Cut>, Paused> {
        let Some(lane) = self.lanes(id, level, diagonal)?.parting() else { return Ok(None) };
        let parts = self.parts(id, level, diagonal, lane)?;
        let mut reaches = [Band { first: 0, last: 0 }; 2];
        let mut futures = [EMPTY; 2];
        for side in self.in_own_order(2) {
            (reaches[side], futures[side]) = self.advance_part(parts[side], level, diagonal)?;
        }
        let [low, high] = reaches;
        Ok((low.last + CLEARANCE <= high.first).then(|| Cut { futures, reach: low.with(high) }))
    }

    /// The reach and the future of one side of a cut. Within a stream that heads one way, no more cuts are looked for.
    fn advance_part(&mut self, id: Id, level: u32, diagonal: Diagonal) -> Result<(Band, Id), Paused> {
        let cut_levels = self.cut_levels.clone();
        if !self.lanes(id, level, diagonal)?.has_both_headings() {
            self.cut_levels = 0..0;
        }
        // A pause ends this worker, so nothing need be put back then.
        let reach = self.reach(id, level, diagonal)?;
        let future = self.run(id, level)?;
        self.cut_levels = cut_levels;
        Ok((reach, future))
    }

    fn lanes(&mut self, id: Id, level: u32, diagonal: Diagonal) -> Result<Lanes, Paused> {
        if id == EMPTY {
            return Ok(Lanes::NONE);
        }
        self.noted(Question::Lanes(id, diagonal), |worker| {
            if level == LEAF_LEVEL {
                return Ok(Lanes::of_leaf(worker.nodes.leaf_plane(id, 0), diagonal));
            }
            let mut lanes = Lanes::NONE;
            for (index, child) in worker.nodes.children(id).into_iter().enumerate() {
                let offset = diagonal.lane(quadrant(index, level));
                lanes = lanes.with(worker.lanes(child, level - 1, diagonal)?.moved(offset));
                if lanes == Lanes::MIXED {
                    break;
                }
            }
            // To have found streams is worth the note, though it may be a smaller square that can be cut.
            worker.budget.unsettled -= i64::from(lanes.has_both_headings());
            Ok(lanes)
        })
    }

    /// The cells below an empty lane, and those above it.
    fn parts(&mut self, id: Id, level: u32, diagonal: Diagonal, lane: i32) -> Result<[Id; 2], Paused> {
        let lanes = self.lanes(id, level, diagonal)?;
        if id == EMPTY || lanes.band().last < lane {
            return Ok([id, EMPTY]);
        }
        if lanes.band().first >= lane {
            return Ok([EMPTY, id]);
        }
        let lane = lanes.same_parting(lane);
        self.noted(Question::Parts { id, diagonal, lane }, |worker| {
            if level == LEAF_LEVEL {
                let leaf = worker.nodes.leaf_plane(id, 0);
                let below = diagonal.mask_below(lane);
                return Ok([worker.nodes.add_leaf(&[leaf & below])?, worker.nodes.add_leaf(&[leaf & !below])?]);
            }
            let children = worker.nodes.children(id);
            let mut below = [EMPTY; 4];
            let mut above = [EMPTY; 4];
            for index in worker.in_own_order(4) {
                let offset = diagonal.lane(quadrant(index, level));
                [below[index], above[index]] = worker.parts(children[index], level - 1, diagonal, lane - offset)?;
            }
            Ok(worker.nodes.join_all([below, above])?)
        })
    }

    /// The cells of both. If that is a new square, cutting has saved working out about `futures_saved` of its size.
    fn union(&mut self, [first, second]: [Id; 2], level: u32, futures_saved: i64) -> Result<Id, Paused> {
        if first == EMPTY || second == EMPTY {
            return Ok(first | second);
        }
        self.noted(Question::Union(first, second), |worker| {
            worker.budget.unsettled -= futures_saved;
            if level == LEAF_LEVEL {
                let leaf = worker.nodes.leaf_plane(first, 0) | worker.nodes.leaf_plane(second, 0);
                return Ok(worker.nodes.add_leaf(&[leaf])?);
            }
            let mut children = worker.nodes.children(first);
            let others = worker.nodes.children(second);
            for index in worker.in_own_order(4) {
                children[index] = worker.union([children[index], others[index]], level - 1, 2 * futures_saved)?;
            }
            Ok(worker.nodes.join(children)?)
        })
    }

    /// The reach of a square that is not empty, over a quarter of its side in generations. It is that of the 13 squares
    /// that its future is put together from.
    fn reach(&mut self, id: Id, level: u32, diagonal: Diagonal) -> Result<Band, Paused> {
        self.noted(Question::Reach(id, diagonal), |worker| {
            let children = worker.nodes.children(id);
            if level == LEAF_LEVEL + 1 {
                let visited = visited_in_life(&worker.nodes, children);
                return Ok(Band::around(&visited, diagonal).expect("the square has cells"));
            }
            if worker.cut_levels.contains(&level)
                && let Some(cut) = worker.cut(id, level, diagonal)?
            {
                return Ok(cut.reach);
            }
            let mut nine = worker.first_round(children)?;
            let early = worker.reach_of_round(&nine, level - 1, diagonal)?.expect("the square has cells");
            worker.recall_all::<LEAF_LEVEL, 9>(&mut nine, level - 1)?;
            let four = worker.nodes.join_all(second_round_of(&nine))?;
            let late = worker.reach_of_round(&four, level - 1, diagonal)?;
            let inset = diagonal.lane(Point::new(1, 1) * (1 << (level - 3)));
            Ok(late.map_or(early, |late| early.with(late.moved(inset))))
        })
    }

    /// The reach of some squares in rows and columns, each of which overlaps the next by half.
    fn reach_of_round(&mut self, round: &[Id], level: u32, diagonal: Diagonal) -> Result<Option<Band>, Paused> {
        let columns = round.len().isqrt();
        let mut all: Option<Band> = None;
        for index in self.in_own_order(round.len()).filter(|&index| round[index] != EMPTY) {
            let corner = Point::new((index % columns) as i64, (index / columns) as i64) * (1 << (level - 1));
            let reach = self.reach(round[index], level, diagonal)?.moved(diagonal.lane(corner));
            all = Some(all.map_or(reach, |all| all.with(reach)));
        }
        Ok(all)
    }

    /// The numbers below `count`. Each thread takes them in another order, so that they share out the work.
    fn in_own_order(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let seat = self.seat.unwrap_or(0);
        let turns = (0..count).map(move |turn| (turn + seat / 2) % count);
        turns.map(move |turn| if seat.is_multiple_of(2) { turn } else { count - 1 - turn })
    }
}
