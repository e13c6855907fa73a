//! Agars, wicks and fuses: how they burn, and what damage does to them.

pub(super) mod burning;
pub(super) mod damage;
pub(super) mod endless_wick;
pub(super) mod fuse;
pub(super) mod wick;
