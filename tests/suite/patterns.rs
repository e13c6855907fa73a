//! The quadtree behaves as a set of points does.

use std::collections::HashSet;

use agarium::universe::{Background, Blend, Isometry, Orientation, Pattern, Point, Rect};
use proptest::prelude::*;

use crate::strategies::patch;
use crate::support::*;

fn set(pattern: &Pattern) -> HashSet<Point> {
    pattern.cells().into_iter().collect()
}

fn scattered() -> impl Strategy<Value = Pattern> {
    let far = prop_oneof![-200..200i64, -90_000_000_000_000_000..90_000_000_000_000_000i64];
    (patch(150), patch(20), far.clone(), far)
        .prop_map(|(large, small, x, y)| large.blend(&small.moved(Point::new(x, y)), Blend::Or))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn blends_are_set_operations(a in scattered(), b in scattered()) {
        prop_assert_eq!(set(&a.blend(&b, Blend::Or)), &set(&a) | &set(&b));
        prop_assert_eq!(set(&a.blend(&b, Blend::Xor)), &set(&a) ^ &set(&b));
        prop_assert_eq!(set(&a.blend(&b, Blend::AndNot)), &set(&a) - &set(&b));
    }

    #[test]
    fn crops_and_turns_move_each_cell(a in scattered(), x in -60..60i64, side in 0..130i64, [transpose, flip_x, flip_y]: [bool; 3]) {
        let rect = Rect::new(x, -x, side, 70);
        prop_assert_eq!(set(&a.crop(rect)), set(&a).into_iter().filter(|&cell| rect.contains(cell)).collect());
        let isometry = Isometry { orientation: Orientation { transpose, flip_x, flip_y }, offset: Point::new(x, side) };
        prop_assert_eq!(set(&a.transformed(isometry)), set(&a).into_iter().map(|cell| isometry.point(cell)).collect());
        prop_assert_eq!(a.bounds(), Rect::around(set(&a).into_iter().map(|cell| Rect::square(cell, 1))));
    }

    #[test]
    fn a_one_way_wick_is_the_union_of_its_copies(unit in patch(12), x in -9..9i64, y in 1..9i64) {
        let step = Point::new(x, y);
        let view = Rect::default().grown(90);
        let (wick, toggles) = Background::one_way_wick(&unit.clone().into(), step).unwrap();
        let copies = (0..200).flat_map(|copy| unit.moved(step.map(|n| n * copy)).cells());
        prop_assert_eq!(wick.cells(view).xor(&toggles).crop(view).occupied(), copies.filter(|&cell| view.contains(cell)).collect());
    }
}

#[test]
fn vast_regular_patterns_cost_little() {
    let vast = Rect::new(-7, 5, 3_000_000_000_000, 3_000_000_000_003);
    assert_eq!(Pattern::filled(vast).population(), vast.area());
    assert_eq!(open("block agar").true_cells(vast).population(), vast.area() / 9 * 4);
}
