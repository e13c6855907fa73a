//! Measures a fuse, makes it endless, burns it for a million generations, and prints its flame as RLE.
//!
//! `cargo run --release --example fuse -- washerwoman`

use std::error::Error;

use agarium::analysis::{Limits, identify, velocity};
use agarium::engine::{EngineKind, Resources, unfolded};
use agarium::format::{Format, Notes};
use agarium::library;
use agarium::universe::{Rect, Universe};

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or("baker".into());
    let finite = library::find(&name).ok_or("no such pattern")?.draft()?.place()?.universe;

    let resources = Resources::default();
    let burn = identify(&finite, &resources, Limits::default(), &mut |_| true)?.burn.ok_or("it is no fuse")?;
    println!("#C It burns at {}.", velocity(burn.displacement, burn.period));

    let mut engine = resources.start(EngineKind::Auto, &burn.endless)?;
    engine.advance(1_000_000)?;
    let flame = Rect::square(engine.burning_end()?.ok_or("it has gone out")?, 1).grown(20);
    let excerpt = Universe::plane(finite.rule, unfolded(&mut *engine, flame)?);
    print!("{}", Format::Rle.text_of(&excerpt, &Notes::default())?);
    Ok(())
}
