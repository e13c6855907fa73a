//! Finding the [`Growth`] that a pattern follows.
//!
//! One frame is sorted into objects and restless clusters. The frames after it are compared with what those objects
//! would do alone, and the cells that go otherwise mark where the sources are. At each likely period, a source is
//! sought there: cells that have come back, perhaps moved, with only settled objects besides. That much is guesswork.
//! The guess must then foretell every cell several periods later, and be proved safe from then on.

use foldhash::HashMap;

use super::growth::{Growth, Source};
use super::hint::{ALL_MULTIPLES, MOST_MULTIPLES, population_period};
use crate::analysis::budget::Attempt;
use crate::analysis::objects::ash::{self, Clusters};
use crate::analysis::objects::object::{Object, cells_after};
use crate::analysis::objects::trajectory::NEAR;
use crate::analysis::sets::{SetAlgebra, union};
use crate::analysis::stepping::context::Context;
use crate::analysis::stepping::recording::Frames;
use crate::universe::{Axis, Pattern, Point, Rect};

/// How long a source's output gets to show that it recurs.
const PATIENCE: u64 = 128;
/// The generation after which costlier explanations are tried.
pub const THOROUGH_FROM: u64 = 8 * PATIENCE;
/// A disturbance is cut in two at most this many times over, and only across a gap that is wider than this.
const MOST_CUTS: u32 = 3;
const NARROWEST_CUT: i64 = 16;

/// Watches the frames for steady growth, if their populations hint at it. They must be at an even generation.
pub fn find_growth(context: &Context, frames: &mut dyn Frames) -> Attempt<Option<Growth>> {
    let Some(hint) = population_period(frames.populations()) else { return Ok(None) };
    let Some(growth) = guess(context, frames, hint)? else { return Ok(None) };
    // An even number of periods, that add about a quarter to the pattern's age.
    let periods = 2 * (growth.generation / 8 / growth.period).max(1);
    while frames.generation() < growth.generation + periods * growth.period {
        frames.step()?;
    }
    let is_proved = growth.foretell(context, periods) == *frames.frame() && growth.is_safe(context, periods)?;
    Ok(is_proved.then_some(growth))
}

fn guess(context: &Context, frames: &mut dyn Frames, hint: u64) -> Attempt<Option<Growth>> {
    let generation = frames.generation();
    let Some(clusters) = sort_frame(context, frames)? else { return Ok(None) };
    // Every cell that has not gone as it would if each object were alone.
    let mut disturbed: Pattern = clusters.restless.iter().flatten().copied().collect();
    let mut undisturbed = Convoy::gather(&clusters.objects);

    let longest_period = (hint * MOST_MULTIPLES).min(hint.max(generation / 2));
    for period in 1..=longest_period {
        frames.step()?;
        let expected = union(undisturbed.iter_mut().map(|convoy| convoy.after(period)));
        disturbed = disturbed.with(&frames.frame().xor(&expected));

        let is_likely = period.is_multiple_of(context.rule_period) && (hint * ALL_MULTIPLES).is_multiple_of(period);
        if !is_likely {
            continue;
        }
        let trial = Trial { context, generation, period, start: &clusters, end: frames.frame() };
        // Cells may come back for a moment by chance, but that would not explain the population's period.
        if let Some(growth) = trial.growth(&disturbed)?
            && growth.full_period().is_multiple_of(hint)
        {
            return Ok(Some(growth));
        }
    }
    Ok(None)
}

fn sort_frame(context: &Context, frames: &dyn Frames) -> Attempt<Option<Clusters>> {
    match Clusters::of(context, frames.frame(), usize::MAX)? {
        // Ships of several parts, such as Corderships, are costly to pick out, and take a while to be made.
        Some(clusters) if frames.generation() > THOROUGH_FROM => clusters.regrouped(context, PATIENCE, usize::MAX),
        clusters => Ok(clusters),
    }
}

/// Objects of one period and velocity. Once their phases are known, any generation of them all costs one move.
struct Convoy {
    objects: Vec<Object>,
    /// As many as have been needed so far.
    phases: Vec<Pattern>,
}

impl Convoy {
    fn gather(objects: &[Object]) -> Vec<Self> {
        let mut by_motion: HashMap<(u64, Point), Vec<Object>> = HashMap::default();
        for object in objects {
            by_motion.entry((object.period(), object.orbit.displacement)).or_default().push(object.clone());
        }
        by_motion.into_values().map(|objects| Self { objects, phases: Vec::new() }).collect()
    }

    fn after(&mut self, generations: u64) -> Pattern {
        let orbit = &self.objects[0].orbit;
        let phase = (generations % orbit.period()) as usize;
        while self.phases.len() <= phase {
            self.phases.push(cells_after(&self.objects, self.phases.len() as i64));
        }
        let travelled = orbit.displacement * (generations / orbit.period()) as i64;
        orbit.topology.wrap(&self.phases[phase].moved(travelled))
    }
}

