//! Trying one random rule after another on the same soup.

use super::action::DocumentAction;
use super::services::Services;
use crate::Result;
use crate::rule::Rule;
use crate::session::{Edit, Status};
use crate::universe::{Point, Soup, Topology, Universe};

/// The board that a soup is given where the universe has none.
const SOUP_BOARD: Point = Point::new(256, 256);
const SOUP_DENSITY: f64 = 0.5;

/// The rules that have been tried, in order. As in a web browser, going back keeps those that came after.
#[derive(Default)]
pub struct RuleTrail {
    earlier: Vec<Rule>,
    /// The next comes last.
    later: Vec<Rule>,
    /// The rule that it last led to. The session may not have caught up with that yet.
    latest: Option<Rule>,
}

impl RuleTrail {
    pub fn can_go_back(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// The rule in use. If that was chosen in some other way, the trail goes on afresh from there.
    fn present(&mut self, services: &Services) -> Rule {
        let in_use = &services.status().shape.rule;
        let is_on_its_way = !services.document.is_current() || services.status().seek.is_some();
        match &self.latest {
            Some(latest) if latest == in_use || is_on_its_way => latest.clone(),
            _ => {
                self.later.clear();
                in_use.clone()
            }
        }
    }

    pub fn go_on(&mut self, services: &mut Services) -> Result<()> {
        let present = self.present(services);
        let next = match self.later.pop() {
            Some(rule) => rule,
            None => present.random_like(&mut fastrand::Rng::new())?,
        };
        self.earlier.push(present);
        self.try_out(next, services)
    }

    pub fn go_back(&mut self, services: &mut Services) -> Result<()> {
        let Some(previous) = self.earlier.pop() else { return Ok(()) };
        let present = self.present(services);
        self.later.push(present);
        self.try_out(previous, services)
    }

    /// Runs the universe from its start under `rule`. One that has never had cells is given a soup.
    fn try_out(&mut self, rule: Rule, services: &mut Services) -> Result<()> {
        self.latest = Some(rule.clone());
        let status = services.status();
        let has_run = status.last_generation > status.first_generation;
        let edit = if status.is_empty() && !has_run { fresh_soup(rule, status)? } else { Edit::SetRule(rule) };
        run_from_the_start(edit, services);
        Ok(())
    }
}

/// Runs another soup under the rule in use.
pub fn run_new_soup(services: &mut Services) -> Result<()> {
    let status = services.status();
    let edit = fresh_soup(status.shape.rule.clone(), status)?;
    run_from_the_start(edit, services);
    Ok(())
}

fn fresh_soup(rule: Rule, status: &Status) -> Result<Edit> {
    let topology = Some(status.shape.topology).filter(Topology::is_finite).unwrap_or(Topology::torus(SOUP_BOARD));
    let soup = Universe::soup(rule, topology, Soup::new(SOUP_DENSITY, fastrand::u64(..))?)?;
    Ok(Edit::Replace(Box::new(soup)))
}

fn run_from_the_start(edit: Edit, services: &mut Services) {
    services.document.perform(DocumentAction::Reset);
    services.document.edit(edit);
    services.document.set_running(true);
}
