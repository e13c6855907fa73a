//! An identity in plain words, for the terminal and the window alike.

use num_integer::gcd;

use super::identity::{Burn, Damage, Fate, Identity, Kind};
use crate::analysis::objects::census::{Species, heading};
use crate::analysis::objects::classes::Class;
use crate::units::grouped;
use crate::universe::Point;

/// A speed as a share of light's, in its lowest terms, with its direction: `c/4 SE`, `(2,1)c/6 NW`.
pub fn velocity(displacement: Point, period: u64) -> String {
    // A torus may match itself further on than anything could have travelled.
    if displacement.reach() as u64 > period { shift(displacement) } else { travel(displacement, period) }
}

/// The same, for what is known to travel. Under a rule of longer range that may be faster than c.
fn travel(displacement: Point, period: u64) -> String {
    let Some(heading) = heading(displacement) else { return "at rest".into() };
    let longer = displacement.reach() as u64;
    let shorter = displacement.x.abs().min(displacement.y.abs()) as u64;
    let common = gcd(gcd(longer, shorter), period);
    let is_oblique = shorter != 0 && shorter != longer;
    let cells = match longer / common {
        cells if is_oblique => format!("({cells},{})", shorter / common),
        1 => String::new(),
        cells => cells.to_string(),
    };
    match period / common {
        1 => format!("{cells}c {heading}"),
        generations => format!("{cells}c/{generations} {heading}"),
    }
}

/// A move that is no travel.
fn shift(displacement: Point) -> String {
    format!("shift {}", pair(displacement))
}

fn pair(point: Point) -> String {
    format!("{},{}", point.x, point.y)
}

/// A velocity, and the move that it comes from: `c/2 W (-2,0 every 4)`.
fn motion(velocity: &str, displacement: Point, period: u64) -> String {
    format!("{velocity} ({} every {})", pair(displacement), grouped(period))
}

impl Species {
    /// For ships, how many go each way: `2 NE, 1 SW`.
    pub fn directions(&self) -> String {
        let counts: Vec<String> = self.headings().iter().map(|(heading, count)| format!("{count} {heading}")).collect();
        counts.join(", ")
    }
}

/// `4 x block, 2 x glider (1 NE, 1 SW)`
fn list(census: &[Species]) -> String {
    let item = |species: &Species| {
        let counted = format!("{} x {}", grouped(species.sightings.len()), species.name);
        if species.is_ship() { format!("{counted} ({})", species.directions()) } else { counted }
    };
    census.iter().map(item).collect::<Vec<_>>().join(", ")
}

fn describe_class(class: Class) -> String {
    let (code, meaning) = class.describe();
    format!("{code}: {meaning}")
}

fn describe_looked(generations: u64) -> String {
    format!("{} generations ahead, with no end in sight", grouped(generations))
}

fn describe_burn(burn: &Burn) -> String {
    motion(&velocity(burn.displacement, burn.period), burn.displacement, burn.period)
}

fn describe_debris(burn: &Burn) -> String {
    if burn.leaves.is_empty() { "nothing: it is clean".into() } else { list(&burn.leaves) }
}

fn describe_damage(damage: &Damage) -> String {
    let sides = ["west", "east", "north", "south"].into_iter().zip(damage.speeds);
    let advancing = sides.filter(|&(_, speed)| speed > 0.0);
    let speeds = advancing.map(|(side, speed)| format!("{speed:.2}c {side}")).collect::<Vec<_>>().join(", ");
    let generation = grouped(damage.generation);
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
        Some(if self.is_shift_ambiguous {
            shift(displacement)
        } else if self.is_faster_than_c {
            travel(displacement, period)
        } else {
            velocity(displacement, period)
        })
    }

    /// What it is, in a few words.
    pub fn headline(&self) -> String {
        let kind = self.kind;
        let what = if matches!(kind, Kind::Agar | Kind::Wick) && self.damage.is_some() {
            format!("disturbed {kind}")
        } else if kind == Kind::StillLife && self.population == Some(0) {
            "no live cells".into()
        } else if kind == Kind::Puffer && self.ends.is_some() {
            "puffer that stretches a wick".into()
        } else if let Some(later) = self.becomes {
            let article = if matches!(later, Kind::Oscillator | Kind::Agar) { "an" } else { "a" };
            format!("{kind}, and becomes {article} {later}")
        } else if let Some(name) = self.name {
            format!("{kind}: {name}")
        } else {
            kind.to_string()
        };
        what[..1].to_uppercase() + &what[1..]
    }

    /// Everything but the census, as labels and values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let ratio = |ratio: f64| format!("{ratio:.2}");
        let if_it_changes = |value: Option<String>| value.filter(|_| self.lifespan != Some(0));
        let facts = [
            ("Class", self.class.map(describe_class)),
            ("Looked", self.looked.map(describe_looked)),
            ("Population", self.population.map(grouped)),
            ("Period", self.period.as_ref().map(grouped)),
            ("Shifted period", self.shift_period.map(grouped)),
            ("Velocity", self.describe_motion()),
            ("Each period", self.emits.as_deref().map(list)),
            ("Unit cell", self.unit_cell.map(|unit| format!("{} x {}", unit.x, unit.y))),
            ("Density", self.density.map(|density| format!("{density:.4}"))),
            ("Damage", self.damage.as_ref().map(describe_damage)),
            ("Wick's step", self.wick_step.map(pair)),
            ("Its ends", self.describe_ends()),
            ("Burn", self.burn.as_ref().map(describe_burn)),
            ("Leaves", self.burn.as_ref().map(describe_debris)),
            ("Lifespan", if_it_changes(self.lifespan.map(grouped))),
            ("Final population", if_it_changes(self.final_population.map(grouped))),
            ("E.F.", self.ef().map(ratio)),
            ("M.I.P.", self.mip().map(ratio)),
            ("Apgcode", self.apgcode.clone()),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    fn describe_motion(&self) -> Option<String> {
        let (displacement, period) = self.shift()?;
        Some(motion(&self.velocity()?, displacement, period))
    }

    fn describe_ends(&self) -> Option<String> {
        let period = self.small_period()?;
        Some(self.ends?.map(|end| velocity(end, period)).join(", and "))
    }
}