/// One period to try, with the cells at its start and at its end.
struct Trial<'a> {
    context: &'a Context<'a>,
    /// That of its start.
    generation: u64,
    period: u64,
    start: &'a Clusters,
    end: &'a Pattern,
}

impl Trial<'_> {
    /// The growth whose sources account for all that was `disturbed` in this period.
    fn growth(&self, disturbed: &Pattern) -> Attempt<Option<Growth>> {
        let Some(sources) = self.sources_for(disturbed, MOST_CUTS)? else { return Ok(None) };
        let is_in_source = |object: &Object| sources.iter().any(|source| object.reaches(source.zone));
        let others = cells_after(self.start.objects.iter().filter(|object| !is_in_source(object)), 0);
        let Some(bystanders) = ash::groups(self.context, &others, PATIENCE)? else { return Ok(None) };
        Ok(Some(Growth { generation: self.generation, period: self.period, sources, bystanders }))
    }

    /// One source for all of `disturbed`, or else sources for the parts on each side of its widest gap.
    fn sources_for(&self, disturbed: &Pattern, cuts_left: u32) -> Attempt<Option<Vec<Source>>> {
        let Some(bounds) = disturbed.bounds() else { return Ok(Some(Vec::new())) };
        if let Some(source) = self.source_in(bounds.grown(NEAR))? {
            return Ok(Some(vec![source]));
        }
        if cuts_left == 0 {
            return Ok(None);
        }
        let Some(gap) = widest_gap(disturbed).filter(|gap| gap.width > NARROWEST_CUT) else { return Ok(None) };
        let mut sources = Vec::new();
        for side in [Rect::slab(gap.axis, -Rect::FAR, gap.end), Rect::slab(gap.axis, gap.end, Rect::FAR)] {
            let Some(found) = self.sources_for(&disturbed.crop(side), cuts_left - 1)? else { return Ok(None) };
            sources.extend(found);
        }
        Ok(Some(sources))
    }

    /// The source that is made of everything in a zone, if that comes back.
    fn source_in(&self, zone: Rect) -> Attempt<Option<Source>> {
        let period = self.period as i64;
        let (inside, outside): (Vec<&Object>, Vec<&Object>) =
            self.start.objects.iter().partition(|object| object.reaches(zone));
        let restless: Vec<&Vec<Point>> =
            self.start.restless.iter().filter(|cluster| zone.contains(cluster[0])).collect();
        let restless_cells: Pattern = restless.iter().copied().flatten().copied().collect();
        let cells = cells_after(inside.iter().copied(), 0).with(&restless_cells);

        // What became of those cells: all that is where they could have got to, less the objects from outside.
        let destinations = inside.iter().filter_map(|object| object.after(period).bounds());
        let outcome_bounds = destinations.fold(zone, Rect::union);
        let intruders = outside.into_iter().filter(|object| object.trajectory().after(period).overlaps(outcome_bounds));
        let outcome = self.end.crop(outcome_bounds).without(&cells_after(intruders, period));

        // The largest restless cluster is the part that is least likely to be found again by chance.
        let landmark = match restless.iter().max_by_key(|cluster| cluster.len()) {
            Some(&cluster) => cluster.clone(),
            None => cells.cells(),
        };
        for displacement in places_of(&landmark, &outcome, period) {
            let returned = cells.moved(displacement);
            if outcome.includes(&returned)
                && let Some(output) = ash::groups(self.context, &outcome.without(&returned), PATIENCE)?
            {
                let at_rest = inside.iter().filter(|object| !object.moves()).map(|object| object.trajectory().bounds());
                let reach = at_rest.chain(cells.bounds()).fold(outcome_bounds, Rect::union);
                return Ok(Some(Source { cells, displacement, output, zone, reach }));
            }
        }
        Ok(None)
    }
}

/// The moves of up to `furthest` cells that lay all of `landmark` on live `cells`, the shortest first.
fn places_of(landmark: &[Point], cells: &Pattern, furthest: i64) -> Vec<Point> {
    let Some(&first) = landmark.first() else { return Vec::new() };
    let mut moves: Vec<Point> = cells.cells().into_iter().map(|cell| cell - first).collect();
    moves.retain(|&offset| offset.reach() <= furthest && landmark.iter().all(|&cell| cells.contains(cell + offset)));
    moves.sort_by_key(|offset| offset.reach());
    moves
}

/// The space between one row or column that has live cells and the next.
struct Gap {
    axis: Axis,
    width: i64,
    /// The coordinate of the later one.
    end: i64,
}

fn widest_gap(pattern: &Pattern) -> Option<Gap> {
    let cells = pattern.cells();
    let widest_along = |axis: Axis| {
        let mut lines: Vec<i64> = cells.iter().map(|cell| cell[axis]).collect();
        lines.sort_unstable();
        let gaps = lines.array_windows().map(|&[start, end]| Gap { axis, width: end - start, end });
        gaps.max_by_key(|gap| gap.width)
    };
    Axis::BOTH.into_iter().filter_map(widest_along).max_by_key(|gap| gap.width)
}
