//! The agars that a hunt has found, and the verdict on every state that it has met.
//!
//! Most survivors of the sieve have been met before, and cost one lookup. The others are moved to a standard place,
//! where most have been met too. Only what is left is judged, and each verdict also settles the other phases and
//! orientations of its state.

use foldhash::HashMap;
use rayon::prelude::*;

use super::judge::{Find, Judge, Verdict};
use super::plan::Sifted;
use super::unit::Unit;
use crate::analysis::budget::Attempt;

/// States whose verdict is remembered; about 100 MB of them.
const MOST_REMEMBERED: usize = 1 << 19;
/// The survivors that a thread looks up at a time.
const LOOKUPS_AT_ONCE: usize = 1 << 12;

/// What a state has turned out to be.
#[derive(Clone, Copy)]
enum Outcome {
    /// The find with this index.
    Agar(usize),
    Scattering,
}

/// A soup that the sieve has kept.
struct Survivor<'a> {
    /// In its batch.
    number: u32,
    rows: &'a [u32],
    outcome: Option<Outcome>,
}

#[derive(Default)]
pub struct Catalogue {
    finds: Vec<Find>,
    by_unit: HashMap<Unit, usize>,
    /// By the rows of each state.
    outcomes: HashMap<Box<[u32]>, Outcome>,
}

impl Catalogue {
    /// A find that came from a batch that was stopped has not been counted, and is left out.
    pub fn finds(&self) -> impl Iterator<Item = &Find> {
        self.finds.iter().filter(|find| find.count > 0)
    }

    /// Counts the agars among the survivors of the batch that began with `first_soup`. If this halts, none is counted.
    pub fn count(&mut self, judge: &Judge, sifted: &Sifted, first_soup: u64) -> Attempt<()> {
        let records = sifted.survivors.par_chunks_exact(judge.plan.survivor_words()).with_min_len(LOOKUPS_AT_ONCE);
        let survivors = records.map(|record| {
            let rows = &record[1..];
            Survivor { number: record[0], rows, outcome: self.outcomes.get(rows).copied() }
        });
        let (known, mut new): (Vec<_>, Vec<_>) = survivors.partition(|survivor| survivor.outcome.is_some());
        self.settle(judge, &mut new)?;

        for survivor in known.iter().chain(&new) {
            if let Some(Outcome::Agar(index)) = survivor.outcome {
                let find = &mut self.finds[index];
                find.count += 1;
                find.first_soup = find.first_soup.min(first_soup + u64::from(survivor.number));
            }
        }
        Ok(())
    }

    /// Gives each survivor its outcome. States that differ only in their place are judged once.
    fn settle(&mut self, judge: &Judge, survivors: &mut [Survivor]) -> Attempt<()> {
        if self.outcomes.len() > MOST_REMEMBERED {
            self.outcomes.clear();
        }
        let placed: Vec<Box<[u32]>> =
            survivors.par_iter().map(|survivor| judge.in_standard_place(survivor.rows)).collect();
        let mut unjudged: Vec<&[u32]> = placed.iter().map(AsRef::as_ref).filter(|state| self.is_new(state)).collect();
        unjudged.sort_unstable();
        unjudged.dedup();
        self.judge_in_rounds(judge, &unjudged)?;

        for (survivor, state) in survivors.iter_mut().zip(&placed) {
            let outcome = self.outcomes[state];
            survivor.outcome = Some(outcome);
            self.outcomes.insert(survivor.rows.into(), outcome);
        }
        Ok(())
    }

    fn is_new(&self, state: &[u32]) -> bool {
        !self.outcomes.contains_key(state)
    }

    /// A verdict may settle hundreds of the states that are waiting, so few are judged at a time for as long as that
    /// pays. Otherwise the rounds grow, to keep every thread busy.
    fn judge_in_rounds(&mut self, judge: &Judge, mut waiting: &[&[u32]]) -> Attempt<()> {
        let mut round_size = 2;
        while !waiting.is_empty() {
            let (round, rest) = waiting.split_at(round_size.min(waiting.len()));
            waiting = rest;
            let open: Vec<&[u32]> = round.iter().copied().filter(|state| self.is_new(state)).collect();
            let is_partly_settled = (2..round.len()).contains(&open.len());
            round_size = if is_partly_settled { (round_size / 2).max(2) } else { 2 * round_size };
            for (&state, verdict) in open.iter().zip(judge.verdicts(&open)?) {
                self.record(judge, state, verdict)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, judge: &Judge, state: &[u32], verdict: Verdict) -> Attempt<()> {
        let outcome = match verdict.unit {
            Some(unit) => Outcome::Agar(self.index_of(judge, unit)?),
            None => Outcome::Scattering,
        };
        self.outcomes.insert(state.into(), outcome);
        self.outcomes.extend(verdict.alike.into_iter().map(|alike| (alike, outcome)));
        Ok(())
    }

    /// The index of an agar among the finds. One that is new is added.
    fn index_of(&mut self, judge: &Judge, unit: Unit) -> Attempt<usize> {
        if let Some(&index) = self.by_unit.get(&unit) {
            return Ok(index);
        }
        let index = self.finds.len();
        self.finds.push(judge.confirmed(&unit)?);
        self.by_unit.insert(unit, index);
        Ok(index)
    }
}
