//! `agarium patterns`

use clap::Args;
use serde_json::json;

use super::{Outcome, output};
use crate::format::Notes;
use crate::library::{self, Entry};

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
        for Entry { id, kind, notes, .. } in found {
            if self.json {
                let Notes { name, author, comments } = notes;
                output::line(json!({"id": id, "name": name, "kind": kind, "author": author, "comments": comments}))?;
            } else {
                let caption = notes.comments.first().map_or("", String::as_str);
                output::line(format_args!("{id:<30}{kind:<13}{caption}"))?;
            }
        }
        Ok(())
    }
}
