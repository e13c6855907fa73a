//! Agars, wicks and fuses: how they burn, and what damage does to them.
//!
//! An *agar* repeats in two directions and a *wick* in one. A *fuse* is a wick that burns from one end.

pub mod agar;
pub mod burning;
pub mod damage;
pub mod endless_wick;
pub mod fuse;
pub mod wick;
