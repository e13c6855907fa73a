//! `agarium selftest`, and Help > Test this GPU: every kernel is checked, and then the GPU is timed.

mod cells;
mod others;
mod report;
mod timing;

use std::time::Instant;

pub use report::{Line, Summary};

use crate::engine::Resources;
use crate::engine::gpu::{self, Gpu, Tuning};
use crate::error::{Error, Result};
use crate::units::grouped;
use crate::universe::{Soup, Universe, parse_rule_and_grid};

/// Is given each line of the report as it comes, and says whether to go on.
pub type Listener<'a> = &'a mut dyn FnMut(&Line) -> bool;

struct Tester<'a> {
    resources: Resources,
    gpu: Gpu,
    listener: Listener<'a>,
    checks: usize,
    failures: usize,
    is_cancelled: bool,
}

/// What a check found wrong, in words.
fn wrong(fault: impl Into<String>) -> Error {
    Error::Failure(fault.into())
}

/// A soup on the grid that `rule` ends with.
fn soup_of(rule: &str, density: f64) -> Result<Universe> {
    let (rule, grid) = parse_rule_and_grid(rule)?;
    Universe::soup(rule, grid.unwrap_or_default(), Soup::new(density, 1)?)
}

impl Tester<'_> {
    fn say(&mut self, line: Line) {
        if !self.is_cancelled {
            let goes_on = (self.listener)(&line);
            self.is_cancelled = !goes_on;
        }
    }

    fn fact(&mut self, name: &'static str, value: String) {
        self.say(Line::Fact { name, value });
    }

    /// Runs a check, which says what it covered or else what was wrong.
    fn check(&mut self, name: &str, run: impl FnOnce(&Self) -> Result<String>) {
        if self.is_cancelled {
            return;
        }
        let began = Instant::now();
        let outcome = run(self);
        self.checks += 1;
        self.failures += usize::from(outcome.is_err());
        self.say(Line::Check { name: name.into(), outcome, seconds: began.elapsed().as_secs_f64() });
    }

    /// A software adapter gets smaller work, or it would take hours.
    fn sized<T>(&self, on_hardware: T, on_software: T) -> T {
        if self.gpu.is_software() { on_software } else { on_hardware }
    }

    fn tuned(&self, tuning: Tuning) -> Resources {
        Resources { gpu: self.resources.gpu.tuned(tuning), ..self.resources.clone() }
    }

    /// The side of the largest board that fits beside whatever universe the window has open.
    fn largest_board(&self) -> i64 {
        let mut memory = self.gpu.memory();
        memory.budget = self.gpu.unclaimed(memory.budget).min(self.resources.memory_limit.unwrap_or(u64::MAX));
        gpu::largest_board(memory, self.gpu.most_pages())
    }

    fn describe_machine(&mut self) {
        use std::env::consts::{ARCH, OS};
        let system = sysinfo::System::long_os_version().unwrap_or_else(|_| OS.into());
        self.fact("program", format!("agarium {} on {system}, {ARCH}", env!("CARGO_PKG_VERSION")));
        self.fact("adapter", format!("{}, {}", gpu::describe(&self.gpu.adapter), gpu::kind_of(&self.gpu.adapter)));
        self.fact("driver", self.gpu.driver());
        let budget = bytesize::ByteSize(self.gpu.memory().budget);
        self.fact("memory", format!("{budget} for cells, or a board of side {}", grouped(self.largest_board())));
    }
}

/// Tests the GPU of `resources`. It fails only if there is none; what is wrong with one is in the report.
pub fn run(resources: &Resources, listener: Listener) -> Result<Summary> {
    let began = Instant::now();
    let gpu = resources.gpu.open()?;
    let mut tester = Tester {
        resources: resources.clone(),
        gpu: gpu.clone(),
        listener,
        checks: 0,
        failures: 0,
        is_cancelled: false,
    };
    tester.describe_machine();
    tester.check("limits", |tester| tester.gpu.check_can_step().map(|()| "enough to step".into()));
    if tester.failures == 0 {
        tester.check_cells()?;
        tester.check_others();
    }
    // The speed of wrong answers is of no interest.
    if tester.failures == 0 {
        tester.time_everything();
    }
    if let Some(slowest) = gpu.slowest_compilation() {
        tester.fact("compiling", format!("{:.2} s at most, for {}", slowest.time.as_secs_f64(), slowest.name));
    }
    Ok(Summary {
        adapter: gpu.name(),
        backend: gpu.adapter.get_info().backend.to_str(),
        driver: gpu.driver(),
        checks: tester.checks,
        failures: tester.failures,
        is_whole: !tester.is_cancelled,
        seconds: began.elapsed().as_secs_f64(),
    })
}
