//! The words that go with a pattern.

/// The commands of a LifeViewer script that add or remove cells.
const CELL_COMMANDS: [&str; 3] = ["PASTE", "RANDOMIZE", "KILLGLIDERS"];

/// A pattern's name, author and comments. Any of them may be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub name: String,
    pub author: String,
    pub comments: Vec<String>,
}

impl Notes {
    /// The first command that changes cells in a LifeViewer script, which is the comments between `[[` and `]]`.
    pub(super) fn cell_command(&self) -> Option<&'static str> {
        // Every other piece of a line is the quoted text of a label.
        let unquoted = self.comments.iter().flat_map(|comment| comment.split('"').step_by(2));
        let mut is_in_script = false;
        for word in unquoted.flat_map(str::split_whitespace) {
            match word {
                "[[" => is_in_script = true,
                "]]" => is_in_script = false,
                _ if is_in_script && CELL_COMMANDS.contains(&word) => {
                    return CELL_COMMANDS.into_iter().find(|&command| command == word);
                }
                _ => {}
            }
        }
        None
    }
}
