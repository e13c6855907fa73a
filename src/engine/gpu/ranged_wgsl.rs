//! The kernels of a ranged rule, put together from `shaders/ranged/`, and the scratch memory that they share.
//!
//! A short range fits in a window's margin, so the usual step takes it, for several generations a pass. For a longer
//! one, a square neighbourhood takes two kernels, which slide a sum across and then down, a bit of 32 sums to a word.
//! Any other takes three: row sums, taps on those, and the next states. See [`crate::engine::counting`].

use super::unroll::unrolled;
use super::{adders_wgsl, layered_wgsl, rule_wgsl};
use crate::engine::counting::{Counting, RowSums};
use crate::engine::tiled::job::{BAND, HALO, TILE, WINDOW};
use crate::engine::tiled::store::TILE_ROWS;
use crate::engine::tiled::surroundings::Surroundings;
use crate::rule::Ranged;
use crate::rule::circuit::Gates;
use crate::rule::ranged::{Counts, Tiling};

/// Flags for a dispatch's mode.
pub const IS_ODD: u32 = 1;
pub const HAS_REPORT: u32 = 2;

/// The threads of a workgroup that takes rows or words. It divides a tile's rows.
const ROW_THREADS: usize = 96;
/// The rows that one thread moves on to their next states.
const STRIP_ROWS: usize = 15;
const TEXELS_IN_ROW: usize = 4;
const WORDS_IN_ROW: usize = adders_wgsl::WORDS_IN_ROW as usize;
const TEXELS_IN_PLANE: usize = TILE_ROWS * TEXELS_IN_ROW;
/// The most adders for each count in a window. More would take drivers too long to compile.
const MOST_ADDERS: usize = 48;

macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!("../../../shaders/", $name, ".wgsl"))
    };
}

/// One kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Before the generation that a report is due after, keeps the cells that it will write over.
    Remember,
    /// Sums along each row of the surroundings.
    Across,
    /// Finds counts from the taps. A square needs none.
    Taps,
    /// Writes the next states.
    Finish,
    Report,
}

impl Stage {
    /// Workgroups for each job.
    pub fn groups(self, rule: &Ranged) -> u32 {
        let threads = match self {
            Self::Remember => TEXELS_IN_PLANE,
            Self::Across => Surroundings { range: rule.range() }.height(),
            Self::Taps => TILE_ROWS * WORDS_IN_ROW,
            Self::Finish => return 1,
            Self::Report => TILE_ROWS,
        };
        threads.div_ceil(ROW_THREADS) as u32
    }
}

/// All that a rule's kernels are made from.
pub struct RangedKernels<'a> {
    rule: &'a Ranged,
    surroundings: Surroundings,
    counting: Counting,
}

fn bits_for(largest: usize) -> usize {
    largest.ilog2() as usize + 1
}

/// `item` of each of `items`, with ORs between.
fn any_of<T>(items: impl IntoIterator<Item = T>, zeros: &str, item: impl Fn(T) -> String) -> String {
    items.into_iter().fold(zeros.into(), |so_far, it| format!("{so_far} | {}", item(it)))
}

/// `text`, after the arithmetic of numbers with this many bits.
fn with_numbers(text: &str, bits: usize) -> String {
    format!("const BITS = {bits}u;\n{}", unrolled(&[shader!("ranged/numbers"), text].concat(), "$bit", bits))
}

fn declarations(numbers: &[(&str, usize)]) -> String {
    numbers.iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect()
}

/// Whether the usual step can take a rule. Its report looks two generations on.
pub fn steps_in_windows(rule: &Ranged) -> bool {
    if 2 * rule.range() > HALO || rule.has_state_weights() || rule.tiling() == Tiling::Triangular {
        return false;
    }
    let Counting { kernel, possible, .. } = Counting::new(rule);
    *possible.start() == 0 && adders_wgsl::adders_for(&kernel) <= MOST_ADDERS
}

