//! Identifying patterns, and finding parents.

use std::time::Duration;

use agarium::analysis::ancestry::{Ancestry, Answer, Demand, Question};
use agarium::analysis::{Kind, Limits, identify};
use agarium::library;
use agarium::universe::{Pattern, Point, Rect, Soup, Universe};
use criterion::{Criterion, criterion_group, criterion_main};
use rayon::prelude::*;

fn identifying(criterion: &mut Criterion) {
    let classic = |name: &'static str| {
        let draft = library::find(name).expect("the library has it").draft();
        (name.to_owned(), draft.and_then(|draft| draft.place()).expect("it is valid").universe)
    };
    let soup = |side: i64| {
        let cells = Soup::new(0.5, 1).expect("it is a density").cells(Point::ZERO, Rect::square(Point::ZERO, side));
        (format!("soup {side}x{side}"), Universe::plane(Default::default(), cells))
    };
    let classics = ["r-pentomino", "acorn", "gosper glider gun", "reverse fuse", "deadly virus"].map(classic);
    let mut group = criterion.benchmark_group("identify");
    for (name, universe) in classics.into_iter().chain([400, 1280, 4096].map(soup)) {
        group.sample_size(10).warm_up_time(Duration::from_millis(1)).bench_function(name, |bencher| {
            bencher.iter(|| {
                let identity = identify(&universe, &Default::default(), Limits::default(), &mut |_| true);
                assert_ne!(identity.expect("it runs").kind, Kind::Unknown);
            });
        });
    }
}

/// Stephen Gray showed in 1971 that every one has a father, in 90 minutes on a machine built for it.
fn all_4_by_4_fathers(criterion: &mut Criterion) {
    let ancestry = Ancestry::new(Default::default()).expect("Life has two states");
    let rect = Rect::new(0, 0, 4, 4);
    let has_father = |bits: u32| {
        let live = rect.points().zip(0..).filter(|(_, at)| bits >> at & 1 == 1);
        let cells: Pattern = live.map(|(cell, _)| cell).collect();
        let universe = Universe::plane(Default::default(), cells);
        let question = Question { universe, rect, generations: 1, demand: Demand::RectangleAlone };
        matches!(ancestry.answer(&question, &mut || true), Ok(Answer::Found(_)))
    };
    let mut group = criterion.benchmark_group("parents");
    group.sample_size(10).warm_up_time(Duration::from_millis(1)).bench_function("all 65,536 of 4 x 4", |bencher| {
        bencher.iter(|| assert!((0..1 << 16).into_par_iter().all(has_father)));
    });
}

criterion_group!(benches, identifying, all_4_by_4_fathers);
criterion_main!(benches);
