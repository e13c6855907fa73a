//! The rule files that come with the program.

use std::sync::{Arc, OnceLock};

use super::file::{Borrowed, RuleFile};

pub struct BuiltIn {
    /// As Golly spells it.
    pub name: &'static str,
    pub text: &'static str,
    /// It is compiled when it is first wanted.
    file: OnceLock<Arc<RuleFile>>,
}

pub static BUILT_IN: [BuiltIn; 3] = [
    BuiltIn::new("WireWorld", include_str!("built_in/WireWorld.rule")),
    BuiltIn::new("Langtons-Ant", include_str!("built_in/Langtons-Ant.rule")),
    BuiltIn::new("Langtons-Loops", include_str!("built_in/Langtons-Loops.rule")),
];

impl BuiltIn {
    const fn new(name: &'static str, text: &'static str) -> Self {
        Self { name, text, file: OnceLock::new() }
    }

    pub fn file(&self) -> Arc<RuleFile> {
        let read = || {
            let mut file = RuleFile::read(self.text, Borrowed::default()).expect("the built-in rules are tested");
            file.is_built_in = true;
            Arc::new(file)
        };
        self.file.get_or_init(read).clone()
    }
}
