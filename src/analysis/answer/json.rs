//! An identity for scripts.

use serde_json::{Map, Value, json};

use crate::analysis::{Identity, Species, velocity};
use crate::units::exact;
use crate::universe::Point;

impl Identity {
    /// The keys of `agarium identify --json`. Those that do not apply are left out.
    pub fn to_json(&self) -> Value {
        let pair = |point: Point| [point.x, point.y];
        let counts = |census: &Vec<Species>| -> Map<String, Value> {
            census.iter().map(|species| (species.name.clone(), species.sightings.len().into())).collect()
        };
        let ships = |census: &Vec<Species>| -> Map<String, Value> {
            let ships = census.iter().filter(|species| species.is_ship());
            ships.map(|species| (species.name.clone(), json!(species.headings()))).collect()
        };
        let mut report = json!({
            "kind": self.kind.to_string(),
            "class": self.class.map(|class| class.describe().0),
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
            "census": self.census.as_ref().map(counts),
            "ships": self.census.as_ref().or(self.emits.as_ref()).map(ships),
            "ef": self.ef(),
            "mip": self.mip(),
            "emits": self.emits.as_ref().map(counts),
            "wick_step": self.wick_step.map(pair),
            "ends": self.ends.map(|ends| ends.map(pair)),
            "burn": self.burn.as_ref().map(|burn| json!({
                "period": burn.period,
                "displacement": pair(burn.displacement),
                "velocity": velocity(burn.displacement, burn.period),
                "leaves": counts(&burn.leaves),
            })),
            "damage": self.damage.as_ref().map(|damage| json!({
                "fate": format!("{:?}", damage.fate).to_lowercase(),
                "generation": damage.generation,
                "speeds": {"west": damage.speeds[0], "east": damage.speeds[1], "north": damage.speeds[2], "south": damage.speeds[3]},
            })),
            "looked": self.looked,
        });
        report.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        report
    }
}
