//! The computer's player. It tries moves, and plays each one out.

use fastrand::Rng;

use super::{BOARD, Game, INTERVAL, People, SIDE, Side, Turn};
use crate::universe::{Point, Rect};

/// The weight of the count at each of the coming immigrations. Later ones are less sure, since both will move again.
const WEIGHTS: [f64; 3] = [3.0, 2.0, 1.0];
/// Ways of placing all the remaining founders that are tried, and the leader's moves whose best reply is sought.
const OPENINGS: usize = 1500;
const ANSWERED: usize = 6;

/// How well things go for `player` if nobody moves again.
fn outlook(mut people: People, player: Side) -> f64 {
    let mut spare = Vec::new();
    let score = |weight: &f64| {
        (0..INTERVAL).for_each(|_| people.step(&mut spare));
        let [own, other] = [player, player.other()].map(|player| f64::from(people.count(player)));
        // Wiping out the other colour counts for more than any lead.
        weight * ((own - other) / (own + other + 4.0) + f64::from(other == 0.0) - f64::from(own == 0.0))
    };
    WEIGHTS.iter().map(score).sum()
}

fn with(people: &People, cells: &[Point], player: Side) -> People {
    let mut people = people.clone();
    cells.iter().for_each(|&cell| people.add(cell, player));
    people
}

fn around(cell: Point, reach: i64) -> impl Iterator<Item = Point> {
    Rect::square(cell, 1).grown(reach).points().map(|near| near.map(|n| n.rem_euclid(SIDE)))
}

/// The empty cells, the best first. All those that are too far from anyone to matter count as one.
fn ranked(people: &People, player: Side) -> Vec<(f64, Point)> {
    let empty = BOARD.points().filter(|&cell| people.owner(cell).is_none());
    let (near, far): (Vec<Point>, Vec<Point>) =
        empty.partition(|&cell| around(cell, 2).any(|near| people.owner(near).is_some()));
    let moves = near.into_iter().chain(far.first().copied());
    let mut ranked: Vec<(f64, Point)> =
        moves.map(|cell| (outlook(with(people, &[cell], player), player), cell)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}

/// One founder alone would die, so whole colonies are tried, and the first of the best is placed.
fn founder(people: &People, player: Side, left: u32, random: &mut Rng) -> Option<Point> {
    let own: Vec<Point> = BOARD.points().filter(|&cell| people.owner(cell) == Some(player)).collect();
    let colonies = (0..OPENINGS).map(|_| {
        let centre = random.choice(&own).copied().unwrap_or(Point::new(random.i64(0..SIDE), random.i64(0..SIDE)));
        let empty = around(centre, random.i64(1..=2)).filter(|&cell| people.owner(cell).is_none());
        let mut cells: Vec<Point> = empty.collect();
        random.shuffle(&mut cells);
        cells.truncate(left as usize);
        (outlook(with(people, &cells, player), player), cells)
    });
    colonies.filter(|(_, cells)| !cells.is_empty()).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cells)| cells[0])
}

/// Where the player whose turn it is should place someone.
pub fn best_move(game: &Game, random: &mut Rng) -> Option<Point> {
    let people = &game.people;
    match game.turn {
        Turn::Founding { player, left } => founder(people, player, left, random),
        Turn::Immigrating { player, is_leader: false } => ranked(people, player).first().map(|&(_, cell)| cell),
        Turn::Immigrating { player, is_leader: true } => {
            let best_reply = |&(_, cell): &(f64, Point)| {
                (ranked(&with(people, &[cell], player), player.other()).first().map_or(0.0, |&(score, _)| score), cell)
            };
            ranked(people, player)
                .iter()
                .take(ANSWERED)
                .map(best_reply)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, cell)| cell)
        }
        _ => None,
    }
}
