//! The hunt for agars.

use agarium::analysis::hunt::{Find, Hunt, Plan};
use agarium::engine::EngineKind::{self, Cpu, Gpu, Reference};
use agarium::universe::{Blend, Isometry, Orientation, Pattern, Rect, Soup, Symmetry, parse_rule_and_grid};

use crate::support::*;

fn plan(rule: &str, symmetry: Symmetry, soups: u64) -> Plan {
    let (rule, torus) = parse_rule_and_grid(rule).unwrap();
    Plan { rule, torus: torus.unwrap(), soup: Soup::new(0.4, 7).unwrap(), symmetry, soups }
}

fn hunted(plan: &Plan, engine: EngineKind) -> (Vec<Find>, u64) {
    let mut hunt = Hunt::new(plan.clone(), engine, &resources()).unwrap();
    while !hunt.is_done() {
        hunt.go_on(&|| true).unwrap();
    }
    assert_eq!((hunt.engine(), hunt.totals().soups), (engine, plan.soups));
    (hunt.finds().into_iter().cloned().collect(), hunt.totals().unsettled)
}

#[test]
fn a_4_by_12_hunt_finds_lifelines_period_5_once() {
    let (finds, _) = hunted(&plan("B3/S23:T4,12", Symmetry::None, 20_000), Cpu);
    let stripes = |find: &&Find| find.identity.period == Some(5u32.into()) && find.unit.topology.board().area() == 12;
    assert_eq!(finds.iter().filter(stripes).count(), 1);
}

#[test]
fn the_gpu_and_the_cpu_find_the_same() {
    for (rule, symmetry) in [
        ("B3/S23:T8,8", Symmetry::None),
        ("B3/S23:T7+2,5", Symmetry::HalfTurn),
        ("B36/S23:T5,6-1", Symmetry::None),
        ("B3/S2-i34q:T6,6", Symmetry::QuarterTurn),
        ("B026/S1:T4,5", Symmetry::Mirror),
        ("B3/S23:T32,2", Symmetry::TwoMirrors),
        ("B3/S23:T1,19", Symmetry::None),
    ] {
        let results = [Cpu, Gpu].map(|engine| {
            let (finds, unsettled) = hunted(&plan(rule, symmetry, 1003), engine);
            (finds.into_iter().map(|find| (find.unit, find.count, find.first_soup)).collect::<Vec<_>>(), unsettled)
        });
        assert!(!results[0].0.is_empty(), "{rule}");
        assert_eq!(results[0], results[1], "{rule}");
    }
}

#[test]
fn no_find_is_another_in_a_different_phase_place_or_orientation() {
    let (finds, _) = hunted(&plan("B3/S23:T6,6", Symmetry::None, 30_000), Cpu);
    assert!(finds.len() > 10);
    let mut owners = std::collections::HashMap::new();
    for (number, find) in finds.iter().enumerate() {
        let endless = find.endless().unwrap();
        let period = u64::try_from(find.identity.period.as_ref().unwrap()).unwrap();
        assert_eq!(after(Reference, &endless, period).fill, endless.fill);
        for phase in
            (0..period).map(|generation| after(Reference, &endless, generation).true_cells(Rect::default().grown(20)))
        {
            for (orientation, offset) in
                Orientation::all().flat_map(|turn| Rect::new(0, 0, 6, 6).points().map(move |at| (turn, at)))
            {
                let window = phase.transformed(Isometry { orientation, offset }).crop(Rect::new(0, 0, 6, 6));
                assert_eq!(*owners.entry(window.to_vec()).or_insert(number), number);
            }
        }
    }
}

#[test]
fn scatterings_are_left_out() {
    assert!(hunted(&plan("B3/S23:T23,21", Symmetry::None, 300), Cpu).0.is_empty());
}

#[test]
fn a_plan_past_the_limits_is_refused() {
    for (rule, symmetry) in
        [("B3/S23:T33,8", Symmetry::None), ("B3/S23:K8*,8", Symmetry::None), ("B3/S23:T6,8", Symmetry::QuarterTurn)]
    {
        assert!(matches!(plan(rule, symmetry, 1).check(), Err(agarium::Error::Input(_))), "{rule}");
    }
}

#[test]
fn a_batch_that_is_stopped_does_not_count() {
    let mut hunt = Hunt::new(plan("B1357/S1357:T31,31", Symmetry::None, 100), Cpu, &resources()).unwrap();
    hunt.go_on(&|| false).unwrap();
    assert_eq!((hunt.totals().soups, hunt.finds().len()), (0, 0));
}

#[test]
fn an_agar_under_a_flashing_vacuum_is_one_find_in_either_parity() {
    for rule in ["B013/S23:T4,4", "B026/S1:T4,6"] {
        let (finds, _) = hunted(&plan(rule, Symmetry::None, 3000), Cpu);
        assert!(finds.len() > 3, "{rule}");
        let window = Rect::new(0, 0, 12, 12);
        let full = Pattern::filled(window.grown(24));
        let mut owners = std::collections::HashMap::new();
        for (number, find) in finds.iter().enumerate() {
            for generation in 0..u64::try_from(find.identity.period.as_ref().unwrap()).unwrap() {
                let stored =
                    after(Reference, &find.endless().unwrap(), generation).true_cells(window.grown(24)).occupied();
                let live = if generation % 2 == 1 { stored.blend(&full, Blend::Xor) } else { stored };
                assert!(!live.is_empty() && live != full, "the vacuum is no agar");
                for (orientation, offset) in
                    Orientation::all().flat_map(|turn| Rect::new(0, 0, 6, 6).points().map(move |at| (turn, at)))
                {
                    let seen = live.transformed(Isometry { orientation, offset }).crop(window);
                    assert_eq!(*owners.entry(seen.cells()).or_insert(number), number, "{rule}");
                }
            }
        }
    }
}

#[test]
fn a_hunt_is_of_the_live_cells_of_a_rule_with_marks_and_refuses_other_families() {
    let units = |rule: &str| -> Vec<_> {
        let (finds, _) = hunted(&plan(rule, Symmetry::None, 1000), Cpu);
        finds.into_iter().map(|find| (find.unit, find.count)).collect()
    };
    let plain = units("B36/S23:T6,6");
    assert!(!plain.is_empty());
    for family in ["History", "Super", "Investigator"] {
        assert_eq!(units(&format!("B36/S23{family}:T6,6")), plain, "{family}");
    }
    for rule in ["345/2/4", "Immigration", "WireWorld", "R2,C0,S3-5,B4"] {
        let refusal = plan(&format!("{rule}:T6,6"), Symmetry::None, 1).check().unwrap_err().to_string();
        assert!(refusal.contains("two states") && refusal.contains(rule), "{refusal}");
    }
}
