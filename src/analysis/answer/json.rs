//! An identity for scripts.

use serde_json::{Map, Value, json};

use super::description::velocity;
use super::identity::{Burn, Damage, Identity};
use crate::analysis::objects::census::Species;
use crate::units::exact;
use crate::universe::Point;

impl Identity {
    /// The keys of `agarium identify --json`. Those that do not apply are left out.
    pub fn to_json(&self) -> Value {
        let mut report = json!({
            "kind": self.kind.to_string(),
            "class": self.class.map(|class| class.code()),
            "becomes": self.becomes.map(|kind| kind.to_string()),
            "name": self.name,
            "apgcode": self.apgcode,
            "population": self.population.map(exact),
            "period": self.period.as_ref().map(exact),
            "shift_period": self.shift_period,
            "displacement": self.displacement.map(pair),
            "velocity": self.velocity(),
            "unit_cell": self.unit_cell.map(pair),
            "density": self.density,
            "lifespan": self.lifespan,
            "final_population": self.final_population.map(exact),
            "census": self.census.as_deref().map(counts_by_name),
            "ships": self.census.as_deref().or(self.emits.as_deref()).map(headings_by_name),
            "ef": self.ef(),
            "mip": self.mip(),
            "emits": self.emits.as_deref().map(counts_by_name),
            "wick_step": self.wick_step.map(pair),
            "ends": self.ends.map(|ends| ends.map(pair)),
            "burn": self.burn.as_ref().map(burn_report),
            "damage": self.damage.as_ref().map(damage_report),
            "looked": self.looked,
        });
        if let Value::Object(keys) = &mut report {
            keys.retain(|_, value| !value.is_null());
        }
        report
    }
}

fn pair(point: Point) -> [i64; 2] {
    [point.x, point.y]
}

fn counts_by_name(census: &[Species]) -> Map<String, Value> {
    census.iter().map(|species| (species.name.clone(), species.sightings.len().into())).collect()
}

fn headings_by_name(census: &[Species]) -> Map<String, Value> {
    let ships = census.iter().filter(|species| species.is_ship());
    ships.map(|species| (species.name.clone(), json!(species.headings()))).collect()
}

fn burn_report(burn: &Burn) -> Value {
    json!({
        "period": burn.period,
        "displacement": pair(burn.displacement),
        "velocity": velocity(burn.displacement, burn.period),
        "leaves": counts_by_name(&burn.leaves),
    })
}

fn damage_report(damage: &Damage) -> Value {
    let [west, east, north, south] = damage.speeds;
    json!({
        "fate": format!("{:?}", damage.fate).to_lowercase(),
        "generation": damage.generation,
        "speeds": {"west": west, "east": east, "north": north, "south": south},
    })
}
