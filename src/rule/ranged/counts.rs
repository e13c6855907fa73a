//! The counts on which a cell is born, or survives.

use std::fmt;
use std::ops::RangeInclusive;

/// A set of counts, as spans in ascending order with a gap after each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Counts(Vec<RangeInclusive<i64>>);

impl Counts {
    /// The spans may be in any order, and may overlap. None may be empty.
    pub(super) fn new(mut spans: Vec<RangeInclusive<i64>>) -> Self {
        spans.sort_by_key(|span| *span.start());
        let mut joined: Vec<RangeInclusive<i64>> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if *span.start() <= last.end() + 1 => *last = *last.start()..=*span.end().max(last.end()),
                _ => joined.push(span),
            }
        }
        Self(joined)
    }

    pub fn spans(&self) -> &[RangeInclusive<i64>] {
        &self.0
    }

    pub fn contains(&self, count: i64) -> bool {
        self.0.iter().any(|span| span.contains(&count))
    }

    /// The same with `amount` added to each count.
    pub fn plus(&self, amount: i64) -> Self {
        Self(self.0.iter().map(|span| span.start() + amount..=span.end() + amount).collect())
    }

    /// Those that lie in `possible`.
    pub fn within(&self, possible: &RangeInclusive<i64>) -> Self {
        let cut = |span: &RangeInclusive<i64>| *span.start().max(possible.start())..=*span.end().min(possible.end());
        Self(self.0.iter().map(cut).filter(|span| !span.is_empty()).collect())
    }
}

/// As HROT lists them: `0,7-12,27`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, span) in self.0.iter().enumerate() {
            if number > 0 {
                f.write_str(",")?;
            }
            write!(f, "{}", span.start())?;
            if span.end() > span.start() {
                write!(f, "-{}", span.end())?;
            }
        }
        Ok(())
    }
}
