//! Reading `@TABLE`: a list of transitions, of which the first that matches a neighbourhood applies.

use std::collections::BTreeMap;

use super::compile::Compiler;
use super::diagram::Tree;
use super::sections::{Line, Section};
use super::state_set::StateSet;
use super::symmetry::{NEIGHBOURHOODS, Symmetry, TableNeighbourhood};
use crate::error::{Result, bad_input, excerpt};
use crate::rule::{MAX_STATES, Neighbourhood, State};

/// The spellings of the three settings that every table has.
const STATES: &[&str] = &["n_states"];
const NEIGHBOURHOOD: &[&str] = &["neighborhood", "neighbourhood"];
const SYMMETRIES: &[&str] = &["symmetries"];

struct Variable {
    /// In the order in which they were given, each once.
    states: Vec<State>,
    set: StateSet,
}

/// One input of a transition, or its output.
#[derive(Clone, Copy)]
enum Entry {
    Among(StateSet),
    /// A variable that the transition names more than once, by its number among those. It has one state throughout.
    Bound(usize),
}

struct Reader<'a> {
    states: usize,
    neighbourhood: &'static TableNeighbourhood,
    /// See [`Symmetry::images`].
    images: Vec<Vec<usize>>,
    variables: BTreeMap<&'a str, Variable>,
    compiler: Compiler,
}

pub fn read(section: Section) -> Result<(Tree, Neighbourhood)> {
    let states = setting(section, STATES, read_states)?;
    let neighbourhood = setting(section, NEIGHBOURHOOD, read_neighbourhood)?;
    let symmetry = setting(section, SYMMETRIES, |name| read_symmetry(name, neighbourhood))?;
    let mut reader = Reader {
        states,
        neighbourhood,
        images: symmetry.images(neighbourhood.cells.len()),
        variables: BTreeMap::new(),
        compiler: Compiler::new(states, neighbourhood.cells, symmetry.is_permute()),
    };
    for line in section.lines() {
        line.locate(reader.read_line(line))?;
    }
    let tree = reader.compiler.finish().map_err(|error| error.at_line(section.line))?;
    Ok((tree, neighbourhood.grid))
}

fn value_of<'a>(line: Line<'a>, spellings: &[&str]) -> Option<&'a str> {
    let (key, value) = line.text.split_once([':', '='])?;
    spellings.iter().any(|spelling| key.trim().eq_ignore_ascii_case(spelling)).then(|| value.trim())
}

/// As in Golly, a setting that is given twice has its last value for the whole table.
fn setting<T>(section: Section, spellings: &[&str], read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let given = section.lines().filter_map(|line| Some(line.locate(read(value_of(line, spellings)?)))).last();
    given.unwrap_or_else(|| {
        Err(bad_input!("the table has no line that gives \"{}:\"", spellings[0]).at_line(section.line))
    })
}

fn read_states(value: &str) -> Result<usize> {
    let states = number(value).filter(|states| (2..=MAX_STATES).contains(states));
    states.ok_or_else(|| bad_input!("n_states must be from 2 to {MAX_STATES}, not {}", excerpt(value)))
}

fn read_neighbourhood(name: &str) -> Result<&'static TableNeighbourhood> {
    NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = NEIGHBOURHOODS.iter().map(|known| known.name).collect();
        bad_input!("there is no neighborhood {}; the choices are {}", excerpt(name), names.join(", "))
    })
}

fn read_symmetry(name: &str, neighbourhood: &'static TableNeighbourhood) -> Result<&'static Symmetry> {
    neighbourhood.symmetries.iter().find(|known| known.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = neighbourhood.symmetries.iter().map(|known| known.name).collect();
        bad_input!("{} has no symmetry {}; the choices are {}", neighbourhood.name, excerpt(name), names.join(", "))
    })
}

/// The number that a text starts with, unless that is only the start of a name.
fn number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_alphanumeric()).next()?.parse().ok()
}

