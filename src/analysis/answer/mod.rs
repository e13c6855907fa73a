//! What an identification says, and how it is put in words and in JSON.

pub mod description;
pub mod identity;
mod json;
