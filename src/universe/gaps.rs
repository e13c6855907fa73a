//! The burnt-out stretches of a wick.

use std::ops::Range;

use super::Rect;

/// Sorted, separate ranges of one coordinate. An end at ±[`Rect::FAR`] is endless.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gaps(Vec<Range<i64>>);

impl Gaps {
    pub fn ranges(&self) -> &[Range<i64>] {
        &self.0
    }

    pub fn contains(&self, position: i64) -> bool {
        self.0.get(self.0.partition_point(|gap| gap.end <= position)).is_some_and(|gap| gap.start <= position)
    }

    pub fn is_endless(&self) -> bool {
        self.cuts().count() < 2 * self.0.len()
    }

    /// Where the wick stops or starts.
    pub fn cuts(&self) -> impl Iterator<Item = i64> + '_ {
        self.0.iter().flat_map(|gap| [gap.start, gap.end]).filter(|cut| cut.abs() < Rect::FAR)
    }

    /// Makes `range` burnt or whole.
    pub fn set(&mut self, range: Range<i64>, burnt: bool) {
        let around = |gap: &Range<i64>| [gap.start..gap.end.min(range.start), gap.start.max(range.end)..gap.end];
        let kept: Vec<_> = self.0.iter().flat_map(around).collect();
        *self = kept.into_iter().chain(burnt.then_some(range)).collect();
    }
}

impl FromIterator<Range<i64>> for Gaps {
    fn from_iter<I: IntoIterator<Item = Range<i64>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(ranges)
    }
}
