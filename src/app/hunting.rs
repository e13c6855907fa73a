//! A hunt for agars, on another thread: soups on a small torus, and what comes of them.

use std::time::{Duration, Instant};

use super::jobs::{Job, Reporter};
use super::notices::Notices;
use super::services::Services;
use crate::Result;
use crate::analysis::hunt::{Find, Hunt, Plan, Totals};
use crate::engine::Resources;

const REPORT_INTERVAL: Duration = Duration::from_millis(200);
/// The most finds that are listed while a hunt goes on; they are those with the longest periods.
const MOST_LISTED: usize = 2000;

/// How a hunt stands.
#[derive(Default)]
pub struct Haul {
    pub totals: Totals,
    pub seconds: f64,
    /// How many there are, listed or not.
    pub agars: usize,
    pub finds: Vec<Find>,
}

/// Stopping keeps the finds.
#[derive(Default)]
pub struct Hunting {
    job: Option<Job<Result<Haul>>>,
    haul: Haul,
}

impl Hunting {
    pub fn haul(&self) -> &Haul {
        &self.haul
    }

    pub fn is_under_way(&self) -> bool {
        self.job.as_ref().is_some_and(|job| !job.control.is_cancelled() && !job.control.is_finished())
    }

    pub fn start(&mut self, plan: Plan, services: &Services) {
        let resources = services.document.resources().clone();
        self.haul = Haul::default();
        self.job = Some(services.jobs.stream(move |reporter| {
            if let Err(error) = hunt(plan, &resources, reporter) {
                reporter.report(Err(error));
            }
        }));
    }

    pub fn stop(&self) {
        if let Some(job) = &self.job {
            job.control.cancel();
        }
    }

    /// Takes in what has been reported.
    pub fn collect(&mut self, notices: &mut Notices) {
        while let Some(report) = self.job.as_ref().and_then(Job::poll) {
            match report {
                Ok(haul) => self.haul = haul,
                Err(error) => notices.complain(&error),
            }
        }
    }
}

fn hunt(plan: Plan, resources: &Resources, reporter: &Reporter<Result<Haul>>) -> Result<()> {
    let mut hunt = Hunt::new(plan, Default::default(), resources)?;
    let control = reporter.control.clone();
    let is_wanted = move || !control.is_cancelled();
    let began = Instant::now();
    loop {
        let report_due = Instant::now() + REPORT_INTERVAL;
        while Instant::now() < report_due && !hunt.is_done() && is_wanted() {
            hunt.go_on(&is_wanted)?;
        }
        let is_over = hunt.is_done() || !is_wanted();
        let all = hunt.finds();
        let listed = if is_over { all.len() } else { MOST_LISTED };
        reporter.report(Ok(Haul {
            totals: hunt.totals(),
            seconds: began.elapsed().as_secs_f64(),
            agars: all.len(),
            finds: all.into_iter().take(listed).cloned().collect(),
        }));
        if is_over {
            return Ok(());
        }
    }
}
