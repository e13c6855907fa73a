//! Hunting for agars: soups by the million on one small torus.
//!
//! A sieve, on the GPU or with SIMD, runs each soup until it cycles, and drops those that plainly are not agars.
//! Each distinct state that is left is judged once.

mod cpu;
mod gpu;
mod judge;
mod unit;

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
pub use gpu::source as shader_source;
use judge::{Judge, Verdict};
use rayon::prelude::*;
use unit::Unit;

use super::Identity;
use super::budget::{Attempt, if_affordable};
use crate::engine::{EngineKind, Resources, Task, Ticker};
use crate::error::{Error, Result, bad_input};
use crate::rule::Rule;
use crate::universe::{Background, Edges, Isometry, Point, Rect, Soup, Symmetry, Topology, Universe};

/// A row is one word.
pub const MAX_SIDE: i64 = 32;
/// Soups are made sixteen at a time, and the groups are numbered in one word.
pub const MAX_SOUPS: u64 = GROUP << 32;
const GROUP: u64 = 16;
/// A soup is watched for this many generations, then twice as many, and so on up to the last.
const FIRST_SPAN: u32 = 8;
const LAST_SPAN: u32 = 4096;
/// Batches grow until they take this long, which no display minds.
const BATCH_TIME: Duration = Duration::from_millis(40);
const BATCH_SIZES: [u64; 2] = [GROUP, 1 << 20];
/// States whose verdict is remembered; about 100 MB of them.
const MOST_REMEMBERED: usize = 1 << 19;
/// With fewer soups than this, the CPU has finished before a GPU has started.
const WORTH_OPENING_GPU: u64 = 20_000_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub rule: Rule,
    pub torus: Topology,
    pub soup: Soup,
    pub symmetry: Symmetry,
    pub soups: u64,
}

impl Plan {
    pub fn check(&self) -> Result<()> {
        let Point { x: width, y: height } = self.torus.size;
        self.rule.check_plain("a hunt")?;
        if !self.torus.is_torus() {
            Err(bad_input!("a hunt runs only on a finite torus, shifted or not, and {} is not one", self.torus))
        } else if width.max(height) > MAX_SIDE {
            Err(bad_input!("a hunt needs a torus of at most {MAX_SIDE} x {MAX_SIDE}, not {}", self.torus))
        } else if self.symmetry == Symmetry::QuarterTurn && width != height {
            Err(bad_input!("quarter-turn symmetry needs a square torus, not {width} x {height}"))
        } else if self.soups > MAX_SOUPS {
            Err(bad_input!("the limit is 2^36 soups for one seed"))
        } else {
            Ok(())
        }
    }

    fn size(&self) -> [u32; 2] {
        [self.torus.size.x as u32, self.torus.size.y as u32]
    }

    /// Each from 0 up to its side.
    fn shift(&self) -> [u32; 2] {
        let shift = if let Edges::Torus { shift } = self.torus.edges { shift } else { Point::ZERO };
        [shift.x.rem_euclid(self.torus.size.x) as u32, shift.y.rem_euclid(self.torus.size.y) as u32]
    }

    /// For each cell, the number of the first cell that the symmetry makes equal to it.
    fn sources(&self) -> Vec<u32> {
        let board = Rect::sized(Point::ZERO, self.torus.size);
        let source = |cell: Point| {
            let images = self.symmetry.turns().iter().fold(vec![cell], |cells, &turn| {
                cells.iter().flat_map(|&cell| [cell, Isometry::laying(board, turn, Point::ZERO).point(cell)]).collect()
            });
            images.iter().map(|image| (image.y * board.max.x + image.x) as u32).min().unwrap_or(0)
        };
        board.points().map(source).collect()
    }
}

/// What a sieve kept of a batch.
#[derive(Default)]
struct Sifted {
    /// For each survivor, its number in the batch and then its rows.
    survivors: Vec<u32>,
    unsettled: u64,
    generations: u64,
}

enum Sieve {
    Cpu(cpu::Sieve),
    Gpu(gpu::Sieve),
}

/// One agar, whatever its phase, place and orientation.
#[derive(Debug, Clone)]
pub struct Find {
    /// Its smallest unit, on a torus of that size.
    pub unit: Universe,
    pub identity: Identity,
    pub count: u64,
    /// The number of the first soup that made it.
    pub first_soup: u64,
}

