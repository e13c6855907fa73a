//! A layered rule as WGSL.
//!
//! The family's [`Logic`] is run on [`Term`]s in place of vectors. Each operator then writes down a statement.

use std::array;
use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::rule_wgsl;
use crate::rule::circuit::LINE_INPUTS;
use crate::rule::family::logic::{Logic, LogicUser, Probe, Threshold};
use crate::rule::{Layered, Neighbourhood};

/// The fields of a `Row`.
const PARTS: [char; 4] = ['a', 'b', 'c', 'd'];

/// The expressions of a function's statements. Statement n defines `t{n}`.
#[derive(Default)]
struct Statements(RefCell<Vec<String>>);

/// A word in a function that is being written.
#[derive(Clone, Copy)]
struct Term<'a> {
    statements: &'a Statements,
    value: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Zeros,
    Ones,
    Statement(usize),
}

impl Statements {
    /// An expression that has come up before is not written again.
    fn term(&self, expression: String) -> Term<'_> {
        let mut expressions = self.0.borrow_mut();
        let number = expressions.iter().position(|known| *known == expression).unwrap_or(expressions.len());
        if number == expressions.len() {
            expressions.push(expression);
        }
        Term { statements: self, value: Value::Statement(number) }
    }

    /// The parameters `{prefix}0` and so on, and then zeros.
    fn parameters<const N: usize>(&self, prefix: &str, count: usize) -> [Term<'_>; N] {
        let zeros = Term { statements: self, value: Value::Zeros };
        array::from_fn(|number| if number < count { self.term(format!("{prefix}{number}")) } else { zeros })
    }

    fn text(&self) -> String {
        self.0
            .borrow()
            .iter()
            .enumerate()
            .map(|(number, expression)| format!("let t{number} = {expression};\n"))
            .collect()
    }
}

impl Term<'_> {
    fn name(self) -> String {
        match self.value {
            Value::Zeros => "Word()".into(),
            Value::Ones => "~Word()".into(),
            Value::Statement(number) => format!("t{number}"),
        }
    }

    fn joined(self, operator: char, other: Self) -> Self {
        self.statements.term(format!("{} {operator} {}", self.name(), other.name()))
    }
}

impl Not for Term<'_> {
    type Output = Self;
    fn not(self) -> Self {
        match self.value {
            Value::Zeros => Self { value: Value::Ones, ..self },
            Value::Ones => Self { value: Value::Zeros, ..self },
            Value::Statement(_) => self.statements.term(format!("~{}", self.name())),
        }
    }
}

impl BitAnd for Term<'_> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        match (self.value, other.value) {
            (Value::Zeros, _) | (_, Value::Ones) => self,
            (_, Value::Zeros) | (Value::Ones, _) => other,
            _ => self.joined('&', other),
        }
    }
}

impl BitOr for Term<'_> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        match (self.value, other.value) {
            (Value::Ones, _) | (_, Value::Zeros) => self,
            (_, Value::Ones) | (Value::Zeros, _) => other,
            _ => self.joined('|', other),
        }
    }
}

impl BitXor for Term<'_> {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        if self.value == other.value { Self { value: Value::Zeros, ..self } } else { self.joined('^', other) }
    }
}

/// `item` of each number below `count`, with commas between.
fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn declarations(prefix: &str, count: usize) -> String {
    list(count, |number| format!("{prefix}{number}: Word"))
}

/// Writes `signals` and `next_state`, which work on one word of each plane.
struct WordFunctions;

impl LogicUser for WordFunctions {
    type Output = String;

