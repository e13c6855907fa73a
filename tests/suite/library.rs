//! Each built-in pattern does what its `Behaviour:` line says.

use agarium::engine::EngineKind::Cpu;
use agarium::library::{self, Entry};
use agarium::universe::{Point, Rect, Universe};

use crate::support::*;

fn numbers(text: &str) -> Vec<i64> {
    text.split([' ', ',']).filter_map(|word| word.parse().ok()).collect()
}

/// The first generation, up to `limit`, at which the cells in `view` are as they began, moved by `shift`.
fn recurrence(universe: &Universe, view: Rect, shift: Point, limit: i64) -> Option<i64> {
    let mut engine = start(Cpu, universe);
    let first = universe.true_cells(view).moved(shift);
    (1..=limit).find(|_| {
        engine.advance(1).unwrap();
        snapshot(&mut *engine).true_cells(view.moved(shift)) == first
    })
}

fn check(entry: &Entry) {
    let universe = entry.open().unwrap().universe;
    let behaviour = entry.notes.comments.iter().find_map(|comment| comment.strip_prefix("Behaviour: ")).unwrap();
    let id = &entry.id;
    let view = Rect::default().grown(200);
    let at = |generation: i64| after(Cpu, &universe, generation as u64);
    match (behaviour.split(' ').next().unwrap(), &numbers(behaviour)[..]) {
        ("period", &[period]) => assert_eq!(recurrence(&universe, view, Point::ZERO, period), Some(period), "{id}"),
        ("period", &[period, from]) => {
            assert_eq!(recurrence(&at(from), view, Point::ZERO, period), Some(period), "{id}");
            assert_eq!(recurrence(&at(from - 1), view, Point::ZERO, period), None, "{id}");
        }
        ("moves", &[x, y, period]) => {
            assert_eq!(recurrence(&universe, view, Point::new(x, y), period), Some(period), "{id}")
        }
        ("population", &[cells, generation]) => {
            assert_eq!(at(generation).census().unwrap().population, (cells as u64).into(), "{id}")
        }
        ("gains", &[cells, period]) => {
            assert_eq!(at(10 * period).cells.population() - universe.cells.population(), 10 * cells as u128, "{id}")
        }
        ("burns", &[x, y, period]) => {
            let burning = at(2000);
            let shift = Point::new(x, y);
            let flame = Rect::square(burning.burning_end().unwrap().unwrap(), 1).grown(12);
            assert_eq!(
                after(Cpu, &burning, 40 * period as u64).true_cells(flame.moved(shift.map(|n| 40 * n))),
                burning.true_cells(flame).moved(shift.map(|n| 40 * n)),
                "{id}"
            );
            assert!(
                flame.centre().x.abs().max(flame.centre().y.abs()) > 1500 * x.abs().max(y.abs()) / period - 200,
                "{id} went out"
            );
        }
        _ => panic!("{id} has the unknown behaviour {behaviour:?}"),
    }
}

#[test]
fn every_pattern_behaves_as_it_says() {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/patterns")).unwrap().map(|entry| entry.unwrap().path());
    let count: usize = files.filter(|path| path.is_dir()).map(|folder| folder.read_dir().unwrap().count()).sum();
    assert_eq!(library::built_in().len(), count, "a file is not embedded");
    for entry in library::built_in() {
        check(entry);
    }
}

#[test]
fn every_pattern_is_found_by_its_name_and_has_a_description_and_a_credit() {
    for entry in library::built_in() {
        assert_eq!(library::find(&entry.notes.name.to_uppercase()).unwrap().id, entry.id);
        assert!(entry.notes.comments.len() >= 3, "{}", entry.id);
        assert_eq!(entry.is_endless(), entry.open().unwrap().universe.background().is_some());
    }
}

#[test]
fn the_opening_virus_spreads() {
    let eaten = after(Cpu, &library::showcase().unwrap().universe, 300);
    assert!(eaten.cells.population() > 50_000);
}

#[test]
fn a_users_folder_lists_its_patterns_only() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("ships")).unwrap();
    std::fs::write(folder.path().join("ships/Mine.RLE"), "bo$2bo$3o!").unwrap();
    std::fs::write(folder.path().join("photo.png"), "").unwrap();
    let entries = library::folder(folder.path()).unwrap();
    assert_eq!(entries.len(), 1);
    assert!(entries[0].matches("ships mine"));
    assert_eq!(entries[0].open().unwrap().universe.cells.population(), 5);
}
