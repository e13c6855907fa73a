//! Running a pattern backward.
//!
//! Each cell of each earlier generation is a variable. For every cell, clauses say that the rule takes its
//! neighbourhood in one generation to its state in the next. A SAT solver is asked whether all of them can hold, and
//! the reference engine then steps whatever it finds.

mod implicants;
mod question;

use std::cell::RefCell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, lbool};
use foldhash::HashMap;
use implicants::{Implicant, prime_implicants};
pub use question::{Answer, Demand, Question};

use super::live_cells::rule_without_marks;
use super::sets::cells_around;
use crate::engine::{EngineKind, KeepGoing, Resources};
use crate::error::{Error, Result, bad_input};
use crate::rule::{BinaryRule, Rule, cell};
use crate::units::grouped;
use crate::universe::{Axis, Edges, Pattern, Point, Rect, Topology, Universe};

/// The most cells, over all generations, that a question may have. Each takes about 15 KB in the solver.
pub const MAX_UNKNOWNS: u128 = 1 << 16;

/// What can be asked many questions about one rule.
pub struct Ancestry {
    rule: BinaryRule,
    /// For even generations, then for odd ones.
    implicants: [Vec<Implicant>; 2],
}

impl Ancestry {
    /// Under a rule with marks, the questions are about its live cells.
    pub fn new(rule: Rule) -> Result<Self> {
        let rule = rule_without_marks(&rule, "finding a parent")?;
        Ok(Self { implicants: rule.map_phases(prime_implicants), rule })
    }

    /// The question's universe must have this rule. If `keep_going` says no, the answer is unknown.
    pub fn answer(&self, question: &Question, keep_going: &mut dyn FnMut() -> bool) -> Result<Answer> {
        let target = affordable_target(question)?;
        let topology = question.universe.topology;
        let mut formula = Formula::new(topology, keep_going);
        let mut later = formula.known_cells(question.zone(&target, 0), &topology.wrap(&target));
        for back in 1..=question.generations {
            let earlier = formula.unknown_cells(question.zone(&target, back));
            let implicants = &self.implicants[usize::from(question.is_odd(back))];
            if !formula.require_step(&earlier, &later, implicants) {
                return Ok(Answer::Unknown);
            }
            later = earlier;
        }

        let verdict = formula.solver.solve_limited(&[]);
        if verdict == lbool::FALSE {
            return Ok(Answer::None);
        } else if verdict != lbool::TRUE {
            return Ok(Answer::Unknown);
        }
        let ancestor = self.ancestor(question, formula.live_cells(&later));
        if !leads_to(&ancestor, question, &target)? {
            return Err(Error::Failure("the solver's answer does not lead to the pattern".into()));
        }
        Ok(Answer::Found(Box::new(Universe { rule: question.universe.rule.clone(), ..ancestor })))
    }

    fn ancestor(&self, question: &Question, cells: Pattern) -> Universe {
        let Universe { topology, generation, .. } = &question.universe;
        let generation = if *generation >= question.generations.into() {
            generation - question.generations
        } else {
            // Before generation 0, only a B0 rule's parity has to be kept.
            u8::from(question.is_odd(question.generations) && self.rule.alternates()).into()
        };
        Universe { topology: *topology, generation, ..Universe::plane(self.rule.into(), cells) }
    }
}

/// The question's target, unless the question has too many cells.
fn affordable_target(question: &Question) -> Result<Pattern> {
    let too_large =
        || bad_input!("the question is too large: the limit is {} cells over all generations", grouped(MAX_UNKNOWNS));
    // Even spelling out the target would cost too much.
    if !question.universe.fill.is_vacuum() && question.rect.area() > MAX_UNKNOWNS {
        return Err(too_large());
    }
    let target = question.target()?;
    let area = |back: u16| question.zone(&target, back).area();
    let board_area = question.universe.topology.board().area();
    let unknowns: u128 = (1..=question.generations).map(|back| area(back).min(board_area)).sum();
    if unknowns > MAX_UNKNOWNS || area(0) > 64 * MAX_UNKNOWNS {
        return Err(too_large());
    }
    Ok(target)
}

