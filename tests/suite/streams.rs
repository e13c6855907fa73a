//! Streams of gliders that pass one another, which HashLife advances apart.

use agarium::engine::EngineKind::{Cpu, Hashlife};
use agarium::engine::Resources;
use agarium::universe::{Blend, Pattern, Point, Universe};
use fastrand::Rng;
use proptest::prelude::*;

use crate::engines::follows;
use crate::strategies::*;
use crate::support::*;

/// Gliders at uneven distances and in any phase, which head south-east from the origin's lane.
fn stream(random: &mut Rng, length: i64) -> Vec<Point> {
    let phases = ["bo$2bo$3o!", "obo$b2o$bo!", "2bo$obo$b2o!", "o$b2o$2o!"].map(cells);
    let lanes = [0, -1, -1, 0];
    let mut stream = Vec::new();
    let mut along = 0;
    while along < length {
        let phase = random.usize(..4);
        stream.extend(phases[phase].moved(Point::new(along + lanes[phase], along)).cells());
        along += random.i64(12..60);
    }
    stream
}

/// Streams side by side, which head one way and the other in turn. `gaps` are the lanes from each to the next.
fn passing_streams(seed: u64, length: i64, gaps: &[i64]) -> Pattern {
    let mut random = Rng::with_seed(seed);
    let mut live = stream(&mut random, length);
    let mut lane = 0;
    for (number, gap) in gaps.iter().enumerate() {
        lane += gap;
        let placed = |cell: Point| if number % 2 == 0 { Point::new(length, length) - cell } else { cell };
        live.extend(stream(&mut random, length).into_iter().map(|cell| placed(cell) + Point::new(lane, 0)));
    }
    live.into_iter().collect()
}

/// Some are close enough to crash, and some run into a block, which may lie across the edge of a leaf.
fn traffic() -> impl Strategy<Value = Universe> {
    let gaps = proptest::collection::vec(prop_oneof![5..16i64, 16..200i64], 1..4);
    let block = proptest::option::weighted(0.4, (0..40i64, -8..12i64));
    (any::<u64>(), gaps, block, any::<bool>()).prop_map(|(seed, gaps, block, is_rising)| {
        let mut live = passing_streams(seed, 1200, &gaps).cells();
        if let Some((leaves, lane)) = block {
            live.extend(cells("2o$2o!").moved(Point::new(32 * leaves + lane - 1, 32 * leaves - 1)).cells());
        }
        let mirrored = |cell: Point| if is_rising { Point::new(-cell.x, cell.y) } else { cell };
        Universe::plane(Default::default(), live.into_iter().map(mirrored).collect::<Pattern>())
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn hashlife_equals_the_cpu_whether_or_not_streams_collide(
        universe in traffic(),
        turns in turns(1500),
        threads in proptest::sample::select(vec![1, 2, 5]),
    ) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            assert_same(&after(Hashlife, &universe, 1024), &after(Cpu, &universe, 1024));
            follows(Cpu, start, &[Hashlife], &universe, &turns);
        });
    }
}

#[test]
fn long_streams_cost_the_sum_of_their_lengths_and_not_the_product() {
    let passing = passing_streams(1, 1 << 15, &[20]);
    let there = passing_streams(1, 1 << 15, &[]);
    let mut engine = start(Hashlife, &Universe::plane(Default::default(), passing.clone()));
    engine.advance(1 << 16).unwrap();
    assert!(engine.memory() < 24 << 20, "{}", engine.memory());
    let travelled = Point::new(1 << 14, 1 << 14);
    let back = passing.blend(&there, Blend::Xor);
    assert_eq!(snapshot(&mut *engine).cells, there.moved(travelled).blend(&back.moved(-travelled), Blend::Or).into());
}

#[test]
fn a_step_over_streams_ends_though_collections_lose_its_cuts() {
    let universe = Universe::plane(Default::default(), passing_streams(2, 1 << 13, &[20, 30]));
    let mut engine =
        Resources { memory_limit: Some(3 << 20), ..Default::default() }.start(Hashlife, &universe).unwrap();
    engine.advance(1 << 13).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Hashlife, &universe, 1 << 13));
}
