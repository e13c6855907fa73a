//! The period that a population curve suggests. It proves nothing, and only says which periods are worth trying.

/// The cells' period may be up to this many times the population's, if they come back mirrored or shuffled.
pub const MOST_MULTIPLES: u64 = 12;
/// The least common multiple of every number up to that.
pub const ALL_MULTIPLES: u64 = 27_720;
/// The most populations that are searched for a period, which may be a quarter of this.
const LONGEST_RECORD: usize = 1 << 19;

/// The shortest period with which the latest populations rise or fall steadily, or stay level.
pub fn population_period(populations: &[u64]) -> Option<u64> {
    let latest = &populations[populations.len().saturating_sub(LONGEST_RECORD)..];
    let period = (1..=latest.len() / 4).find(|&period| is_steady(latest, period))?;
    Some(period as u64)
}

/// Whether each period gains as much as the one before, over the last third of the record and at least three periods.
fn is_steady(populations: &[u64], period: usize) -> bool {
    let count = populations.len();
    let gains_alike = |at: usize| populations[at] + populations[at + 2 * period] == 2 * populations[at + period];
    let mut starts = count - (count / 3).max(3 * period)..count - 2 * period;
    // A long calm may be broken at either end, so the latest few are tried first.
    starts.clone().rev().take(64).all(gains_alike) && starts.all(gains_alike)
}

/// Whether the latest population is greater than that of one `period` before.
pub fn is_rising(populations: &[u64], period: u64) -> bool {
    let latest = populations.len() - 1;
    populations[latest] > populations[latest - period as usize]
}
