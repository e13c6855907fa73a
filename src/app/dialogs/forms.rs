//! The small forms.

use egui::TextEdit;

use super::Body;
use super::widgets::{choice, density, field, finish, number, pair, text_box};
use crate::app::Explorer;
use crate::app::paths::Purpose;
use crate::app::selection::Operation;
use crate::error::{Error, bad_input};
use crate::render::export::{Export, MAX_FRAMES, MAX_SIDE};
use crate::render::{Camera, Follow, Viewpoint};
use crate::rule::Rule;
use crate::session::Command;
use crate::units::parse_generations;
use crate::universe::Symmetry;
use crate::universe::{MAX_UNIT_SIDE, Point, Solid, Soup, parse_rule_and_grid};

const STEPS: std::ops::RangeInclusive<i64> = -MAX_UNIT_SIDE..=MAX_UNIT_SIDE;

pub fn rule(explorer: &Explorer) -> Body {
    let mut text = explorer.status.shape.rule_name();
    Box::new(move |explorer, ui| {
        text_box(ui, "Rule", &mut text, 280.0);
        let mut known = "";
        choice(
            ui,
            "Well known",
            &mut known,
            &Rule::well_known().iter().map(|&(name, spelling)| (spelling, name)).collect::<Vec<_>>(),
        );
        if !known.is_empty() {
            text = format!("{known}{}", text.find(':').map_or("", |colon| &text[colon..]));
        }
        ui.weak("B/S, Hensel, hexagonal (H), von Neumann (V), MAP or Immigration.\nAdd a grid such as :T200,100 for a torus.");
        finish(ui, "Change", parse_rule_and_grid(&text), |(rule, grid)| {
            let dispatcher = explorer.dispatcher.clone();
            explorer.send(Command::Transform(Box::new(move |old| {
                let (rule, grid) = match old.solid().filter(|_| rule.is_solid() && grid.is_none()) {
                    Some(solid) => (solid.rule(rule)?, Some(solid.topology())),
                    None => (rule, grid),
                };
                if Solid::of(&rule, &grid.unwrap_or_default()) != old.solid() || rule.is_solid() != old.rule.is_solid()
                {
                    return Err(bad_input!(
                        "only New universe can change a 3D torus's size, or the number of dimensions"
                    ));
                }
                let (new, clipped) = old.regridded(grid.unwrap_or_default())?;
                if clipped > 0 {
                    dispatcher.post(move |explorer| {
                        explorer.say(format!("{clipped} cells outside the grid were clipped; Undo brings them back"))
                    });
                }
                Ok(crate::universe::Universe { rule, ..new })
            })));
        })
    })
}

pub fn go_to() -> Body {
    let mut text = "1000".to_owned();
    Box::new(move |explorer, ui| {
        text_box(ui, "Generation", &mut text, 200.0);
        ui.weak("Like 5000, 1e9 or 2^30. Start with + or - to count from here.");
        let (now, typed) = (explorer.status.shape.generation.clone(), text.trim());
        let goal =
            parse_generations(typed.trim_start_matches(['+', '-'])).map_err(Error::Input).map(|count| {
                match typed.chars().next() {
                    Some('+') => now + count,
                    Some('-') => now.max(count.clone()) - count,
                    _ => count,
                }
            });
        finish(ui, "Go", goal, |goal| explorer.send(Command::GoTo(goal)))
    })
}

pub fn notes(explorer: &Explorer) -> Body {
    let mut notes = explorer.status.metadata.notes.clone();
    let mut comments = notes.comments.join("\n");
    Box::new(move |explorer, ui| {
        text_box(ui, "Name", &mut notes.name, 420.0);
        field(ui, "Author", |ui, label| {
            ui.add(TextEdit::singleline(&mut notes.author).desired_width(420.0)).labelled_by(label)
        });
        field(ui, "Comments", |ui, label| {
            let area = egui::ScrollArea::vertical().max_height(240.0).min_scrolled_height(240.0);
            area.show(ui, |ui| {
                ui.add(TextEdit::multiline(&mut comments).desired_width(420.0).desired_rows(12)).labelled_by(label)
            });
        });
        finish(ui, "Apply", Ok(()), |()| {
            notes.comments = comments.lines().map(str::to_owned).collect();
            explorer.send(Command::SetNotes(notes.clone()));
        })
    })
}

pub fn export(explorer: &Explorer) -> Body {
    let view = Camera { size: explorer.solid_view.map_or(explorer.camera.size, |[_, size]| size), ..explorer.camera };
    let (mut width, mut is_animated, mut frames, mut step, mut rate) =
        ((view.size[0] as u32).clamp(16, MAX_SIDE), false, 60, 1, 20);
    Box::new(move |explorer, ui| {
        ui.horizontal(|ui| {
            [
                ui.radio_value(&mut is_animated, false, "Picture (PNG)"),
                ui.radio_value(&mut is_animated, true, "Animation (GIF or APNG)"),
            ]
        });
        number(ui, "Width", &mut width, 16..=MAX_SIDE);
        let scale = f64::from(width) / view.size[0];
        let size = [f64::from(width), (view.size[1] * scale).round().clamp(1.0, MAX_SIDE.into())];
        if is_animated {
            number(ui, "Frames", &mut frames, 2..=MAX_FRAMES);
            number(ui, "Generations each", &mut step, 1..=1_000_000_000);
            number(ui, "Frames a second", &mut rate, 1..=50);
        }
        ui.weak(format!("What is in view, at {} x {} pixels.", size[0], size[1]));
        finish(ui, "Export…", Ok(()), |()| {
            explorer.choose_path(Purpose::Export(Export {
                path: Default::default(),
                camera: Camera { size, zoom: view.zoom * scale, ..explorer.camera },
                follow: explorer.follow,
                look: explorer.settings.look,
                viewpoint: Viewpoint {
                    marked_slice: explorer.viewpoint.marked_slice.filter(|_| explorer.viewpoint.cuts_away),
                    ..explorer.viewpoint
                },
                frames: if is_animated { frames } else { 1 },
                generations_per_frame: step,
                frames_per_second: rate,
            }));
        })
    })
}

