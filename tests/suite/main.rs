//! All the integration tests, in one program so that they link once and share a GPU.

mod cli;
mod driver;
mod engines;
mod faults;
mod formats;
mod fuzz;
mod hunts;
mod identify;
mod library;
mod losses;
mod parents;
mod pasted;
mod patterns;
mod pictures;
mod rules;
mod saving;
mod shaders;
mod sleep;
mod strategies;
mod support;
mod terminal;
mod timeline;
mod ui;
mod variations;
mod window;