    fn use_logic<L: Logic>(self, logic: L) -> String {
        let signal_count = L::PROBES.len();
        let cell = declarations("p", L::PLANES);
        let seen = declarations("s", signal_count);
        let function = |head: String, statements: &Statements, result: &str, terms: &[Term]| {
            let values = list(terms.len(), |number| terms[number].name());
            format!("fn {head} -> {result} {{\n{}return {result}({values});\n}}\n", statements.text())
        };

        let statements = Statements::default();
        let signals = logic.signals(&statements.parameters("p", L::PLANES));
        let signals = function(format!("signals({cell})"), &statements, "SignalWords", &signals[..signal_count]);

        let statements = Statements::default();
        let next = logic.next(&statements.parameters("p", L::PLANES), &statements.parameters("s", signal_count));
        let next = function(format!("next_state({cell}, {seen})"), &statements, "CellWords", &next[..L::PLANES]);

        format!("struct CellWords {{ {cell} }}\nstruct SignalWords {{ {seen} }}\n{signals}{next}")
    }
}

/// Defines `signals` and `next_state`, given the type `Word`.
pub fn word_functions(rule: &Layered) -> String {
    rule.family.with_logic(WordFunctions)
}

/// The WGSL function that answers a probe. All have the parameters of `rule`.
pub fn function_of(probe: Probe) -> &'static str {
    match probe {
        Probe::Base => "rule",
        Probe::Count(Threshold::One) => "at_least_one",
        Probe::Count(Threshold::Two) => "at_least_two",
    }
}

/// Each kind of probe that a rule has, once.
pub fn distinct_probes(rule: &Layered) -> Vec<Probe> {
    let mut distinct = Vec::new();
    for &probe in rule.family.probes() {
        if !distinct.contains(&probe) {
            distinct.push(probe);
        }
    }
    distinct
}

fn counting_function(threshold: Threshold, neighbourhood: Neighbourhood) -> String {
    let statements = Statements::default();
    let lines =
        array::from_fn(|line| array::from_fn(|cell| statements.term(format!("s{}", line * LINE_INPUTS + cell))));
    let result = threshold.is_reached(neighbourhood, lines).name();
    let head = rule_wgsl::head(function_of(Probe::Count(threshold)));
    format!("{head} {{\n{}return {result};\n}}\n", statements.text())
}

/// A `Rows` value whose words are the same `field` of `{name}_0a`, `{name}_0b` and so on.
fn gathered(name: &str, field: &str, rows: usize) -> String {
    let row = |y: usize| format!("Row({})", list(PARTS.len(), |part| format!("{name}_{y}{}.{field}", PARTS[part])));
    format!("Rows({})", list(rows, row))
}

/// Defines `generation`, as `shaders/evolve.wgsl` needs it, for threads that hold this many `rows`.
/// The caller defines `rule`, and a `_rows` function for each of [`distinct_probes`].
pub fn source(rule: &Layered, rows: usize) -> String {
    let mut text = word_functions(rule);
    for probe in distinct_probes(rule) {
        if let Probe::Count(threshold) = probe {
            text += &counting_function(threshold, rule.base.neighbourhood());
        }
    }

    let planes = rule.family.planes();
    let probes = rule.family.probes();
    let words: Vec<(usize, char)> = (0..rows).flat_map(|y| PARTS.map(|part| (y, part))).collect();
    let cell = |y: usize, part: char| list(planes, |plane| format!("planes.p{plane}.r{y}.{part}"));
    text += "fn generation(planes: Planes, thread: u32, odd: bool) -> Planes {\n";
    for &(y, part) in &words {
        text += &format!("let given_{y}{part} = signals({});\n", cell(y, part));
    }
    for (signal, &probe) in probes.iter().enumerate() {
        let given = gathered("given", &format!("s{signal}"), rows);
        text += &format!("let seen_{signal} = {}_rows({given}, thread, odd);\n", function_of(probe));
    }
    for &(y, part) in &words {
        let seen = list(probes.len(), |signal| format!("seen_{signal}.r{y}.{part}"));
        text += &format!("let next_{y}{part} = next_state({}, {seen});\n", cell(y, part));
    }
    let next = list(planes, |plane| gathered("next", &format!("p{plane}"), rows));
    text + &format!("return Planes({next});\n}}\n")
}
