//! Fewer taps, from sums that run down the rows as well as along them.
//!
//! Where a neighbourhood has a straight edge, its taps form a *chain*: a line of them with one weight. Given a table of
//! the row sums added up along such lines, a whole chain is the difference of two entries. So a diamond or a hexagon
//! takes eight taps, whatever the range.
//!
//! A square's chains are as long as it is high. If each row is taken out of the table again as it goes out of range, the
//! table holds just those chains' sums, and two taps are enough.

use std::collections::BTreeMap;

use crate::engine::counting::{Counting, Tap};
use crate::universe::Point;

/// From one tap of a chain to the next.
const DIRECTIONS: [Point; 4] = [Point::new(0, 1), Point::new(1, 1), Point::new(-1, 1), Point::new(0, 2)];
/// Keeping a table costs about as much as this many taps.
const COST_OF_TABLE: usize = 2;

/// Rows are judged this many later than they could be. A processor stalls on reading across two vectors that it has only
/// just written.
pub const LAG: usize = 1;

/// Sums for the latest rows of a tile's surroundings.
pub struct Table {
    /// Each entry is its cell's row sum, plus the entry this far back. The first table has only row sums, and no step.
    pub step: Option<Point>,
    /// How many rows are kept: a power of 2.
    pub rows: usize,
    /// For upright cells, and then for upside-down ones.
    pub taps: [Vec<Tap>; 2],
}

/// The weights of taps, by row and then by column.
type Weights = BTreeMap<(i64, i64), i32>;

pub fn tables(counting: &Counting, range: i64) -> Vec<Table> {
    if counting.is_plain_square {
        let lowest: Vec<Tap> = counting.taps[0].iter().filter(|tap| tap.dy == range).copied().collect();
        let column_sums = Table::new(Some(Point::new(0, 1)), [lowest.clone(), lowest], range);
        return vec![Table::new(None, Default::default(), range), column_sums];
    }
    let weights_of = |taps: &Vec<Tap>| -> Weights { taps.iter().map(|tap| ((tap.dy, tap.dx), tap.weight)).collect() };
    let mut loose = counting.taps.each_ref().map(weights_of);
    let mut tables = Vec::new();
    for step in DIRECTIONS {
        let mut rest = loose.clone();
        let taps = rest.each_mut().map(|weights| take_chains(weights, step));
        let saved = loose[0].len() - rest[0].len() - taps[0].len();
        if saved > COST_OF_TABLE {
            tables.push(Table::new(Some(step), taps, range));
            loose = rest;
        }
    }
    let taps_of = |weights: Weights| weights.into_iter().map(|((dy, dx), weight)| Tap { dx, dy, weight }).collect();
    tables.insert(0, Table::new(None, loose.map(taps_of), range));
    tables
}

impl Table {
    fn new(step: Option<Point>, taps: [Vec<Tap>; 2], range: i64) -> Self {
        let furthest_tap = taps.iter().flatten().map(|tap| range - tap.dy).max().unwrap_or(0);
        let furthest_back = furthest_tap.max(step.map_or(0, |step| step.y));
        Self { step, rows: (furthest_back as usize + LAG + 1).next_power_of_two(), taps }
    }
}

/// Takes out each chain of three or more, and gives the two taps on a table that stand for it.
fn take_chains(weights: &mut Weights, step: Point) -> Vec<Tap> {
    let mut ends = Vec::new();
    for ((dy, dx), weight) in weights.clone() {
        let link = |number: i64| (dy + number * step.y, dx + number * step.x);
        let length = (0..).take_while(|&number| weights.get(&link(number)) == Some(&weight)).count() as i64;
        if length < 3 {
            continue;
        }
        for number in 0..length {
            weights.remove(&link(number));
        }
        for (number, weight) in [(length - 1, weight), (-1, -weight)] {
            let (dy, dx) = link(number);
            ends.push(Tap { dx, dy, weight });
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;

    fn tap_count(range: i64, neighbourhood: char) -> usize {
        let rule: Rule = format!("R{range},C0,S1,B1,N{neighbourhood}").parse().unwrap();
        let rule = rule.ranged().unwrap();
        tables(&Counting::new(rule), rule.range()).iter().map(|table| table.taps[0].len()).sum()
    }

    #[test]
    fn straight_edges_take_as_many_taps_at_any_range() {
        assert_eq!(tap_count(50, 'M'), 2);
        for neighbourhood in "MNBD+X*#HA3L".chars() {
            assert_eq!(tap_count(50, neighbourhood), tap_count(20, neighbourhood), "N{neighbourhood}");
        }
    }

    #[test]
    fn other_neighbourhoods_take_a_few_taps_for_each_row() {
        for neighbourhood in "C2G".chars() {
            assert!(tap_count(50, neighbourhood) <= 3 * 101, "N{neighbourhood}");
        }
    }
}