pub fn random_fill() -> Body {
    let (mut percent, mut symmetry) = (50, Symmetry::None);
    Box::new(move |explorer, ui| {
        density(ui, &mut percent);
        choice(ui, "Symmetry", &mut symmetry, &Symmetry::ALL);
        finish(ui, "Fill", Soup::new(f64::from(percent) / 100.0, fastrand::u64(..)), |soup| {
            explorer.operate(Operation::RandomFill(soup, symmetry))
        })
    })
}

pub fn tile() -> Body {
    let (mut copies, mut offset) = (Point::new(8, 8), 0);
    Box::new(move |explorer, ui| {
        pair(ui, "Copies", &mut copies, 1..=1_000_000);
        number(ui, "Row offset", &mut offset, STEPS);
        finish(ui, "Tile", Ok(()), |()| explorer.operate(Operation::Tile(copies, offset)))
    })
}

/// Side by side with the selection, or corner to corner if it is square.
fn likely_step(explorer: &Explorer) -> Point {
    let size = explorer.selection_or_everything().unwrap_or_default().size().map(|side| side.min(MAX_UNIT_SIDE));
    Point::new(size.x, if size.x == size.y { size.y } else { 0 })
}

fn nonzero(step: Point) -> Result<Point, Error> {
    Some(step).filter(|&step| step != Point::ZERO).ok_or_else(|| bad_input!("The step cannot be 0, 0."))
}

pub fn repeat(explorer: &Explorer) -> Body {
    let (mut step, mut count) = (likely_step(explorer), 20);
    Box::new(move |explorer, ui| {
        pair(ui, "Step", &mut step, STEPS);
        number(ui, "Copies", &mut count, 2..=1_000_000_000);
        finish(ui, "Repeat", nonzero(step), |step| explorer.operate(Operation::Repeat(step, count)))
    })
}

pub fn lattice(operation: fn(i64) -> Operation) -> Body {
    let mut offset = 0;
    Box::new(move |explorer, ui| {
        ui.weak("The selection, or else the whole pattern, repeats edge to edge.");
        number(ui, "Row offset", &mut offset, STEPS);
        finish(ui, "Make", Ok(()), |()| explorer.operate(operation(offset)))
    })
}

pub fn wick(explorer: &Explorer) -> Body {
    let (mut step, mut both_ways) = (likely_step(explorer), false);
    Box::new(move |explorer, ui| {
        ui.weak("The selection, or else the whole pattern, repeats without end.");
        pair(ui, "Step", &mut step, STEPS);
        ui.checkbox(&mut both_ways, "Both ways");
        finish(ui, "Make", nonzero(step), |step| explorer.operate(Operation::MakeWick(step, both_ways)))
    })
}

pub fn motion(explorer: &Explorer) -> Body {
    let (mut offset, mut period) =
        if let Follow::Drift { offset, period } = explorer.follow { (offset, period) } else { (Point::ZERO, 4) };
    let (mut is_automatic, mut strobe) = (explorer.strobe.is_none(), explorer.strobe.unwrap_or(1));
    Box::new(move |explorer, ui| {
        ui.weak("A camera that moves with a ship makes it stand still.");
        pair(ui, "Move by", &mut offset, STEPS);
        number(ui, "In generations", &mut period, 1..=1_000_000);
        ui.separator();
        ui.checkbox(&mut is_automatic, "Strobe at the agar's period, so that it does not flash");
        ui.add_enabled_ui(!is_automatic, |ui| number(ui, "Show one in", &mut strobe, 1..=1_000_000));
        finish(ui, "Apply", Ok(()), |()| {
            if offset != Point::ZERO || matches!(explorer.follow, Follow::Drift { .. }) {
                explorer.follow =
                    if offset == Point::ZERO { Follow::Nothing } else { Follow::Drift { offset, period } };
            }
            explorer.strobe = (!is_automatic).then_some(strobe);
            explorer.send(Command::SetStrobe(explorer.strobe));
        })
    })
}

pub fn memory(explorer: &Explorer) -> Body {
    let limit = explorer.resources.memory_limit;
    let (mut is_default, mut mebibytes) = (limit.is_none(), limit.map_or(4096, |bytes| bytes >> 20).max(1));
    Box::new(move |explorer, ui| {
        ui.label(format!("The engine holds {} now.", bytesize::ByteSize(explorer.status.memory)));
        ui.checkbox(&mut is_default, "Three quarters of the machine's memory, or all of a GPU's");
        ui.add_enabled_ui(!is_default, |ui| number(ui, "MiB", &mut mebibytes, 1..=1 << 22));
        finish(ui, "Apply", Ok(()), |()| {
            explorer.resources.memory_limit = (!is_default).then_some(mebibytes << 20);
            explorer.send(Command::SetMemoryLimit(explorer.resources.memory_limit));
        })
    })
}