fn words<'a>(text: &'a str, separators: &'static str) -> impl Iterator<Item = &'a str> {
    text.split(move |c: char| c.is_whitespace() || separators.contains(c)).filter(|word| !word.is_empty())
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: Line<'a>) -> Result<()> {
        if [STATES, NEIGHBOURHOOD, SYMMETRIES].iter().any(|spellings| value_of(line, spellings).is_some()) {
            return Ok(());
        }
        match line.text.split_once(char::is_whitespace) {
            Some((keyword, definition)) if keyword.eq_ignore_ascii_case("var") => self.define_variable(definition),
            _ => self.add_transition(line.text),
        }
    }

    fn state(&self, word: &str) -> Result<State> {
        match number(word) {
            Some(state) if state < self.states => Ok(state as State),
            Some(state) => Err(bad_input!("there is no state {state}: the table's are 0 to {}", self.states - 1)),
            None => Err(bad_input!("{} is neither a state nor a variable that is defined above", excerpt(word))),
        }
    }

    /// What follows `var`.
    fn define_variable(&mut self, definition: &'a str) -> Result<()> {
        let mut words = words(definition, "={,}");
        let name = words.next().unwrap_or_default();
        let mut states = Vec::new();
        for word in words {
            let given = match self.variables.get(word) {
                Some(variable) => variable.states.clone(),
                None => vec![self.state(word)?],
            };
            for state in given {
                if !states.contains(&state) {
                    states.push(state);
                }
            }
        }
        if states.is_empty() {
            return Err(bad_input!("the variable {} has no states; write it like var a={{0,1}}", excerpt(name)));
        }
        let set = states.iter().copied().collect();
        self.variables.insert(name, Variable { states, set });
        Ok(())
    }

    /// The inputs and then the output. As in Golly, anything after those is a comment.
    fn words_of<'t>(&self, transition: &'t str) -> Result<Vec<&'t str>> {
        let wanted = self.neighbourhood.cells.len() + 1;
        let digits = transition.bytes().take_while(u8::is_ascii_digit).count();
        // States of one digit need no commas between them.
        let has_no_commas = self.states <= 10 && !transition.contains(',') && digits > 1;
        let words: Vec<&str> = if has_no_commas {
            (0..digits).map(|at| &transition[at..=at]).take(wanted).collect()
        } else {
            words(transition, ",").take(wanted).collect()
        };
        if words.len() < wanted {
            return Err(bad_input!(
                "a {} transition has {wanted} entries, but {} has {}",
                self.neighbourhood.name,
                excerpt(transition),
                words.len()
            ));
        }
        Ok(words)
    }

    fn add_transition(&mut self, transition: &str) -> Result<()> {
        let words = self.words_of(transition)?;
        let is_bound =
            |name: &str| self.variables.contains_key(name) && words.iter().filter(|&&word| word == name).count() > 1;
        let mut bound: Vec<&str> = words.iter().copied().filter(|word| is_bound(word)).collect();
        bound.sort_unstable();
        bound.dedup();

        let entry_of = |word: &&str| match (bound.binary_search(word), self.variables.get(word)) {
            (Ok(number), _) => Ok(Entry::Bound(number)),
            (_, Some(variable)) => Ok(Entry::Among(variable.set)),
            (_, None) => self.state(word).map(|state| Entry::Among(StateSet::of(state))),
        };
        let entries: Vec<Entry> = words.iter().map(entry_of).collect::<Result<_>>()?;
        if let [.., Entry::Among(outputs)] = entries[..]
            && outputs.iter().count() > 1
        {
            let name = excerpt(words[words.len() - 1]);
            return Err(bad_input!("the next state cannot be the variable {name}, which is none of the inputs"));
        }
        let choices: Vec<&[State]> = bound.iter().map(|name| &self.variables[name].states[..]).collect();
        write_out(&entries, &choices, &self.images, &mut self.compiler)
    }
}

/// Adds a transition for each way of giving states to the bound variables, and for each image of it.
///
/// Where two of those match the same cells, their order decides. It is Golly's: the variable whose name sorts first
/// changes fastest.
fn write_out(entries: &[Entry], choices: &[&[State]], images: &[Vec<usize>], compiler: &mut Compiler) -> Result<()> {
    let ways = choices.iter().fold(1, |ways: usize, states| ways.saturating_mul(states.len()));
    compiler.check_room(ways.saturating_mul(images.len()))?;
    for mut way in 0..ways {
        let mut chosen = Vec::new();
        for states in choices {
            chosen.push(states[way % states.len()]);
            way /= states.len();
        }
        let set_of = |entry: Entry| match entry {
            Entry::Among(states) => states,
            Entry::Bound(number) => StateSet::of(chosen[number]),
        };
        let output = set_of(entries[entries.len() - 1]).iter().next().expect("the output is one state");
        for image in images {
            let inputs: Vec<StateSet> = image.iter().map(|&input| set_of(entries[input])).collect();
            compiler.add(&inputs, output);
        }
    }
    Ok(())
}
