//! `agarium compare`

use clap::Args;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde_json::json;

use super::input::Input;
use super::output;
use super::progress::Progress;
use super::values;
use super::{Exit, Hardware, Outcome};
use crate::Result;
use crate::engine::compare::{
    self, CUBE_SIDE, MOST_CUBES, Pair, Verdict, reference_cost, window_generations, window_side,
};
use crate::engine::{Engine, EngineKind};
use crate::error::bad_input;
use crate::units::{exact, grouped, parse_generations};
use crate::universe::{Change, Pattern, Point, Universe};

/// Cell updates that take the reference a few minutes, and cells that it can hold with ease.
const MOST_REFERENCE_UPDATES: f64 = 3e10;
const MOST_REFERENCE_CELLS: f64 = 1e8;
const DEFAULT_WINDOWS: u16 = 16;

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    input: Input,
    /// How many generations, like 1000 or 1e6
    #[arg(long, value_name = "N", value_parser = parse_generations, allow_hyphen_values = true)]
    gens: BigUint,
    /// Compare and report every K generations as well as at the end
    #[arg(long, value_name = "K", value_parser = values::interval)]
    every: Option<BigUint>,
    /// The engine to check
    #[arg(long, value_enum, default_value_t = EngineKind::Gpu)]
    engine: EngineKind,
    /// The engine to check it against
    #[arg(long, value_enum, default_value_t = EngineKind::Reference)]
    against: EngineKind,
    /// Check only this many windows against the reference. A board too big for the reference gets 16
    #[arg(long, value_name = "WINDOWS", conflicts_with_all = ["against", "full", "plant"], value_parser = clap::value_parser!(u16).range(1..))]
    sample: Option<u16>,
    /// Compare every cell, however long it takes
    #[arg(long)]
    full: bool,
    /// Toggle this cell in the first engine only, to see the comparison fail
    #[arg(long, value_name = "X,Y", value_parser = values::offset, allow_hyphen_values = true)]
    plant: Option<Point>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: Hardware,
}

enum Method {
    Whole(Box<Pair>),
    Sampled(Box<dyn Engine>, u16),
}

impl Compare {
    /// How many windows to sample, or `None` to compare every cell.
    fn windows(&self, universe: &Universe) -> Option<u16> {
        let area =
            if universe.topology.is_finite() { Some(universe.topology.board()) } else { universe.cells.bounds() };
        let cells = area.unwrap_or_default().area() as f64;
        // The reference takes ten times as long over a cell with three planes through it.
        let cells = if universe.rule.is_3d() { 10.0 * cells } else { cells };
        let updates = cells * self.gens.to_f64().unwrap_or(f64::MAX) * reference_cost(&universe.rule) as f64;
        let is_heavy = cells > MOST_REFERENCE_CELLS || updates > MOST_REFERENCE_UPDATES;
        let may_sample = self.against == EngineKind::Reference && !self.full && self.plant.is_none();
        if self.sample.is_none() && is_heavy && may_sample { Some(DEFAULT_WINDOWS) } else { self.sample }
    }

    pub fn execute(&self) -> Outcome {
        let universe = self.input.load(false)?.universe;
        let resources = self.hardware.resources();
        let start = |universe: &Universe| {
            Ok([resources.start_exactly(self.engine, universe)?, resources.start_exactly(self.against, universe)?])
        };
        let mut method = match self.windows(&universe) {
            Some(windows) => Method::Sampled(resources.start_exactly(self.engine, &universe)?, windows),
            None => Method::Whole(Box::new(Pair::new(&universe, &start)?)),
        };
        if let Some(cell) = self.plant
            && let Method::Whole(pair) = &mut method
        {
            let cell = match universe.topology.torus_3d() {
                Some(torus_3d) => torus_3d.point([cell.x, cell.y, 0]),
                None => {
                    universe.topology.fold(cell).ok_or_else(|| bad_input!("the cell to plant is outside the grid"))?
                }
            };
            pair.engines[0].edit(&Change::toggle(Pattern::from_iter([cell])))?;
        }

        let first = &universe.generation;
        let last = first + &self.gens;
        let mut progress = Progress::new(first, &self.gens);
        let mut next = first.clone();
        loop {
            let verdict = match &mut method {
                Method::Whole(pair) => pair.check_at(&next, &start),
                Method::Sampled(engine, windows) => sample_at(&mut **engine, &next, *windows, &mut progress),
            };
            let verdict = verdict.map_err(Exit::while_running)?;
            let equal = verdict.differing.is_empty();
            if !equal || next == last || (self.every.is_some() && next != *first) {
                progress.hide();
                self.report(&verdict, &method, &universe)?;
            }
            if !equal || next == last {
                return if equal { Ok(()) } else { Err(Exit::Different) };
            }
            progress.show(&next);
            // Checks thin out as the run goes on, and a difference is traced back from where it is seen.
            let interval = self.every.clone().unwrap_or_else(|| ((&next - first) / 4u32).max(67u32.into()));
            next = (next + interval).min(last.clone());
        }
    }

    fn report(&self, verdict: &Verdict, method: &Method, universe: &Universe) -> Outcome {
        let torus_3d = universe.topology.torus_3d();
        let coordinates = |cell: Point| torus_3d.map_or(vec![cell.x, cell.y], |torus_3d| torus_3d.cell(cell).to_vec());
        let count = verdict.differing.population();
        let cell = verdict.differing.first_cell().map(coordinates);
        let windows = if let Method::Sampled(_, windows) = method { Some(*windows) } else { None };
        if self.json {
            return output::line(json!({
                "equal": cell.is_none(),
                "generation": exact(&verdict.generation),
                "differing_cells": exact(count),
                "first_difference": cell,
                "sampled": windows.is_some(),
            }));
        }
        let pair = format!("{} and {}", self.engine, self.against);
        let generation = grouped(&verdict.generation);
        let scope = windows.map_or("every cell compared".into(), |windows| {
            let side = window_side(&universe.rule);
            let followed = match window_generations(&universe.rule) {
                1 => "generation".into(),
                count => format!("{count} generations"),
            };
            let samples = match torus_3d {
                Some(_) => format!("{} cubes of side {CUBE_SIDE}", MOST_CUBES.min(windows.into())),
                None => format!("{windows} windows of {side} x {side}"),
            };
            format!("sampled: {samples}, each exact over its last {followed}; --full compares every cell")
        });
        output::line(match cell {
            None => format!("generation {generation}: {pair} agree ({scope})"),
            Some(cell) => format!(
                "generation {generation}: {pair} differ. Wrong cells: {}, the first at {} ({scope})",
                grouped(count),
                cell.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
            ),
        })
    }
}

fn sample_at(engine: &mut dyn Engine, generation: &BigUint, windows: u16, progress: &mut Progress) -> Result<Verdict> {
    let followed =
        (generation - engine.generation()).to_u64().unwrap_or(u64::MAX).min(window_generations(engine.rule()));
    progress.advance(engine, &(generation - followed))?;
    compare::check_samples(engine, windows.into(), followed)
}
