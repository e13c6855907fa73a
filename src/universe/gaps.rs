//! The burnt-out stretches of a wick.

use std::ops::Range;

use super::Rect;

/// Sorted, separate ranges of one coordinate. An end at ±[`Rect::FAR`] is endless.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gaps(Vec<Range<i64>>);

impl Gaps {
    pub const NONE: Self = Self(Vec::new());

    pub fn ranges(&self) -> &[Range<i64>] {
        &self.0
    }

    pub fn contains(&self, position: i64) -> bool {
        let gaps_before = self.0.partition_point(|gap| gap.end <= position);
        self.0.get(gaps_before).is_some_and(|gap| gap.contains(&position))
    }

    /// Whether a gap goes on for ever, as the one behind the start of a one-way wick does.
    pub fn is_endless(&self) -> bool {
        self.cuts().count() < 2 * self.0.len()
    }

    /// Where the wick stops or starts.
    pub fn cuts(&self) -> impl Iterator<Item = i64> + '_ {
        self.0.iter().flat_map(|gap| [gap.start, gap.end]).filter(|cut| cut.abs() < Rect::FAR)
    }

    /// Makes `range` burnt or whole.
    pub fn set(&mut self, range: Range<i64>, burnt: bool) {
        let mut ranges = Vec::new();
        for gap in &self.0 {
            // What is left of it before the range, and after. Either may be empty.
            ranges.push(gap.start..gap.end.min(range.start));
            ranges.push(gap.start.max(range.end)..gap.end);
        }
        if burnt {
            ranges.push(range);
        }
        *self = ranges.into_iter().collect();
    }
}

impl FromIterator<Range<i64>> for Gaps {
    /// Drops the empty ranges, and joins those that touch.
    fn from_iter<I: IntoIterator<Item = Range<i64>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        let mut gaps: Vec<Range<i64>> = Vec::new();
        for range in ranges {
            match gaps.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => gaps.push(range),
            }
        }
        Self(gaps)
    }
}