impl Find {
    pub fn name(&self) -> String {
        let (period, size) = (self.identity.period.clone().unwrap_or_default(), self.unit.topology.size);
        format!("Period-{period} {}, {} x {}", self.identity.kind, size.x, size.y)
    }

    pub fn endless(&self) -> Result<Universe> {
        let background = Some(Background::agar(self.unit.topology, &self.unit.cells)?);
        Ok(Universe { background, ..Universe::plane(self.unit.rule, Default::default()) })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub soups: u64,
    /// Soups that had not cycled after 8,184 generations.
    pub unsettled: u64,
    /// Over all soups.
    pub generations: u64,
}

pub struct Hunt {
    plan: Plan,
    sieve: Sieve,
    /// One that is being compiled, to take over from the CPU's.
    coming_sieve: Option<Task<Result<gpu::Sieve>>>,
    resources: Resources,
    ticker: Arc<Ticker>,
    batch: u64,
    totals: Totals,
    finds: Vec<Find>,
    by_unit: HashMap<Unit, usize>,
    /// The find that each state is, if it is one.
    verdicts: HashMap<Box<[u32]>, Option<usize>>,
}

impl Hunt {
    pub fn new(plan: Plan, engine: EngineKind, resources: &Resources) -> Result<Self> {
        plan.check()?;
        let mut coming_sieve = None;
        let gpu_sieve = match engine {
            EngineKind::Cpu => None,
            EngineKind::Gpu => Some(gpu::Sieve::new(&resources.gpu, &plan)),
            EngineKind::Auto => match resources.gpu.if_worthwhile(plan.soups >= WORTH_OPENING_GPU) {
                // A large sieve takes DirectX seconds to compile, which the CPU can spend on soups.
                Some(gpu) if gpu.serves_threads() && !resources.gpu.is_named() => {
                    let (source, plan) = (resources.gpu.clone(), plan.clone());
                    coming_sieve = Some(Task::spawn(move || gpu::Sieve::new(&source, &plan)));
                    None
                }
                gpu => gpu.map(|_| gpu::Sieve::new(&resources.gpu, &plan)),
            },
            other => return Err(bad_input!("a hunt runs on the gpu or the cpu, not on {other}")),
        };
        let sieve = match gpu_sieve {
            None => Sieve::Cpu(cpu::Sieve::new(&plan)),
            Some(Err(error @ Error::Untrusted(_))) => {
                resources.gpu.warn_if_untrusted(&error, "the CPU");
                Sieve::Cpu(cpu::Sieve::new(&plan))
            }
            Some(sieve) => Sieve::Gpu(sieve?),
        };
        let (totals, finds, by_unit, verdicts) = Default::default();
        let ticker = Arc::new(Ticker::new(&plan.rule));
        Ok(Self {
            plan,
            sieve,
            coming_sieve,
            ticker,
            resources: resources.clone(),
            batch: BATCH_SIZES[0],
            totals,
            finds,
            by_unit,
            verdicts,
        })
    }

