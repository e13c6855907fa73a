//! The budget, the pages of the atlas, and running out.

use agarium::Error;
use agarium::engine::EngineKind::{Cpu, Gpu};
use agarium::engine::gpu::Memory;
use agarium::session::{Command, Notice, Speed};
use agarium::universe::{Change, Pattern, Rect, Universe};

use crate::support::*;
use crate::timeline::{obey, session, until};

const TILE_BYTES: u64 = 61_440;

/// A card with room for this many tiles, and for 16 in an allocation.
fn small_card(tiles: u64) -> agarium::engine::gpu::Gpu {
    fresh_gpu().with_memory(Memory { budget: tiles * TILE_BYTES, largest_allocation: 16 * TILE_BYTES / 2 })
}

/// It spreads to both sides at the speed of light.
fn line() -> Universe {
    Universe::plane(Default::default(), Pattern::filled(Rect::new(-1500, 240, 3000, 1)))
}

#[test]
fn a_board_may_be_larger_than_one_allocation_but_not_than_the_budget() {
    let card = small_card(64);
    let side = agarium::engine::gpu::largest_board(card.memory(), card.most_pages());
    assert_eq!(side, 7 * 480);
    let resources = on(card);
    let largest = life_soup(&format!("T{side},{side}"));
    let mut engine = resources.start_exactly(Gpu, &largest).unwrap();
    engine.advance(20).unwrap();
    assert!(engine.memory() <= 64 * TILE_BYTES);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &largest, 20));

    let half = life_soup("T2400,2400");
    assert!(matches!(resources.start(Gpu, &half), Err(Error::Memory(_))), "two engines share the budget");
    drop(engine);
    assert_eq!(resources.start(Gpu, &half).unwrap().kind(), Gpu);
    assert!(matches!(resources.start(Gpu, &life_soup("T4000,4000")), Err(Error::Memory(_))));
}

#[test]
fn growing_to_the_end_of_the_budget_needs_no_room_for_a_copy_and_leaves_the_universe_whole() {
    let mut engine = on(small_card(32)).start_exactly(Gpu, &line()).unwrap();
    assert_eq!(engine.memory(), 16 * TILE_BYTES);
    assert!(matches!(engine.advance(5000), Err(Error::Memory(_))));
    assert_eq!(engine.memory(), 32 * TILE_BYTES);
    let reached = u64::try_from(engine.generation()).unwrap();
    assert!(reached > 400, "{reached}");
    assert_same(&snapshot(&mut *engine), &after(Cpu, &line(), reached));
}

#[test]
fn whichever_allocation_fails_the_run_can_go_on() {
    let gpu = fresh_gpu();
    let mut engine = on(gpu.clone()).start_exactly(Gpu, &line()).unwrap();
    gpu.refuse_allocations(true);
    assert!(matches!(engine.advance(5000), Err(Error::Memory(_))));
    let reached = u64::try_from(engine.generation()).unwrap();
    let large = Pattern::filled(Rect::new(-1000, 0, 2000, 900));
    assert!(matches!(engine.edit(&Change::paint(large)), Err(Error::Memory(_))));
    assert!(matches!(engine.snapshot(Rect::EVERYTHING), Err(Error::Memory(_))));
    gpu.refuse_allocations(false);
    engine.advance(100).unwrap();
    assert_same(&snapshot(&mut *engine), &after(Cpu, &line(), reached + 100));
}

#[test]
fn running_out_pauses_a_session_with_its_universe_whole() {
    let mut session = session(&line(), Gpu, on(small_card(32)));
    session.send(Command::SetSpeed(Speed::FULL));
    session.send(Command::Run(true));
    let mut is_full = false;
    until(&session, |news| {
        is_full |= news.notices.iter().any(|notice| matches!(notice, Notice::Fault(Error::Memory(_))));
        is_full && !news.status.is_running
    });
    let paused = obey(&mut session, Command::SetEngine(Cpu));
    assert_same(&paused, &after(Cpu, &line(), u64::try_from(&paused.generation).unwrap()));
}

#[test]
fn a_soup_takes_no_more_than_its_board_needs() {
    let card = fresh_gpu().with_memory(Memory { budget: 1000 * TILE_BYTES, largest_allocation: 64 * TILE_BYTES / 2 });
    let engine = on(card).start_exactly(Gpu, &life_soup("T4320,3840")).unwrap();
    assert_eq!(engine.memory(), (64 + 16) * TILE_BYTES);
}

#[test]
fn a_board_that_fills_its_card_can_go_back() {
    let universe = life_soup("T3360,3360");
    let mut session = session(&universe, Gpu, on(small_card(64)));
    obey(&mut session, Command::Forward(9));
    assert_same(&obey(&mut session, Command::Back(4)), &after(Cpu, &universe, 5));
    assert_eq!(until(&session, |_| true).status.engine, Gpu);
}

#[test]
fn a_board_that_the_machine_has_no_room_for_stays_on_its_card() {
    let universe = life_soup("T1000,1000");
    let mut engine = start(Gpu, &universe);
    engine.set_memory_beside(1 << 60);
    assert!(
        matches!(engine.snapshot(Rect::EVERYTHING), Err(Error::Memory(agarium::Shortage::Copy { needed, room })) if needed > room)
    );
    engine.advance(5).unwrap();
    engine.set_memory_beside(0);
    assert_same(&snapshot(&mut *engine), &after(Cpu, &universe, 5));
}
