//! Ancestors, and Gardens of Eden.

use agarium::analysis::ancestry::{Ancestry, Answer, Demand, Question};
use agarium::engine::EngineKind::Cpu;
use agarium::engine::Ticker;
use agarium::universe::{Pattern, Point, Rect, Soup, Topology, Universe};
use proptest::prelude::*;

use crate::strategies::*;
use crate::support::*;

fn ask(universe: &Universe, rect: Rect, generations: u16, demand: Demand) -> Answer {
    let question = Question { universe: universe.clone(), rect, generations, demand };
    Ancestry::new(universe.rule.clone()).unwrap().answer(&question, &mut || true).unwrap()
}

fn of_bits(rect: Rect, bits: u32) -> Pattern {
    rect.points().zip(0..).filter(|(_, at)| bits >> at & 1 == 1).map(|(cell, _)| cell).collect()
}

#[test]
fn a_sample_of_4_by_4_patterns_all_have_fathers() {
    let rect = Rect::new(0, 0, 4, 4);
    for bits in (0..=0xffff).step_by(257) {
        let pattern = Universe::plane(Default::default(), of_bits(rect, bits));
        let Answer::Found(father) = ask(&pattern, rect, 1, Demand::RectangleAlone) else { panic!("{bits:x}") };
        assert_eq!(after(Cpu, &father, 1).cells.crop(rect), pattern.cells);
    }
}

#[test]
fn the_r_pentomino_has_a_grandfather() {
    let pattern = open("r-pentomino");
    let answer = ask(&pattern, pattern.cells.bounds().unwrap(), 2, Demand::EmptySpace { margin: 2 });
    let Answer::Found(grandfather) = answer else { panic!("{answer:?}") };
    assert_eq!(after(Cpu, &grandfather, 2).cells, pattern.cells);
}

#[test]
fn a_published_garden_of_eden_has_no_father() {
    // By Heule, Hartman, Kwekkeboom and Noels. Cells from the Life Lexicon (Stephen Silver and others, CC BY-SA 3.0).
    let rows =
        ".O.OOO.O.. ..O.O.O..O O.OOO..OO. .O.OOOOO.O O..O..OOOO OOOO..O..O O.OOOOO.O. .OO..OOO.O O..O.O.O.. ..O.OOO.O.";
    let garden = universe(&rows.replace(' ', "\n"));
    let rect = Rect::new(0, 0, 10, 10);
    assert_eq!(ask(&garden, rect, 1, Demand::RectangleAlone), Answer::None);
    assert!(matches!(ask(&garden, Rect::new(0, 0, 10, 9), 1, Demand::RectangleAlone), Answer::Found(_)));
    let question = Question { universe: garden, rect, generations: 1, demand: Demand::RectangleAlone };
    assert_eq!(Ancestry::new(Default::default()).unwrap().answer(&question, &mut || false).unwrap(), Answer::Unknown);
}

#[test]
fn a_vast_question_is_refused() {
    let universe = Universe::plane(Default::default(), points(&[(0, 0), (1 << 40, 1 << 40)]));
    for demand in [Demand::RectangleAlone, Demand::EmptySpace { margin: 1 }] {
        let question =
            Question { rect: universe.cells.bounds().unwrap(), universe: universe.clone(), generations: 1, demand };
        assert!(matches!(
            Ancestry::new(Default::default()).unwrap().answer(&question, &mut || true),
            Err(agarium::Error::Input(_))
        ));
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn on_a_tiny_torus_the_answer_is_that_of_trying_everything(rule in any_rule(), bits in 0..512u32, generations in 1..3u16) {
        let topology = Topology::torus(Point::new(3, 3));
        let board = topology.board();
        let ticker = Ticker::new(rule.binary().unwrap());
        let step = |cells: Pattern, generation: u16| ticker.tick(&topology, &cells, generation % 2 == 1);
        let target = of_bits(board, bits);
        let exists = (0..512).any(|earlier| (0..generations).fold(of_bits(board, earlier), step) == target);

        let universe = Universe { topology, generation: generations.into(), ..Universe::plane(rule, target) };
        let answer = ask(&universe, board, generations, Demand::RectangleAlone);
        prop_assert_eq!(answer != Answer::None, exists);
    }

    #[test]
    fn whatever_has_come_from_something_has_an_ancestor(rule in any_rule(), seed: u64) {
        let start = Universe::plane(rule, Soup::new(0.5, seed).unwrap().cells(Point::ZERO, Rect::new(0, 0, 4, 4)));
        let end = after(Cpu, &start, 1);
        let answer = ask(&end, Rect::new(-1, -1, 6, 6), 1, Demand::EmptySpace { margin: 4 });
        prop_assert!(matches!(answer, Answer::Found(_)));
    }
}

#[test]
fn the_live_cells_of_a_marked_pattern_have_a_father_under_its_own_rule() {
    // A glider in live states, with dead marks around it.
    for text in [
        "x = 4, y = 4, rule = LifeHistory\nBAD$2.C$AEA$3.B!",
        "x = 4, y = 4, rule = LifeSuper\nBAP$2.M$AEI$3.H!",
        "x = 4, y = 4, rule = LifeInvestigator\n.A$2.A$3A!",
    ] {
        let marked = universe(text);
        let answer = ask(&marked, Rect::new(0, 0, 4, 4), 1, Demand::EmptySpace { margin: 2 });
        let Answer::Found(father) = answer else { panic!("{text}: {answer:?}") };
        assert_eq!(father.rule, marked.rule);
        assert_eq!(*after(Cpu, &father, 1).cells.plane(0), cells("bo$2bo$3o!"), "{text}");
    }
}

#[test]
fn no_parent_is_sought_where_live_cells_do_not_follow_two_states() {
    for rule in ["345/2/4", "Immigration", "WireWorld", "R5,C0,S33-57,B34-45"] {
        let refusal = Ancestry::new(rule.parse().unwrap()).err().unwrap().to_string();
        assert!(refusal.contains("two states") && refusal.contains(rule), "{refusal}");
    }
    for (text, state) in
        [("x = 4, y = 1, rule = LifeHistory\n3AF!", 6), ("x = 4, y = 1, rule = LifeInvestigator\n3AE!", 5)]
    {
        let universe = universe(text);
        let ancestry = Ancestry::new(universe.rule.clone()).unwrap();
        let question =
            Question { universe, rect: Rect::new(0, 0, 4, 1), generations: 1, demand: Demand::RectangleAlone };
        let refusal = ancestry.answer(&question, &mut || true).unwrap_err().to_string();
        assert!(refusal.contains(&format!("state {state}")), "{refusal}");
    }
}
