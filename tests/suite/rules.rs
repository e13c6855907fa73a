use agarium::rule::Rule;
use agarium::rule::circuit::Circuit;
use agarium::universe::{Topology, parse_rule_and_grid};
use proptest::prelude::*;

use crate::strategies::{any_rule, counts, finite_grid};
use crate::support::seeded;

#[test]
fn spellings_have_one_canonical_name() {
    let spellings = [
        (
            "B3/S23",
            &[
                "b3s23",
                "S23/B3",
                "23/3",
                "LIFE",
                "B3 / S23",
                "b3_s32",
                "s23b3",
                "Conway's Life",
                "23/3/2",
                "B3/S23/C2",
                "g2b3s23",
                "B3aceijknqry/S23",
            ][..],
        ),
        ("B3678/S34678", &["day & night", "DayAndNight"]),
        ("B2/S", &["Seeds", "/2", "B2", "b2s"]),
        ("B2om/S2H", &["MAPFhZgaEhogIAoaICAgIAAAA", "MAPFhZgaEhogIAoaICAgIAAAA==", "b2-p/s2h", "Preston"]),
        ("B2/S013V", &["013/2v"]),
        ("345/2/4", &["B2/S345/C4", "b2/s345/g4", "g4b2s345", "Star Wars", "B2/S345/4", "345_2_4", "S345/B2/4"]),
        ("/2/3", &["Brian's Brain", "B2/S/C3", "B2/S/G3", "g3b2s"]),
        ("12/2/5H", &["B2/S12H/C5", "B2/S12/5H", "g5b2s12h"]),
        ("2-i34q/3/256", &["B3/S2-i34q/C256"]),
        ("LifeHistory", &["B3/S23History", "lifehistory", "23/3History", "Life History"]),
        ("B36/S23Super", &["HighLifeSuper"]),
        ("B2/S34HInvestigator", &["b2s34hinvestigator"]),
        ("B3/S2-i34q", &["B3/S2aceknn34q", "2-i34q/3"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["5,34,45,34,58", "r5, c2, m1, s34..58, b34..45, nm", "Bosco's Rule"]),
        ("R5,C0,S33-57,B34-45", &["R5,C2,S33-57,B34-45,NM", "r5,c1,s40-57,33-41,b34,35-45"]),
        ("R1,C0,S1,B1,10-12,NL", &["R1,C2,S1,B1,10,11,12,NL"]),
        ("R3,C256,S,B3,N+", &["R3,C256,S,B3,N+"]),
        ("R2,C0,S3,B,N@89189AH", &["R2,C2,S3,B,n@89189ah"]),
        ("R1,C4,S3-12,B4-7,NW1111F1111,012AL", &["r1,c4,s3-12,b4-7,nw1111f1111,012al"]),
    ];
    for (canonical, others) in spellings {
        for spelling in others {
            assert_eq!(spelling.parse::<Rule>().unwrap().to_string(), canonical, "{spelling}");
        }
    }
}

#[test]
fn files_spell_hexagonal_letters_as_golly_can_read_them() {
    assert_eq!("B2om/S2H".parse::<Rule>().unwrap().portable_name(), "MAPFhZgaEhogIAoaICAgIAAAA");
    assert_eq!("B2/S34H".parse::<Rule>().unwrap().portable_name(), "B2/S34H");
}

#[test]
fn bad_rules_are_refused_with_the_cause() {
    let refusals = [
        ("B9/S23", "9 neighbours"),
        ("B7/S2H", "7 neighbours"),
        ("B3/S1k", "'k' cannot follow 1"),
        ("B3/S23/C257", "from 2 to 256 states"),
        ("345/2/1", "from 2 to 256 states"),
        ("345/02/4", "B0"),
        ("345/2/4History", "two-state rule"),
        ("Codd", "needs a .rule file"),
        ("JvN29", "not built in"),
        ("R5,C0,M1,S34..58", "Larger than Life rule like"),
        ("R501,C0,S1,B1", "R must be from 1 to 500"),
        ("R99999999999999999999,C0,S1,B1", "R must be from 1 to 500"),
        ("R251,C0,S1,B1,NL", "R must be from 1 to 250"),
        ("R51,C0,S1,B1,NG", "R must be from 1 to 50"),
        ("R2,C257,S1,B1", "C must be from 0 to 256"),
        ("R2,C0,M2,S1..2,B1..2,NM", "M must be 0 or 1"),
        ("R2,C0,S25,B1", "S must be from 0 to 24"),
        ("R2,C0,M1,S0..3,B1..2,NM", "S must be from 1 to 25"),
        ("R2,C0,S1,B13,NN", "B must be from 0 to 12"),
        ("R2,C0,S5-3,B1", "wrong way round"),
        ("R2,C3,S1,B0", "B0"),
        ("R1,C3,S1,B8,NW111101111,120", "B0"),
        ("R2,C0,S1,B1,NQ", "no neighbourhood"),
        ("R2,C0,S1,B1,N@89189", "needs 6 hexadecimal digits"),
        ("R1,C0,S1,B1,NW1111", "needs 9 or 18"),
        ("R1,C3,S1,B1,NW111101111,01", "3 states, and weights for 2"),
        ("R5,C0,S33-57,B34-45History", "like LifeHistory"),
        ("MAPabc", "86, 22 or 6"),
        ("Lifé", "like B3/S23"),
        ("", "like B3/S23"),
        ("B3/S23:T8+1,6+1", "shift"),
        ("B3/S23:K0,6", "infinite"),
        ("B3/S23:S4,5", "one number"),
        ("B3/S23:T3000000000,1", "limit"),
        ("B3/S23:Q8", "P, T, K, C or S"),
    ];
    for (text, cause) in refusals {
        let message = parse_rule_and_grid(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn short_grids_mean_what_they_do_in_golly() {
    for (short, full) in
        [("t8", "T8,8"), ("K8,6", "K8,6*"), ("K8*+3,6", "K8*+1,6"), ("K7*+1,6", "K7*,6"), ("T8+9,3", "T8+1,3")]
    {
        assert_eq!(short.parse::<Topology>().unwrap().to_string(), full);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn names_parse_back(rule in any_rule(), grid in finite_grid()) {
        prop_assert_eq!(parse_rule_and_grid(&format!("{rule}{}", grid.suffix())).unwrap(), (rule, Some(grid)));
    }

    #[test]
    fn circuits_compute_their_tables(rule in any_rule()) {
        for table in rule.binary().unwrap().phases() {
            prop_assert_eq!(Circuit::compile(&table).table(), table);
            prop_assert_eq!(Circuit::compile_for(&table, agarium::rule::circuit::Gates::TwoInput).table(), table);
        }
    }

    /// With two gates to sum a column, 11 more is 13 to Life's 8: 60% of its speed.
    #[test]
    fn any_totalistic_rule_takes_few_gates(birth: u16, survival: u16) {
        let rule: Rule = format!("B{}/S{}", counts(birth), counts(survival)).parse().unwrap();
        prop_assert!(Circuit::compile(&rule.binary().unwrap().phases()[0]).gates.len() <= 11);
    }

    #[test]
    fn no_rule_string_panics(text in "[BSbs0-9/:TKPCHV*+,aceikgMé -]{0,14}") {
        if let Ok((rule, _)) = parse_rule_and_grid(&text) {
            prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        }
    }
}

/// 38 gates and the two for a column are five times Life's 8.
#[test]
fn well_known_hensel_rules_take_few_gates() {
    for text in ["B3/S2-i34q", "B2-a/S12", "B2e3/S23", "B3-cnqy/S23-a4i", "B2n3/S23-q", "B34ek5ak/S2-c34iz"] {
        let gates = Circuit::compile(text.parse::<Rule>().unwrap().binary().unwrap().table()).gates.len();

        assert!(gates <= 38, "{text} takes {gates}");
    }
}
