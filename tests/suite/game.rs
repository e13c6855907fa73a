//! Woods's game, and its computer player.

use agarium::engine::EngineKind::Reference;
use agarium::game::{BOARD, Game, Side, Turn, best_move};
use agarium::universe::{Cells, Point};
use fastrand::Rng;

use crate::support::*;
use crate::variations::{FIRST, SECOND};

fn founded(first: [(i64, i64); 5], second: [(i64, i64); 5]) -> Game {
    let mut game = Game::default();
    for (x, y) in first.into_iter().zip(second).flat_map(<[_; 2]>::from) {
        game.place(Point::new(x, y)).unwrap();
    }
    game
}

fn run_on(game: &mut Game) -> (u32, Turn) {
    while game.mover().is_none() && !game.is_over() {
        game.step();
    }
    (game.generation(), game.turn())
}

#[test]
fn the_leader_immigrates_first_and_ten_generations_count_from_a_broken_tie() {
    let mut game = founded(FIRST, SECOND);
    assert!(game.place(Point::ZERO).is_err());
    let (generation, turn) = run_on(&mut game);
    let leader = if game.count(Side::First) > game.count(Side::Second) { Side::First } else { Side::Second };
    assert!(generation > 10, "they are 11 each at generation 10");
    assert_eq!(turn, Turn::Immigrating { player: leader, is_leader: true });
    assert!(game.place(BOARD.points().find(|&cell| game.owner(cell).is_some()).unwrap()).is_err());
    game.place(Point::ZERO).unwrap();
    assert_eq!((game.owner(Point::ZERO), game.mover()), (Some(leader), Some(leader.other())));
    game.place(Point::new(0, 3)).unwrap();
    assert_eq!(game.turn(), Turn::Growing { left: 10 });
}

#[test]
fn games_are_won_and_drawn() {
    let boat = |y: i64| [(0, y), (1, y), (0, y + 1), (2, y + 1), (1, y + 2)];
    let scattered = |y: i64| [0, 1, 2, 3, 4].map(|n| (5 * n, y));
    assert_eq!(run_on(&mut founded(scattered(0), boat(10))), (10, Turn::Won(Side::Second)));
    assert_eq!(run_on(&mut founded(scattered(0), scattered(10))), (10, Turn::Drawn));
    assert_eq!(run_on(&mut founded(boat(0), boat(10))), (11, Turn::Drawn));
}

fn anywhere(random: &mut Rng) -> Point {
    Point::new(random.i64(0..25), random.i64(0..25))
}

/// The people as cells of the Immigration rule, on a torus that is centred on the origin.
fn cells_of(game: &Game) -> Cells {
    let state_of = |side| if side == Side::First { 1 } else { 2 };
    let people = BOARD.points().filter_map(|cell| Some((cell - BOARD.centre(), state_of(game.owner(cell)?))));
    people.collect()
}

#[test]
fn each_generation_of_a_game_is_that_of_the_immigration_rule() {
    let torus = soup_of("Immigration:T25,25", 0.0, 1);
    let mut steps = 0;
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let shift = anywhere(&mut random);
        let shifted = |cells: [(i64, i64); 5]| cells.map(|(x, y)| ((x + shift.x) % 25, (y + shift.y) % 25));
        let mut game = founded(shifted(FIRST), shifted(SECOND));
        while !game.is_over() && game.generation() < 200 {
            if game.mover().is_some() {
                // The cell may be taken.
                let _ = game.place(anywhere(&mut random));
                continue;
            }
            let expected = after(Reference, &torus.with_cells(cells_of(&game)), 1).cells;
            game.step();
            assert_eq!(cells_of(&game), expected, "seed {seed}, generation {}", game.generation());
            steps += 1;
        }
    }
    assert!(steps > 500);
}

/// Whether the computer beats a player who starts with `opening`, and after that plays at random.
fn beats_random_play(seed: u64, opening: &[(i64, i64)]) -> bool {
    let computer = if seed.is_multiple_of(2) { Side::First } else { Side::Second };
    let mut opening = opening.iter().map(|&(x, y)| Point::new(x, y));
    let mut random = Rng::with_seed(seed);
    let mut game = Game::default();
    while !game.is_over() && run_on(&mut game).0 < 500 {
        let cell = if game.mover() == Some(computer) {
            best_move(&game, &mut random).unwrap()
        } else {
            opening.next().unwrap_or_else(|| anywhere(&mut random))
        };
        // The cell may be taken.
        let _ = game.place(cell);
    }
    game.turn() == Turn::Won(computer)
}

/// Five founders placed at random nearly always die, so the random player is also tried with a sound start.
#[test]
fn the_computer_beats_random_play_nine_times_in_ten() {
    for opening in [&[][..], &FIRST] {
        let wins = (0..10).filter(|&seed| beats_random_play(seed, opening)).count();
        assert!(wins >= 9, "{wins} wins against {opening:?}");
    }
}