    pub fn engine(&self) -> EngineKind {
        if matches!(self.sieve, Sieve::Gpu(_)) { EngineKind::Gpu } else { EngineKind::Cpu }
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn is_done(&self) -> bool {
        self.totals.soups >= self.plan.soups
    }

    /// The longest periods first, and of those the commonest.
    pub fn finds(&self) -> Vec<&Find> {
        let mut finds: Vec<&Find> = self.finds.iter().filter(|find| find.count > 0).collect();
        finds.sort_by_key(|find| (std::cmp::Reverse((&find.identity.period, find.count)), find.first_soup));
        finds
    }

    /// Runs some more soups, as a rule for a few hundredths of a second. If `keep_going` says no, they do not count.
    pub fn go_on(&mut self, keep_going: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        match self.coming_sieve.take_if(|task| task.is_done()).map(Task::wait) {
            Some(Ok(sieve)) => {
                self.batch = self.batch.min(sieve.capacity());
                self.sieve = Sieve::Gpu(sieve);
            }
            Some(Err(error)) => self.resources.gpu.warn_if_untrusted(&error, "the CPU"),
            None => {}
        }
        let (first, began) = (self.totals.soups, Instant::now());
        let (first_group, soups) = ((first / GROUP) as u32, self.batch.min(self.plan.soups - first) as u32);
        let sifted = match &self.sieve {
            Sieve::Cpu(sieve) => sieve.sift(first_group, soups),
            Sieve::Gpu(sieve) => sieve.sift(first_group, soups)?,
        };
        let survivors = sifted.survivors.par_chunks_exact(self.plan.torus.size.y as usize + 1).with_min_len(1 << 12);
        let verdicts = &self.verdicts;
        let (known, unknown): (Vec<_>, Vec<_>) = survivors
            .map(|survivor| (survivor, verdicts.get(&survivor[1..]).copied()))
            .partition(|(_, verdict)| verdict.is_some());
        let judged = self.judge(unknown.iter().map(|(survivor, _)| &survivor[1..]).collect(), keep_going);
        let Some(judged) = if_affordable(judged)? else { return Ok(()) };
        let known = known.into_iter().map(|(survivor, verdict)| (survivor, verdict.flatten()));
        for (survivor, verdict) in known.chain(unknown.into_iter().map(|(survivor, _)| survivor).zip(judged)) {
            if let Some(find) = verdict.map(|number| &mut self.finds[number]) {
                (find.count, find.first_soup) = (find.count + 1, find.first_soup.min(first + u64::from(survivor[0])));
            }
        }
        self.totals.soups += u64::from(soups);
        self.totals.unsettled += sifted.unsettled;
        self.totals.generations += sifted.generations;
        let wanted = if began.elapsed() < BATCH_TIME {
            2 * self.batch
        } else if began.elapsed() > 3 * BATCH_TIME {
            self.batch / 2
        } else {
            self.batch
        };
        let most = if let Sieve::Gpu(sieve) = &self.sieve { sieve.capacity() } else { u64::MAX };
        self.batch = wanted.clamp(BATCH_SIZES[0], BATCH_SIZES[1].min(most));
        Ok(())
    }

    /// The verdict on each state. States that differ only in their place are judged once.
    fn judge(&mut self, states: Vec<&[u32]>, keep_going: &(dyn Fn() -> bool + Sync)) -> Attempt<Vec<Option<usize>>> {
        if self.verdicts.len() > MOST_REMEMBERED {
            self.verdicts.clear();
        }
        let judge = Judge { plan: &self.plan, resources: &self.resources, ticker: &self.ticker, keep_going };
        let placed: Vec<Box<[u32]>> = states.par_iter().map(|state| judge.in_standard_place(state)).collect();
        let mut fresh: Vec<&[u32]> =
            placed.iter().map(|state| &**state).filter(|&state| !self.verdicts.contains_key(state)).collect();
        fresh.sort_unstable();
        fresh.dedup();
        let (mut waiting, mut round) = (&fresh[..], 2);
        while !waiting.is_empty() {
            // A verdict may settle hundreds of other states, so few are judged at a time for as long as that pays.
            let next = waiting.split_off(..round.min(waiting.len())).unwrap_or_default();
            let open: Vec<&[u32]> = next.iter().copied().filter(|&state| !self.verdicts.contains_key(state)).collect();
            round = if open.len() == next.len() || open.len() < 2 { 2 * round } else { (round / 2).max(2) };
            for (state, Verdict { unit, alike }) in open.iter().zip(judge.verdicts(&open)?) {
                let find = match unit {
                    Some(unit) if !self.by_unit.contains_key(&unit) => {
                        self.finds.push(judge.confirmed(&unit)?);
                        self.by_unit.insert(unit, self.finds.len() - 1);
                        Some(self.finds.len() - 1)
                    }
                    unit => unit.map(|unit| self.by_unit[&unit]),
                };
                self.verdicts.extend(alike.into_iter().chain([(*state).into()]).map(|state| (state, find)));
            }
        }
        let verdicts: Vec<Option<usize>> = placed.iter().map(|state| self.verdicts[state]).collect();
        self.verdicts.extend(states.into_iter().map(Box::from).zip(verdicts.iter().copied()));
        Ok(verdicts)
    }
}
