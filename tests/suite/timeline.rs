//! The session, with no window.

use std::time::Duration;

use agarium::engine::EngineKind::{self, Cpu, Gpu};
use agarium::engine::Resources;
use agarium::render::{Camera, Follow};
use agarium::session::{Command, Edit, Metadata, News, Notice, Session, Speed, View};
use agarium::universe::{Rect, Universe};
use proptest::prelude::*;

use crate::strategies::patch;
use crate::support::*;

pub fn session(universe: &Universe, kind: EngineKind, resources: Resources) -> Session {
    let mut session = Session::start(universe.clone(), Metadata::default(), kind, resources, || {}).unwrap();
    session.send(Command::Look(View {
        camera: Camera::new([64.0; 2]),
        follow: Follow::Nothing,
        minimap: false,
        theme: Default::default(),
    }));
    session
}

pub fn until(session: &Session, mut holds: impl FnMut(&News) -> bool) -> News {
    let news = std::iter::repeat_with(|| {
        std::thread::sleep(Duration::from_millis(1));
        session.news(Duration::from_secs(1))
    });
    news.take(60_000).find(|news| news.is_current && holds(news)).unwrap()
}

pub fn obey(session: &mut Session, command: Command) -> Universe {
    session.send(command);
    until(session, |news| news.status.seek.is_none());
    session.ask(Command::Snapshot).wait().unwrap().universe
}

fn invert_a_row(length: i64) -> Command {
    Command::Edit(Edit::Invert { rect: Rect::new(0, 0, length, 1), state: 1 })
}

proptest! {
    #![proptest_config(seeded(25))]
    #[test]
    fn undo_and_redo_visit_every_state_in_turn(acts in prop::collection::vec((0..4, patch(9), 1..300u64), 1..10)) {
        let mut states = vec![open("block agar")];
        let mut session = session(&states[0], Cpu, Resources::default());
        for (kind, cells, generations) in acts {
            let command = match kind {
                0 => invert_a_row(generations as i64),
                1 => Command::Open(Box::new(Universe::plane(Default::default(), cells)), Metadata::default()),
                2 => Command::Edit(Edit::SetRule("HighLife".parse().unwrap())),
                _ => Command::Forward(generations),
            };
            states.push(obey(&mut session, command));
        }
        for expected in states.iter().rev().skip(1).chain(&states[..1]) {
            prop_assert_eq!(&obey(&mut session, Command::Undo), expected);
        }
        for expected in states.iter().skip(1).chain(states.last()) {
            prop_assert_eq!(&obey(&mut session, Command::Redo), expected);
        }
    }
}

#[test]
fn scrubbing_replays_the_edits_on_the_way() {
    let mut session = session(&open("acorn"), Cpu, Resources::default());
    obey(&mut session, Command::Forward(500));
    let edited = obey(&mut session, invert_a_row(10));
    obey(&mut session, Command::Forward(2000));
    assert_eq!(obey(&mut session, Command::GoTo(499u32.into())), after(Cpu, &open("acorn"), 499));
    assert_eq!(obey(&mut session, Command::GoTo(1500u32.into())), after(Cpu, &edited, 1000));
    assert_eq!(obey(&mut session, Command::Back(1000)), edited);
    assert_eq!(obey(&mut session, Command::Reset), open("acorn"));
}

#[test]
fn a_long_journey_can_be_cancelled_and_undone() {
    let mut session = session(&open("Gosper glider gun"), Cpu, Resources::default());
    session.send(Command::GoTo(u64::MAX.into()));
    until(&session, |news| news.status.shape.generation > 100u32.into());
    let stopped = obey(&mut session, Command::Run(false));
    assert_eq!(
        stopped,
        after(EngineKind::Hashlife, &open("Gosper glider gun"), u64::try_from(&stopped.generation).unwrap())
    );
    assert_eq!(obey(&mut session, Command::Undo), open("Gosper glider gun"));
}

#[test]
fn an_oscillating_agar_is_shown_in_one_phase() {
    let mut session = session(&open("period-3 agar"), Cpu, Resources::default());
    until(&session, |_| true);
    session.send(Command::SetSpeed(Speed(9)));
    session.send(Command::Run(true));
    for _ in 0..8 {
        let picture = until(&session, |news| news.picture.is_some()).picture.unwrap();
        assert_eq!(picture.generation % 3u32, 0u32.into());
    }
}

#[test]
fn a_fixed_step_shows_only_its_multiples() {
    let mut session = session(&open("baker"), EngineKind::Auto, Resources::default());
    until(&session, |_| true);
    session.send(Command::SetFixedStep(Some(35_328_000)));
    session.send(Command::Run(true));
    let mut shown = 0u32.into();
    for _ in 0..4 {
        let is_later = |news: &News| news.picture.as_ref().is_some_and(|picture| picture.generation > shown);
        shown = until(&session, is_later).picture.unwrap().generation;
        assert_eq!(&shown % 35_328_000u32, 0u32.into());
    }
}