/// Whether the reference engine takes `ancestor` to what the question demands.
fn leads_to(ancestor: &Universe, question: &Question, target: &Pattern) -> Result<bool> {
    let mut reference = Resources::default().start(EngineKind::Reference, ancestor)?;
    reference.advance(question.generations.into())?;
    let reached = Question { universe: reference.snapshot(Rect::EVERYTHING)?, ..*question };
    Ok(match question.demand {
        Demand::RectangleAlone => reached.target()? == *target,
        Demand::EmptySpace { .. } => *reached.universe.cells.plane(0) == ancestor.topology.wrap(target),
    })
}

/// Lets the user stop the solver.
struct Interruption<'a>(RefCell<KeepGoing<'a>>);

impl Callbacks for Interruption<'_> {
    fn stop(&self) -> bool {
        !self.0.borrow_mut()()
    }
}

/// A cell of one generation, and the literal that is true if it is live.
#[derive(Clone, Copy)]
struct CellLiteral {
    cell: Point,
    is_live: Lit,
}

struct Formula<'a> {
    solver: Solver<Interruption<'a>>,
    topology: Topology,
    /// A literal that is always true.
    truth: Lit,
}

impl<'a> Formula<'a> {
    fn new(topology: Topology, keep_going: KeepGoing<'a>) -> Self {
        let mut solver = Solver::new(Default::default(), Interruption(RefCell::new(keep_going)));
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, topology, truth }
    }

    /// The cells of a zone, of which just those of `live` are.
    fn known_cells(&self, zone: Rect, live: &Pattern) -> Vec<CellLiteral> {
        let known = |cell: Point| CellLiteral { cell, is_live: self.truth.apply_sign(live.contains(cell)) };
        cells_on_board(&self.topology, zone).into_iter().map(known).collect()
    }

    /// The cells of a zone, each with a new variable.
    fn unknown_cells(&mut self, zone: Rect) -> Vec<CellLiteral> {
        let unknown = |cell: Point| CellLiteral { cell, is_live: Lit::new(self.solver.new_var_default(), true) };
        cells_on_board(&self.topology, zone).into_iter().map(unknown).collect()
    }

    /// Requires that `later` follows from `earlier`, outside which all is dead. It is false if the user stops it.
    fn require_step(&mut self, earlier: &[CellLiteral], later: &[CellLiteral], implicants: &[Implicant]) -> bool {
        let by_cell: HashMap<Point, Lit> = earlier.iter().map(|literal| (literal.cell, literal.is_live)).collect();
        let dead = !self.truth;
        for outcome in later {
            if self.solver.cb().stop() {
                return false;
            }
            let literal_of = |near: Point| by_cell.get(&self.topology.fold(near)?).copied();
            let around: Vec<Lit> = cells_around(outcome.cell, 1).map(|near| literal_of(near).unwrap_or(dead)).collect();
            for implicant in implicants {
                self.solver.add_clause_reuse(&mut clause(implicant, &around, outcome.is_live));
            }
        }
        true
    }

    /// The cells that are live in the solver's answer.
    fn live_cells(&self, cells: &[CellLiteral]) -> Pattern {
        let live = cells.iter().filter(|literal| self.solver.value_lit(literal.is_live) == lbool::TRUE);
        live.map(|literal| literal.cell).collect()
    }
}

/// Either some cell of the implicant is in the other state, or the `outcome` is as it says. The literals `around` are
/// those of the neighbourhood, in reading order.
fn clause(implicant: &Implicant, around: &[Lit], outcome: Lit) -> Vec<Lit> {
    let mut clause = Vec::with_capacity(around.len() + 1);
    for (place, is_live) in around.iter().enumerate() {
        let bit = cell::NW >> place;
        if implicant.known & bit != 0 {
            clause.push(is_live.apply_sign(implicant.live & bit == 0));
        }
    }
    clause.push(outcome.apply_sign(implicant.lives));
    clause
}

/// The cells of the board that a zone covers, each once, in reading order.
fn cells_on_board(topology: &Topology, zone: Rect) -> Vec<Point> {
    // Twice round every way covers the board, however its edges are joined.
    let goes_twice_round = |axis: Axis| (1..=zone.size()[axis] / 2).contains(&topology.size[axis]);
    let covers_board = topology.edges != Edges::Dead && Axis::BOTH.into_iter().all(goes_twice_round);
    let zone = if covers_board { topology.board() } else { zone };
    let mut cells: Vec<Point> = zone.points().filter_map(|cell| topology.fold(cell)).collect();
    cells.sort_unstable_by_key(Point::reading_order);
    cells.dedup();
    cells
}
