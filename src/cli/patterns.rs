//! `agarium patterns`

use clap::Args;
use serde_json::json;

use super::{Outcome, output};
use crate::library;

#[derive(Args)]
pub struct Patterns {
    /// List only the patterns whose name, kind, author or description has every word
    word: Vec<String>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

impl Patterns {
    pub fn execute(&self) -> Outcome {
        let query = self.word.join(" ");
        let mut found = library::built_in().iter().filter(|entry| entry.matches(&query)).peekable();
        if found.peek().is_none() {
            output::note(format_args!("no pattern matches {query:?}"));
        }
        found.try_for_each(|library::Entry { id, kind, notes, .. }| match self.json {
            true => output::line(
                json!({"id": id, "name": notes.name, "kind": kind, "author": notes.author, "comments": notes.comments}),
            ),
            false => {
                output::line(format_args!("{id:<30}{kind:<13}{}", notes.comments.first().map_or("", String::as_str)))
            }
        })
    }
}
