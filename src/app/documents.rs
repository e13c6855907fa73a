//! Opening and exporting, writing on other threads, and asking before work is lost.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::Explorer;
use super::dialogs::Dialog;
use super::dispatcher::{Callback, Dispatcher};
use super::paths::file_name;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::format::{self, Draft, PatternFile};
use crate::render::export::Export;
use crate::session::Version;
use crate::session::{Command, Metadata};
use crate::universe::Universe;

/// How far an export has got, and whether it is still wanted.
#[derive(Default)]
pub struct Exporting {
    pub frames: u32,
    pub done: AtomicU32,
    pub is_cancelled: AtomicBool,
}

type WriteDone<T> = Box<dyn FnOnce(&mut Explorer, Result<T>) + Send>;

/// A write that quitting waits for.
pub(super) struct WriteJob<T> {
    dispatcher: Dispatcher,
    done: WriteDone<T>,
}

impl<T: Send + 'static> WriteJob<T> {
    /// Runs `write` on another thread, and then tells the window.
    pub fn run(self, write: impl FnOnce() -> Result<T> + Send + 'static) {
        self.dispatcher.spawn(
            move || Ok(write()),
            |explorer, written| {
                explorer.writes -= 1;
                (self.done)(explorer, written);
            },
        );
    }
}

impl Explorer {
    /// Does `next` at once if nothing would be lost, and otherwise when the user has decided.
    pub(super) fn once_work_is_safe(&mut self, next: Callback) {
        // An edit that is still on its way counts.
        if self.session.has_unsaved_work() {
            self.dialog = Some(Dialog::Unsaved(next));
        } else {
            next(self);
        }
    }

    fn show_document(&mut self, universe: Universe, metadata: Metadata, running: bool) {
        self.look_at(&universe);
        self.send(Command::Open(Box::new(universe), metadata));
        self.send(Command::Run(running));
    }

    /// Reads a pattern on another thread, and shows it in place of this one.
    pub(super) fn open_with(
        &mut self,
        path: Option<PathBuf>,
        running: bool,
        read: impl FnOnce() -> Result<PatternFile> + Send + 'static,
    ) {
        self.dispatcher.spawn(read, move |explorer, file| {
            explorer.once_work_is_safe(Box::new(move |explorer| {
                let metadata = Metadata::of(&file, path.clone());
                explorer.show_document(file.universe.clone(), metadata, running);
                explorer.note_opening(&file, path.as_deref());
            }));
        });
    }

    /// Remembers the file that a document came from, and says what was dropped from it.
    pub(super) fn note_opening(&mut self, file: &PatternFile, path: Option<&Path>) {
        if let Some(path) = path {
            self.settings.remember(path);
        }
        self.warn_of_losses(&format!("Opened {}", path.map_or("it".into(), file_name)), &file.losses);
    }

    pub(super) fn open_path(&mut self, path: PathBuf) {
        if path.is_dir() {
            return self.add_folder(path);
        }
        self.open_with(Some(path.clone()), false, move || {
            format::read_file(&path).and_then(Draft::place).map_err(|error| error.in_file(&path))
        });
    }

    pub(super) fn begin_write<T>(&mut self, done: impl FnOnce(&mut Self, Result<T>) + Send + 'static) -> WriteJob<T> {
        self.writes += 1;
        WriteJob { dispatcher: self.dispatcher.clone(), done: Box::new(done) }
    }

    /// Runs `write` on another thread with the universe, its metadata and its version, and then `done` here.
    pub(super) fn write_out<T: Send + 'static>(
        &mut self,
        write: impl FnOnce(Universe, Metadata, Version) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        let job = self.begin_write(done);
        self.send(Command::Save(Box::new(move |universe, metadata, version| {
            job.run(move || write(universe?, metadata, version));
        })));
    }

    /// Says how a write that the user asked for went. A failure calls off quitting.
    pub(super) fn announce(&mut self, verb: &str, written: Result<&PathBuf, &Error>) {
        self.is_quitting &= written.is_ok();
        match written {
            Ok(path) => self.say(format!("{verb} {}", path.display())),
            Err(error) => self.complain(error),
        }
    }

    pub(super) fn export(&mut self, export: Export) {
        let progress = Arc::new(Exporting { frames: export.frames, ..Exporting::default() });
        self.dialog = Some(Dialog::Exporting(progress.clone()));
        let (resources, context, shown) = (self.resources.clone(), self.context.clone(), progress.clone());
        let write = move |universe, _, _| {
            export.write(
                &mut *resources.start(EngineKind::Auto, &universe)?,
                &resources.gpu.open()?,
                &mut |frame| {
                    if progress.done.swap(frame, Ordering::Relaxed) != frame {
                        context.request_repaint();
                    }
                    !progress.is_cancelled.load(Ordering::Relaxed)
                },
            )?;
            Ok(export.path)
        };
        self.write_out(write, move |explorer, written| {
            explorer.dialog.take_if(|dialog| matches!(dialog, Dialog::Exporting(open) if Arc::ptr_eq(open, &shown)));
            if written.is_ok() || !shown.is_cancelled.load(Ordering::Relaxed) {
                explorer.announce("Exported", written.as_ref());
            }
        });
    }
}