impl<'a> RangedKernels<'a> {
    pub fn new(rule: &'a Ranged) -> Self {
        Self { rule, surroundings: Surroundings { range: rule.range() }, counting: Counting::new(rule) }
    }

    /// Those of one generation, in order.
    pub fn stepping_stages(&self) -> &'static [Stage] {
        if self.counting.is_plain_square {
            &[Stage::Across, Stage::Finish]
        } else {
            &[Stage::Across, Stage::Taps, Stage::Finish]
        }
    }

    /// About how many times as long one generation takes as a pass of Life's step.
    pub fn cost(&self) -> usize {
        let taps = if self.counting.is_plain_square { 0 } else { self.counting.taps[0].len() + 8 };
        self.surroundings.panels() * self.rule.planes() + taps / 3
    }

    /// What `shaders/ranged/taps.wgsl` reads.
    pub fn tap_texels(&self) -> Vec<[u32; 4]> {
        let corner = self.surroundings.tile_corner();
        let height = self.surroundings.height() as i64;
        let mut texels = Vec::new();
        for tap in self.counting.taps.iter().flatten() {
            let column = corner.x + tap.dx;
            let row = corner.y + tap.dy;
            texels.push([(column * height + row) as u32, row as u32, tap.weight as u32, 0]);
        }
        texels
    }

    /// Of the square around a cell.
    fn side(&self) -> usize {
        2 * self.surroundings.range as usize + 1
    }

    fn run_bits(&self) -> usize {
        bits_for(self.side())
    }

    fn count_bits(&self) -> usize {
        bits_for(self.side().pow(2))
    }

    /// A job's area has its earlier cells, then its sums, and then a square's totals of strips or else the verdicts.
    fn start_of_sums(&self) -> usize {
        self.rule.planes() * TEXELS_IN_PLANE
    }

    fn end_of_sums(&self) -> usize {
        let height = self.surroundings.height();
        if self.counting.is_plain_square {
            return self.start_of_sums() + height * self.run_bits() * TEXELS_IN_ROW;
        }
        self.start_of_sums() + ((self.surroundings.width() + 1) * height).div_ceil(4)
    }

    /// The scratch memory for one job.
    pub fn area_texels(&self) -> usize {
        if self.counting.is_plain_square {
            return self.end_of_sums() + self.surroundings.height() / STRIP_ROWS * self.count_bits() * TEXELS_IN_ROW;
        }
        self.end_of_sums() + 2 * TEXELS_IN_PLANE
    }

    /// Defines `RANGE` and `vacuum`.
    fn basics(&self) -> String {
        let vacuum = |is_odd: bool| u32::from(self.rule.vacuum_state(is_odd)).wrapping_neg() as usize;
        let range = self.rule.range() as usize;
        let numbers = [("RANGE", range), ("EVEN_VACUUM", vacuum(false)), ("ODD_VACUUM", vacuum(true))];
        declarations(&numbers) + shader!("ranged/vacuum")
    }

    fn constants(&self) -> String {
        let numbers = [
            ("IS_ODD", IS_ODD as usize),
            ("HAS_REPORT", HAS_REPORT as usize),
            ("WINDOW", WINDOW as usize),
            ("ROW_THREADS", ROW_THREADS),
            ("STRIP_ROWS", STRIP_ROWS),
            ("STRIPS", TILE_ROWS / STRIP_ROWS),
            ("PLANES", self.rule.planes()),
            ("SIDE", self.side()),
            ("WIDTH", self.surroundings.width()),
            ("HEIGHT", self.surroundings.height()),
            ("PANELS", self.surroundings.panels()),
            ("WEIGHT_BITS", self.counting.weight_bits()),
            ("RUN_BITS", self.run_bits()),
            ("TAPS", self.counting.taps[0].len()),
            ("SUMS", self.start_of_sums()),
            ("TOTALS", self.end_of_sums()),
            ("VERDICTS", self.end_of_sums()),
            ("AREA_TEXELS", self.area_texels()),
        ];
        let mut text = self.basics() + &declarations(&numbers);
        text += &format!("const SUMS_ALTERNATE = {};\n", self.counting.row_sums == RowSums::Alternate);
        text + &format!("const SUMS_TWICE = {};\n", self.counting.row_sums == RowSums::Twice)
    }

    /// Defines `gather`.
    fn gathering(&self) -> String {
        let mut text = "fn weigh(cells: Cells) -> Weights {\nreturn Weights(\n".to_owned();
        for bit in 0..self.counting.weight_bits() {
            let states = self.counting.state_weights.iter().filter(|(_, weight)| weight >> bit & 1 == 1);
            text += &any_of(states, "vec4u()", |(state, _)| format!("is_state(cells, {state}u)"));
            text += ",\n";
        }
        text + ");\n}\n" + shader!("ranged/gather")
    }

    /// Defines `is_born` and `survives`, given `is_between`.
    fn judging(&self) -> String {
        let function = |name: &str, counts: &Counts| {
            let tests = any_of(counts.spans(), "Word()", |span| {
                format!("is_between(count, {}u, {}u)", *span.start() as u32, *span.end() as u32)
            });
            format!("fn {name}(count: Number) -> Word {{ return {tests}; }}\n")
        };
        function("is_born", &self.counting.birth) + &function("survives", &self.counting.survival)
    }

    /// Defines `advanced`, and `next_cells`, which is told which cells will be live.
    fn moving_on(&self) -> String {
        let head = "fn next_cells(cells: Cells, will_live: Word) -> Cells";
        let next_cells = match self.rule.as_generations() {
            None => format!("{head} {{ return Cells(will_live); }}\n"),
            Some(generations) => {
                let body = "let next = next_state(\ncells[$plane],\nwill_live);\nreturn Cells(\nnext.p$plane,\n);";
                format!("{}{head} {{\n{body}\n}}\n", layered_wgsl::word_functions(&generations))
            }
        };
        next_cells + shader!("ranged/advance")
    }

    /// Defines `generation`, as `shaders/evolve.wgsl` needs it, for a rule that [`steps_in_windows`].
    pub fn generation(&self, gates: Gates) -> String {
        // Judging compares a count with the one after the largest.
        let bits = bits_for(*self.counting.possible.end() as usize + 1);
        let counting = with_numbers(rule_wgsl::sums(gates), bits) + &adders_wgsl::source(&self.counting.kernel, bits);
        let generation = unrolled(shader!("ranged/in_window"), "$word", WORDS_IN_ROW);
        let live = if self.rule.as_generations().is_some() { "signals(\ncells[$plane],\n).s0" } else { "cells[0]" };
        let live = format!("fn live_among(cells: Cells) -> Word {{ return {live}; }}\n");
        [self.basics(), counting, self.judging(), self.moving_on(), live, generation].concat()
    }

    /// All of a kernel but for what every tile kernel starts with.
    pub fn source(&self, stage: Stage) -> String {
        let is_square = self.counting.is_plain_square;
        let own = match stage {
            Stage::Remember => shader!("ranged/remember").into(),
            Stage::Across if is_square => {
                self.gathering() + &with_numbers(shader!("ranged/square_across"), self.run_bits())
            }
            Stage::Across => self.gathering() + shader!("ranged/row_sums"),
            Stage::Taps => self.judging() + &unrolled(shader!("ranged/taps"), "$band", (TILE / BAND) as usize),
            Stage::Finish if is_square => {
                let counting = with_numbers(shader!("ranged/square_down"), self.count_bits());
                counting + &self.judging() + &self.moving_on() + shader!("ranged/finish")
            }
            Stage::Finish => self.moving_on() + shader!("ranged/stored_verdicts") + shader!("ranged/finish"),
            Stage::Report => [shader!("ranged/report"), shader!("report")].concat(),
        };
        self.constants() + shader!("ranged/scratch") + &unrolled(&own, "$plane", self.rule.planes())
    }
}