#[test]
fn at_the_memory_limit_the_run_pauses_and_can_go_on() {
    let start = universe("x = 0, y = 0, rule = B2/S\n2o$o2bo$bo!");
    let mut session = session(&start, Cpu, Resources { memory_limit: Some(400_000), ..Default::default() });
    session.send(Command::SetSpeed(Speed::FULL));
    session.send(Command::Run(true));
    let news = until(&session, |news| !news.notices.is_empty());
    assert!(matches!(news.notices[..], [Notice::Fault(agarium::Error::Memory(_))]));
    until(&session, |news| !news.status.is_running);
    session.send(Command::SetMemoryLimit(None));
    assert_eq!(obey(&mut session, Command::GoTo(700u32.into())), after(Cpu, &start, 700));
}

#[test]
fn when_the_gpu_is_lost_the_timeline_is_replayed_on_the_cpu() {
    let own = Resources::default();
    let mut session = session(&open("acorn"), Gpu, own.clone());
    obey(&mut session, Command::Forward(50));
    let work = obey(&mut session, invert_a_row(10));
    own.gpu.open().unwrap().device.destroy();
    assert_eq!(obey(&mut session, Command::Inspect(Box::new(|engine| engine.census().map(drop)))), work);
    assert_eq!(until(&session, |_| true).status.engine, Cpu);
}

#[test]
fn looking_back_loses_no_edit_and_brings_back_no_undone_one() {
    let mut session = session(&open("acorn"), Cpu, Resources::default());
    obey(&mut session, Command::Forward(100));
    let edited = obey(&mut session, invert_a_row(10));
    assert_eq!(obey(&mut session, Command::Back(50)), after(Cpu, &open("acorn"), 50));
    let status = until(&session, |_| true).status;
    assert!(status.is_unsaved && !status.shows_last_edit);
    assert_eq!(obey(&mut session, Command::Undo), edited);
    obey(&mut session, Command::Back(1));
    assert_eq!(obey(&mut session, Command::Forward(3)), after(Cpu, &edited, 2));

    obey(&mut session, Command::GoTo(90u32.into()));
    session.send(Command::SetSpeed(Speed(8)));
    session.send(Command::Run(true));
    until(&session, |news| news.status.shape.generation > 110u32.into());
    let ran = obey(&mut session, Command::Run(false));
    assert_eq!(ran, after(Cpu, &edited, u64::try_from(&ran.generation).unwrap() - 100));

    assert_eq!(obey(&mut session, Command::Reset), open("acorn"));
    assert_eq!(obey(&mut session, Command::Undo), ran);
    obey(&mut session, Command::Redo);
    assert_eq!(obey(&mut session, Command::Forward(150)), after(Cpu, &open("acorn"), 150));
    obey(&mut session, invert_a_row(10));
    obey(&mut session, Command::Undo);
    assert_eq!(obey(&mut session, Command::Back(0)), after(Cpu, &open("acorn"), 150));
}

#[test]
fn a_bug_on_the_sessions_thread_loses_nothing() {
    let mut session = session(&open("acorn"), Cpu, Resources::default());
    let work = obey(&mut session, Command::Forward(100));
    let bug = |engine: &mut dyn agarium::engine::Engine| {
        engine.advance(7)?;
        panic!("on purpose")
    };
    assert_eq!(obey(&mut session, Command::Inspect(Box::new(bug))), work);
}

#[test]
fn a_vast_edit_of_a_tiny_torus_is_refused() {
    let mut session = session(&open("Forth glider"), Cpu, Resources::default());
    session.send(Command::Edit(Edit::Fill { rect: Rect::new(0, 0, 60_000, 60_000), state: 1 }));
    assert!(format!("{:?}", until(&session, |_| true).notices).contains("too many times"));
}

#[test]
fn undoing_a_reset_keeps_the_file_that_was_saved_to_since() {
    let mut session = session(&open("glider"), Cpu, resources());
    obey(&mut session, Command::Forward(4));
    obey(&mut session, Command::Reset);
    let status = until(&session, |news| news.is_current).status;
    let file = agarium::session::DocumentFile {
        path: "new.rle".into(),
        generation: 0u32.into(),
        revision: Some(status.revision),
        losses: Vec::new(),
    };
    obey(&mut session, Command::Saved { document: status.document, file });
    obey(&mut session, Command::Undo);
    assert_eq!(until(&session, |news| news.is_current).status.metadata.path(), Some("new.rle".as_ref()));
}
