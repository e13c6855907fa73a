//! An identity in plain words, for the terminal and the window alike.

use num_integer::gcd;

use crate::analysis::{Damage, Fate, Identity, Kind, Species};
use crate::units::grouped;
use crate::universe::Point;

/// The nearest of eight compass points, with north at the top.
pub(in crate::analysis) fn heading(offset: Point) -> Option<&'static str> {
    let points = ["NW", "N", "NE", "W", "", "E", "SW", "S", "SE"];
    Some(points[(4 + 3 * offset.y.signum() + offset.x.signum()) as usize]).filter(|point| !point.is_empty())
}

/// A speed as a share of light's, in its lowest terms, with its direction: `c/4 SE`, `(2,1)c/6 NW`.
pub fn velocity(displacement: Point, period: u64) -> String {
    let Some(heading) = heading(displacement) else { return "at rest".into() };
    let (long, short) = (displacement.reach() as u64, displacement.x.abs().min(displacement.y.abs()) as u64);
    if long > period {
        // A torus may match itself further on than anything could have travelled.
        return shift(displacement);
    }
    let common = gcd(gcd(long, short), period);
    let cells = match (long / common, short / common) {
        (long, short) if short != 0 && short != long => format!("({long},{short})"),
        (1, _) => String::new(),
        (long, _) => long.to_string(),
    };
    format!("{cells}c{} {heading}", if period == common { String::new() } else { format!("/{}", period / common) })
}

/// A move that is no travel.
fn shift(displacement: Point) -> String {
    format!("shift {},{}", displacement.x, displacement.y)
}

impl Species {
    /// For ships, how many go each way: `2 NE, 1 SW`.
    pub fn directions(&self) -> String {
        self.headings().iter().map(|(heading, count)| format!("{count} {heading}")).collect::<Vec<_>>().join(", ")
    }
}

fn list(census: &[Species]) -> String {
    let item = |species: &Species| {
        let directions = if species.is_ship() { format!(" ({})", species.directions()) } else { String::new() };
        format!("{} x {}{directions}", grouped(species.sightings.len()), species.name)
    };
    census.iter().map(item).collect::<Vec<_>>().join(", ")
}

fn describe(damage: &Damage) -> String {
    let sides = ["west", "east", "north", "south"].into_iter().zip(damage.speeds);
    let speeds: Vec<String> =
        sides.filter(|&(_, speed)| speed > 0.0).map(|(side, speed)| format!("{speed:.2}c {side}")).collect();
    let (generation, speeds) = (grouped(damage.generation), speeds.join(", "));
    match damage.fate {
        Fate::Heals => format!("heals at generation {generation}"),
        Fate::Stays if speeds.is_empty() => "never heals, and stays where it is".into(),
        Fate::Stays => format!("never heals, and travels at {speeds}"),
        Fate::Spreads => format!("still spreading at generation {generation}: {speeds}"),
        Fate::Unknown if speeds.is_empty() => format!("unknown: not healed by generation {generation}"),
        Fate::Unknown => format!("unknown: not healed by generation {generation}, and growing at {speeds}"),
        Fate::Lingers => format!("neither healed nor spreading at generation {generation}"),
    }
}

impl Identity {
    /// Its speed and direction, or only its shift if that has no direction.
    pub fn velocity(&self) -> Option<String> {
        let (displacement, period) = self.shift()?;
        Some(if self.is_shift_ambiguous { shift(displacement) } else { velocity(displacement, period) })
    }

    /// What it is, in a few words.
    pub fn headline(&self) -> String {
        let what = match (self.kind, self.becomes, self.name) {
            (kind @ (Kind::Agar | Kind::Wick), ..) if self.damage.is_some() => format!("disturbed {kind}"),
            (Kind::StillLife, ..) if self.population == Some(0) => "no live cells".into(),
            (Kind::Puffer, ..) if self.ends.is_some() => "puffer that stretches a wick".into(),
            (kind, Some(later @ (Kind::Oscillator | Kind::Agar)), _) => format!("{kind}, and becomes an {later}"),
            (kind, Some(later), _) => format!("{kind}, and becomes a {later}"),
            (kind, None, Some(name)) => format!("{kind}: {name}"),
            (kind, None, None) => kind.to_string(),
        };
        what[..1].to_uppercase() + &what[1..]
    }

    /// Everything but the census, as labels and values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let pair = |point: Point| format!("{},{}", point.x, point.y);
        let motion = |velocity: String, (offset, period): (Point, u64)| {
            format!("{velocity} ({} every {})", pair(offset), grouped(period))
        };

        let ratio = |ratio: f64| format!("{ratio:.2}");
        let is_settling = self.lifespan != Some(0);
        let (burn, period) = (self.burn.as_ref(), self.period.as_ref().and_then(|period| period.try_into().ok()));
        let facts = [
            ("Class", self.class.map(|class| <[&str; 2]>::from(class.describe()).join(": "))),
            (
                "Looked",
                self.looked.map(|looked| format!("{} generations ahead, with no end in sight", grouped(looked))),
            ),
            ("Population", self.population.map(grouped)),
            ("Period", self.period.as_ref().map(grouped)),
            ("Shifted period", self.shift_period.map(grouped)),
            ("Velocity", self.velocity().zip(self.shift()).map(|(velocity, shift)| motion(velocity, shift))),
            ("Each period", self.emits.as_deref().map(list)),
            ("Unit cell", self.unit_cell.map(|unit| format!("{} x {}", unit.x, unit.y))),
            ("Density", self.density.map(|density| format!("{density:.4}"))),
            ("Damage", self.damage.as_ref().map(describe)),
            ("Wick's step", self.wick_step.map(pair)),
            (
                "Its ends",
                self.ends.zip(period).map(|(ends, period)| ends.map(|end| velocity(end, period)).join(", and ")),
            ),
            (
                "Burn",
                burn.map(|burn| motion(velocity(burn.displacement, burn.period), (burn.displacement, burn.period))),
            ),
            (
                "Leaves",
                burn.map(
                    |burn| if burn.leaves.is_empty() { "nothing: it is clean".into() } else { list(&burn.leaves) },
                ),
            ),
            ("Lifespan", self.lifespan.filter(|_| is_settling).map(grouped)),
            ("Final population", self.final_population.filter(|_| is_settling).map(grouped)),
            ("E.F.", self.ef().map(ratio)),
            ("M.I.P.", self.mip().map(ratio)),
            ("Apgcode", self.apgcode.clone()),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }
}
