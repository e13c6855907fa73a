//! Running a pattern backward. Each cell of each earlier generation is a variable, and a SAT solver is asked whether the
//! rule can hold at all of them.

use std::cell::RefCell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, lbool};
use foldhash::HashMap;

use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result, bad_input};
use crate::rule::{Rule, Table, cell};
use crate::units::grouped;
use crate::universe::{Axis, Edges, Pattern, Point, Rect, Universe};

/// The most cells, over all generations, that a question may have. Each takes about 15 KB in the solver.
pub const MAX_UNKNOWNS: u128 = 1 << 16;

/// What an ancestor has to lead to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// The live and dead cells of the rectangle, whatever lies around it.
    RectangleAlone,
    /// The live cells and nothing else, from an ancestor that is within this many cells of them.
    EmptySpace { margin: u16 },
}

#[derive(Debug, Clone)]
pub struct Question {
    /// Only its cells within `rect` count.
    pub universe: Universe,
    pub rect: Rect,
    pub generations: u16,
    pub demand: Demand,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// It has been stepped forward by the reference engine, and does lead there.
    Found(Box<Universe>),
    None,
    Unknown,
}

/// Some of a neighbourhood's cells, and their states, which settle its fate whatever the others are.
#[derive(Clone, Copy)]
struct Reason {
    cells: usize,
    states: usize,
    lives: bool,
}

/// Every reason that has no cell to spare. With all of them as clauses, the solver draws each local conclusion at once.
fn reasons(table: &Table) -> Vec<Reason> {
    // For each set of cells and their states, the fate if it is settled.
    let mut fates: Vec<Option<bool>> = vec![None; 512 * 512];
    let subsets = |cells: usize| {
        std::iter::successors(Some(cells), move |&subset| subset.checked_sub(1).map(|less| less & cells))
    };
    for (cells, states) in (0..512).rev().flat_map(|cells| subsets(cells).map(move |states| (cells, states))) {
        let more = 1 << (cells as u32).trailing_ones();
        fates[512 * cells + states] = match more {
            512 => Some(table.get(states)),
            _ => fates[512 * (cells | more) + states]
                .filter(|&fate| Some(fate) == fates[512 * (cells | more) + (states | more)]),
        };
    }
    let settled = (0..512).flat_map(|cells| subsets(cells).map(move |states| (cells, states)));
    let is_tight = |&(cells, states): &(usize, usize)| {
        (0..9)
            .map(|bit| 1 << bit)
            .all(|spare| cells & spare == 0 || fates[512 * (cells ^ spare) + (states & !spare)].is_none())
    };
    settled
        .filter(is_tight)
        .filter_map(|(cells, states)| Some(Reason { cells, states, lives: fates[512 * cells + states]? }))
        .collect()
}

/// What can be asked many questions about one rule.
pub struct Ancestry {
    rule: Rule,
    /// For even generations, then for odd ones.
    reasons: [Vec<Reason>; 2],
}

struct Patience<'a>(RefCell<&'a mut dyn FnMut() -> bool>);

impl Callbacks for Patience<'_> {
    fn stop(&self) -> bool {
        !self.0.borrow_mut()()
    }
}

impl Question {
    fn target(&self) -> Result<Pattern> {
        self.universe.unfolded_region(self.rect)
    }

    /// Where the cells that matter may lie, so many generations before the end.
    fn zone(&self, live_bounds: Rect, back: u16) -> Rect {
        match self.demand {
            Demand::RectangleAlone => self.rect.grown(back.into()),
            Demand::EmptySpace { margin } => live_bounds.grown(i64::from(margin) + i64::from(self.generations - back)),
        }
    }

    fn ancestor(&self) -> String {
        match self.generations {
            1 => "father".into(),
            2 => "grandfather".into(),
            generations => format!("ancestor {generations} generations back"),
        }
    }

    /// Exactly what an answer means.
    pub fn describe(&self, answer: &Answer) -> String {
        let (ancestor, Point { x: width, y: height }) = (self.ancestor(), self.rect.size());
        let topology = self.universe.topology;
        let covers_board = |margin: u16| {
            let bounds = self.target().ok().and_then(|target| target.bounds());
            i64::from(margin) >= topology.size.reach()
                || bounds.is_some_and(|bounds| bounds.grown(margin.into()).encloses(topology.board()))
        };
        match (answer, self.demand) {
            (Answer::Unknown, _) => format!("Unknown: the search stopped before it found or ruled out any {ancestor}."),
            (Answer::Found(found), demand) => format!(
                "Found one {ancestor}, with {} cells. Stepping it gives {}.",
                grouped(found.cells.population()),
                match demand {
                    Demand::RectangleAlone => format!("this {width} x {height} rectangle, and perhaps more around it"),
                    Demand::EmptySpace { .. } => "this pattern and nothing else".into(),
                }
            ),
            (Answer::None, Demand::RectangleAlone) if !topology.is_plane() => format!(
                "None: on the grid {topology}, nothing that has this {width} x {height} rectangle here has any {ancestor}."
            ),
            (Answer::None, Demand::RectangleAlone) => format!(
                "None: no pattern that contains this {width} x {height} rectangle, dead cells included, has any {ancestor}.{}",
                if self.generations == 1 { " It is an orphan, so each such pattern is a Garden of Eden." } else { "" }
            ),
            (Answer::None, Demand::EmptySpace { margin }) if topology.is_finite() && covers_board(margin) => {
                format!("None: on the grid {topology}, it has no {ancestor}.")
            }
            (Answer::None, Demand::EmptySpace { margin }) => format!(
                "None: no {ancestor} that lies within a margin of {margin} around the pattern gives it and nothing else. A larger one is not ruled out."
            ),
        }
    }
}

