//! What an identification says, and how it is put in words and in JSON.

pub(super) mod description;
pub(super) mod identity;
pub(super) mod json;
