//! The computer's player. It tries moves, and plays each one out as if nobody moved again.

use fastrand::Rng;

use super::board::{BOARD, SIDE, Side};
use super::people::People;
use super::rules::{Game, INTERVAL, Turn};
use crate::universe::{Point, Rect};

/// The weight of the count at each of the coming immigrations. Later ones are less sure, since both will move again.
const WEIGHTS: [f64; 3] = [3.0, 2.0, 1.0];
/// Ways of placing all the remaining founders that are tried.
const OPENINGS: usize = 1500;
/// The leader's best moves to which the best reply is sought.
const ANSWERED: usize = 6;

/// A cell to place someone on, and how good that is for whoever the score is of.
#[derive(Clone, Copy)]
struct Move {
    cell: Point,
    score: f64,
}

/// Where the player whose turn it is should place someone.
pub fn best_move(game: &Game, random: &mut Rng) -> Option<Point> {
    let people = game.people();
    let best = match game.turn() {
        Turn::Founding { player, left } => best_founder(people, player, left, random),
        Turn::Immigrating { player, is_leader: true } => best_against_reply(people, player),
        Turn::Immigrating { player, is_leader: false } => ranked_moves(people, player).first().copied(),
        _ => None,
    };
    Some(best?.cell)
}

/// One founder alone would die, so whole colonies of the `left` founders are tried, and one of the best is placed.
fn best_founder(people: &People, player: Side, left: u32, random: &mut Rng) -> Option<Move> {
    let own: Vec<Point> = BOARD.points().filter(|&cell| people.owner(cell) == Some(player)).collect();
    let try_colony = |_| {
        let beside_own = random.choice(&own).copied();
        let anywhere = Point::new(random.i64(0..SIDE), random.i64(0..SIDE));
        let nearby = cells_around(beside_own.unwrap_or(anywhere), random.i64(1..=2));
        let mut colony: Vec<Point> = nearby.filter(|&cell| people.owner(cell).is_none()).collect();
        random.shuffle(&mut colony);
        colony.truncate(left as usize);
        Some(Move { cell: *colony.first()?, score: outlook(with_added(people, &colony, player), player) })
    };
    (0..OPENINGS).filter_map(try_colony).max_by(|a, b| a.score.total_cmp(&b.score))
}

/// Of the leader's best few moves, the one that leaves the other player the worst reply.
fn best_against_reply(people: &People, leader: Side) -> Option<Move> {
    let scored_by_reply = |own: Move| {
        let replies = ranked_moves(&with_added(people, &[own.cell], leader), leader.other());
        Move { score: replies.first().map_or(0.0, |reply| reply.score), ..own }
    };
    let candidates = ranked_moves(people, leader).into_iter().take(ANSWERED);
    candidates.map(scored_by_reply).min_by(|a, b| a.score.total_cmp(&b.score))
}

/// The empty cells, the best first. All those that are too far from anyone to matter count as one.
fn ranked_moves(people: &People, player: Side) -> Vec<Move> {
    let is_near_someone = |&cell: &Point| cells_around(cell, 2).any(|near| people.owner(near).is_some());
    let empty = BOARD.points().filter(|&cell| people.owner(cell).is_none());
    let (near, far): (Vec<Point>, Vec<Point>) = empty.partition(is_near_someone);

    let scored = |cell: Point| Move { cell, score: outlook(with_added(people, &[cell], player), player) };
    let mut moves: Vec<Move> = near.into_iter().chain(far.into_iter().take(1)).map(scored).collect();
    moves.sort_by(|a, b| b.score.total_cmp(&a.score));
    moves
}

/// How well things go for `player` if nobody moves again.
fn outlook(mut people: People, player: Side) -> f64 {
    let mut outlook = 0.0;
    for weight in WEIGHTS {
        people.advance(INTERVAL);
        let own = f64::from(people.count(player));
        let other = f64::from(people.count(player.other()));
        // The 4 keeps a lead among very few people from counting for much.
        let lead = (own - other) / (own + other + 4.0);
        // Wiping out the other colour counts for more than any lead.
        outlook += weight * (lead + f64::from(other == 0.0) - f64::from(own == 0.0));
    }
    outlook
}

fn with_added(people: &People, cells: &[Point], player: Side) -> People {
    let mut people = people.clone();
    for &cell in cells {
        people.add(cell, player);
    }
    people
}

/// A cell and those within `distance` of it, round the torus.
fn cells_around(cell: Point, distance: i64) -> impl Iterator<Item = Point> {
    Rect::square(cell, 1).grown(distance).points().map(|near| near.map(|n| n.rem_euclid(SIDE)))
}
