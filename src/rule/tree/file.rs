//! A `.rule` file, as Golly defines it.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex, OnceLock};

use foldhash::HashMap;

use super::diagram::Tree;
use super::icons::Icons;
use super::lookup::Lookup;
use super::sections::{Section, sections, tidied};
use super::{looks, table_section, tree_section};
use crate::error::{Error, Result, bad_input, excerpt};
use crate::rule::{Colour, MAX_STATES, Neighbourhood, Role, State, StateInfo};

/// The sections that say how a rule looks, which may come from other files than its table.
const LOOKS: [&str; 3] = ["NAMES", "COLORS", "ICONS"];

/// A rule that a table or a tree defines. Two are equal if their texts are.
pub struct RuleFile {
    pub name: String,
    /// A whole rule file, from `@RULE` to a final newline, which gives this rule when it is read again.
    pub text: String,
    pub is_built_in: bool,
    pub icons: Icons,
    /// Why there are no icons, if the file's are damaged. The rule runs without them.
    pub icon_fault: Option<Error>,
    tree: Tree,
    lookup: OnceLock<Lookup>,
    neighbourhood: Neighbourhood,
    names: Vec<Option<String>>,
    colours: Vec<Colour>,
    /// A hash of the text.
    fingerprint: u64,
    /// The answers that [`Tree::is_unchanged_by`] has given, which can take a while.
    symmetries: Mutex<HashMap<[usize; 9], bool>>,
}

/// What other files add to a rule's own.
#[derive(Default)]
pub(crate) struct Borrowed<'a> {
    /// The name that it was asked for by, in place of its own.
    pub name: Option<&'a str>,
    /// The texts of files whose names, colours and icons come before its own,
    pub overriding: &'a [String],
    /// and of those that supply what it lacks.
    pub shared: &'a [String],
}

fn first<'a>(sections: &[Section<'a>], name: &str) -> Option<Section<'a>> {
    sections.iter().copied().find(|section| section.is(name))
}

fn definition<'a>(sections: &[Section<'a>]) -> Option<Section<'a>> {
    sections.iter().copied().find(|section| section.is("TABLE") || section.is("TREE"))
}

impl RuleFile {
    /// Whether a text has a table or a tree. One that has neither only says how another rule looks.
    pub fn defines_a_rule(text: &str) -> bool {
        definition(&sections(&tidied(text))).is_some()
    }

    /// Whether a rule may be called this. The name must also serve for a file, and before a grid's colon.
    pub fn is_valid_name(name: &str) -> bool {
        let is_forbidden = |c: char| c.is_whitespace() || c.is_control() || r#":/\*?"<>|#"#.contains(c);
        !name.is_empty() && !name.starts_with('.') && !name.contains(is_forbidden)
    }

    pub(crate) fn read(text: &str, borrowed: Borrowed) -> Result<Self> {
        let text = tidied(text);
        let mut own = sections(&text);
        let Some(start) = own.iter().position(|section| section.is("RULE")) else {
            return Err(bad_input!("a rule file must start with @RULE and the rule's name").at_line(1));
        };
        let heading = own.drain(..=start).next_back().expect("it has been found");
        // A second rule in the same text is no part of this one.
        own.truncate(own.iter().position(|section| section.is("RULE")).unwrap_or(own.len()));
        let name = borrowed.name.or(heading.argument.split_whitespace().next()).unwrap_or_default();
        if !Self::is_valid_name(name) {
            let error = bad_input!("{} cannot be a rule's name; use letters, digits, - and _", excerpt(name));
            return Err(error.at_line(heading.line));
        }
        let Some(definition) = definition(&own) else {
            return Err(bad_input!("the rule {name} has neither a @TABLE nor a @TREE").at_line(heading.line));
        };
        let (tree, neighbourhood) = read_definition(definition)?;

        let overriding = tidied(&borrowed.overriding.join("\n"));
        let shared = tidied(&borrowed.shared.join("\n"));
        let offered = [sections(&overriding), own.clone(), sections(&shared)].concat();
        let [names, colours, icons] = LOOKS.map(|name| first(&offered, name));
        own.retain(|section| !LOOKS.iter().any(|name| section.is(name)));
        own.extend([names, colours, icons].into_iter().flatten());

        let description = heading.text.split_once('\n').unwrap_or_default().1;
        let body: String = own.iter().map(|section| section.text).collect();
        let text = format!("@RULE {name}\n{description}{}\n", body.trim_end());
        let icons = icons.map_or(Ok(Icons::default()), Icons::read);
        Ok(Self {
            name: name.to_owned(),
            fingerprint: foldhash::fast::FixedState::default().hash_one(&text),
            text,
            is_built_in: false,
            icon_fault: icons.as_ref().err().cloned(),
            icons: icons.unwrap_or_default(),
            names: looks::names(names, tree.states()),
            colours: looks::colours(colours, tree.states()),
            tree,
            lookup: OnceLock::new(),
            neighbourhood,
            symmetries: Mutex::default(),
        })
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub(crate) fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::new(&self.tree))
    }

    pub(crate) fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// What `@NAMES` calls a state.
    pub(crate) fn state_name(&self, state: State) -> Option<&str> {
        self.names[usize::from(state)].as_deref()
    }

    /// For any state but 0. Nothing is known of what they mean, so all count as live.
    pub(crate) fn state_info(&self, state: State) -> StateInfo {
        static NUMBERED: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..MAX_STATES).map(|state| format!("state {state}")).collect());
        let name = if self.tree.states() == 2 { StateInfo::LIVE.name } else { &NUMBERED[usize::from(state)] };
        StateInfo { name, role: Role::Live, colour: self.colours[usize::from(state)] }
    }

    /// See [`crate::rule::Rule::is_unchanged_by`].
    pub(crate) fn is_unchanged_by(&self, place: impl Fn(i64, i64) -> (i64, i64)) -> bool {
        let mut places = [0; 9];
        for (cell, moved) in (0..).zip(&mut places) {
            let (dx, dy) = place(cell % 3 - 1, cell / 3 - 1);
            // Only a cell that the rule does not read may be sent out of the nine.
            *moved = if dx.abs().max(dy.abs()) <= 1 { (4 + 3 * dy + dx) as usize } else { usize::MAX };
        }
        let mut known = self.symmetries.lock().expect("no proof panics");
        *known.entry(places).or_insert_with(|| self.tree.is_unchanged_by(places))
    }
}

fn read_definition(section: Section) -> Result<(Tree, Neighbourhood)> {
    let (tree, neighbourhood) =
        if section.is("TABLE") { table_section::read(section)? } else { tree_section::read(section)? };
    match tree.next([0; 9]) {
        0 => Ok((tree, neighbourhood)),
        state => Err(bad_input!(
            "empty space must stay empty, but under this rule a cell in state 0 among others in state 0 goes to state {state}"
        )
        .at_line(section.line)),
    }
}

impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.fingerprint == other.fingerprint && self.text == other.text)
    }
}

impl Eq for RuleFile {}

impl Hash for RuleFile {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fingerprint.hash(hasher);
    }
}

impl fmt::Debug for RuleFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleFile").field("name", &self.name).finish_non_exhaustive()
    }
}