impl Ancestry {
    pub fn new(rule: Rule) -> Result<Self> {
        rule.check_plain("finding a parent")?;
        Ok(Self { rule, reasons: rule.map_phases(reasons) })
    }

    /// The question's universe must have this rule. If `keep_going` says no, the answer is unknown.
    pub fn answer(&self, question: &Question, keep_going: &mut dyn FnMut() -> bool) -> Result<Answer> {
        let (Universe { topology, generation, .. }, depth) = (&question.universe, question.generations);
        let too_large = || {
            bad_input!("the question is too large: the limit is {} cells over all generations", grouped(MAX_UNKNOWNS))
        };
        let is_vast = question.rect.area() > MAX_UNKNOWNS
            && (question.universe.background.is_some() || question.universe.soup.is_some());
        let target = if is_vast { Err(too_large()) } else { question.target() }?;
        let zone = |back: u16| question.zone(target.bounds().unwrap_or(Rect::square(question.rect.centre(), 1)), back);
        let board_area = topology.board().area();
        if (1..=depth).map(|back| zone(back).area().min(board_area)).sum::<u128>() > MAX_UNKNOWNS
            || zone(0).area() > 64 * MAX_UNKNOWNS
        {
            return Err(too_large());
        }
        let (wanted, is_odd) = (topology.wrap(&target), |back: u16| generation.bit(0) ^ (back % 2 == 1));

        let mut solver = Solver::new(Default::default(), Patience(RefCell::new(keep_going)));
        let always = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![always]);
        let cells_of = |rect: Rect| {
            // Twice round every way covers the board, however its edges are joined.
            let covers = Axis::BOTH.into_iter().all(|axis| (1..=rect.size()[axis] / 2).contains(&topology.size[axis]));
            let rect = if covers && topology.edges != Edges::Dead { topology.board() } else { rect };
            let mut cells: Vec<Point> = rect.points().filter_map(|cell| topology.fold(cell)).collect();
            cells.sort_unstable_by_key(Point::reading_order);
            cells.dedup();
            cells
        };
        let known = |cell: Point| (cell, if wanted.contains(cell) { always } else { !always });
        let mut later: Vec<(Point, Lit)> = cells_of(zone(0)).into_iter().map(known).collect();
        for back in 1..=depth {
            let earlier: Vec<(Point, Lit)> =
                cells_of(zone(back)).into_iter().map(|cell| (cell, Lit::new(solver.new_var_default(), true))).collect();
            let by_cell: HashMap<Point, Lit> = earlier.iter().copied().collect();
            for &(cell, outcome) in &later {
                if solver.cb().stop() {
                    return Ok(Answer::Unknown);
                }
                let state =
                    |near: Point| topology.fold(near).and_then(|near| by_cell.get(&near)).copied().unwrap_or(!always);
                let around: Vec<Lit> = Rect::square(cell, 1).grown(1).points().map(state).collect();
                for reason in &self.reasons[usize::from(is_odd(back))] {
                    let given = around.iter().zip(0..).filter(|(_, at)| reason.cells & cell::NW >> at != 0);
                    let unless = given.map(|(&state, at)| state.apply_sign(reason.states & cell::NW >> at == 0));
                    solver.add_clause_reuse(&mut unless.chain([outcome.apply_sign(reason.lives)]).collect());
                }
            }
            later = earlier;
        }
        let verdict = solver.solve_limited(&[]);
        if verdict != lbool::TRUE {
            return Ok(if verdict == lbool::FALSE { Answer::None } else { Answer::Unknown });
        }

        // Before generation 0, only a B0 rule's parity has to be kept.

        let generation = if *generation >= depth.into() {
            generation - depth
        } else {
            u8::from(is_odd(depth) && self.rule.alternates()).into()
        };
        let cells =
            later.iter().filter(|(_, state)| solver.value_lit(*state) == lbool::TRUE).map(|&(cell, _)| cell).collect();
        let ancestor = Universe { rule: self.rule, topology: *topology, generation, cells, ..Universe::default() };
        let mut reference = Resources::default().start(EngineKind::Reference, &ancestor)?;
        reference.advance(depth.into())?;
        let reached = Question { universe: reference.snapshot(Rect::EVERYTHING)?, ..*question };
        match question.demand {
            Demand::RectangleAlone if reached.target()? == target => Ok(Answer::Found(Box::new(ancestor))),
            Demand::EmptySpace { .. } if reached.universe.cells == wanted => Ok(Answer::Found(Box::new(ancestor))),
            _ => Err(Error::Failure("the solver's answer does not lead to the pattern".into())),
        }
    }
}
