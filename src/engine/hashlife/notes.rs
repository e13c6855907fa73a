//! Answers about squares, other than their futures, that all threads share. A collection forgets them.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::Pod;

use super::id::Id;
use super::lanes::Diagonal;
use super::table::{Cramped, hash_of};
use super::writer::Writer;

const KEY_WORDS: usize = 2;
const ANSWER_WORDS: usize = 3;
pub const NOTE_WORDS: usize = KEY_WORDS + ANSWER_WORDS;
/// The last byte of an answer's words, which is written last, says that the others are there.
const IS_ANSWERED: usize = ANSWER_WORDS * size_of::<u64>() - 1;

#[derive(Clone, Copy)]
pub enum Question {
    Lanes(Id, Diagonal),
    Reach(Id, Diagonal),
    Parts { id: Id, diagonal: Diagonal, lane: i32 },
    Union(Id, Id),
}

impl Question {
    fn key(self) -> [u64; KEY_WORDS] {
        bytemuck::cast(match self {
            Self::Lanes(id, diagonal) => [0, id, diagonal as u32, 0],
            Self::Reach(id, diagonal) => [1, id, diagonal as u32, 0],
            Self::Parts { id, diagonal, lane } => [2, id, diagonal as u32, lane.cast_unsigned()],
            Self::Union(first, second) => [3, first, second, 0],
        })
    }
}

/// Where the answer to a question is kept.
#[derive(Clone, Copy)]
pub struct Note {
    first_word: usize,
}

impl Writer<'_> {
    pub fn note_on(&mut self, question: Question) -> Result<Note, Cramped> {
        let key = question.key();
        let number = self.notes.find_or_add(&key, hash_of(&key), &mut self.claims.notes)?;
        Ok(Note { first_word: number as usize * NOTE_WORDS + KEY_WORDS })
    }

    pub fn answer_in<T: Pod>(&self, note: Note) -> Option<T> {
        let [first, second, last] = self.notes.words::<ANSWER_WORDS>(note.first_word);
        let last = last.load(Acquire);
        let words = [first.load(Relaxed), second.load(Relaxed), last];
        let bytes = bytemuck::bytes_of(&words);
        (bytes[IS_ANSWERED] != 0).then(|| bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]))
    }

    /// Two threads may do this at once, since they have the same answer.
    pub fn write_answer<T: Pod>(&self, note: Note, answer: T) {
        const { assert!(size_of::<T>() <= IS_ANSWERED) };
        let mut words = [0; ANSWER_WORDS];
        let bytes = bytemuck::bytes_of_mut(&mut words);
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&answer));
        bytes[IS_ANSWERED] = 1;
        for (stored, word) in self.notes.words::<ANSWER_WORDS>(note.first_word).iter().zip(words) {
            stored.store(word, Release);
        }
    }
}
