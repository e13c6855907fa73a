//! Opening, saving, pasting and exporting, and asking before work is lost.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::Explorer;
use super::canvas::Stamp;
use super::dialogs::Dialog;
use super::paths::Purpose;
use super::postbox::Letter;
use crate::engine::EngineKind;
use crate::error::{Error, Result, bad_input};
use crate::format::{self, Draft, PatternFile, Target};
use crate::render::export::Export;
use crate::session::{Command, Label};
use crate::universe::Universe;

/// How far an export has got, and whether it is still wanted.
#[derive(Default)]
pub struct Exporting {
    pub frames: u32,
    pub done: AtomicU32,
    pub is_cancelled: AtomicBool,
}

impl Explorer {
    /// Does `next` at once if nothing would be lost, and otherwise when the user has decided.
    pub(super) fn once_work_is_safe(&mut self, next: Letter) {
        // An edit that is still on its way counts.
        if self.session.has_unsaved_work() {
            self.dialog = Some(Dialog::Unsaved(next));
        } else {
            next(self);
        }
    }

    fn show_document(&mut self, universe: Universe, label: Label, running: bool) {
        self.look_at(&universe);
        self.send(Command::Open(Box::new(universe), label));
        self.send(Command::Run(running));
    }

    /// Reads a pattern on another thread, and shows it in place of this one.
    pub(super) fn open_with(
        &mut self,
        path: Option<PathBuf>,
        running: bool,
        read: impl FnOnce() -> Result<PatternFile> + Send + 'static,
    ) {
        self.postbox.spawn(read, move |explorer, file| {
            explorer.once_work_is_safe(Box::new(move |explorer| {
                for loss in &file.losses {
                    explorer.say(format!("Opened, but {loss}"));
                }
                path.as_ref().inspect(|path| explorer.settings.remember(path));
                explorer.show_document(file.universe, Label { notes: file.notes, path, ..Label::default() }, running);
            }));
        });
    }

    pub(super) fn open_path(&mut self, path: PathBuf) {
        if path.is_dir() {
            return self.add_folder(path);
        }
        self.open_with(Some(path.clone()), false, move || {
            format::read_file(&path).and_then(Draft::place).map_err(|error| error.at(path.display()))
        });
    }

    /// Takes text from the clipboard.
    pub fn paste(&mut self, text: String) {
        let read = move || format::parse(&text).map_err(|error| error.at("The clipboard"));
        if std::mem::take(&mut self.opens_clipboard) {
            return self.open_with(None, false, move || read()?.place());
        }
        self.pick_up(read, true);
    }

    /// Puts a pattern under the cursor, to be stamped once or many times.
    pub(super) fn pick_up(&mut self, read: impl FnOnce() -> Result<Draft> + Send + 'static, once: bool) {
        let (context, rule) = (self.context.clone(), self.status.shape.rule.flat());
        let prepare = move || {
            // Only the cells are wanted, whatever their rule and grid.
            let file = read()?.place_replacing(Some(rule), Some(Default::default()))?;
            let tinted = file.universe.tinted();
            let cells = if file.universe.background.is_some() {
                file.universe.true_cells(file.frame)
            } else {
                file.universe.cells
            };
            Ok(Stamp::new(&context, [cells, tinted], file.frame, once))
        };
        self.postbox.spawn(prepare, |explorer, stamp| explorer.stamp = Some(stamp));
    }

    pub(super) fn save(&mut self, next: Option<Letter>) {
        // A file in a format that cannot hold this universe is left alone.
        let holds = |path: &PathBuf| {
            Target::new(path).is_ok_and(|target| target.format.check_holds(&self.status.shape).is_ok())
        };
        match self.status.label.path.clone().filter(holds) {
            Some(_) => self.save_to(None, next),
            None => self.choose_path(Purpose::Save(next)),
        }
    }

    /// Runs `write` on another thread with the universe, its label and its revisions, and then `done` here.
    fn write_out<T: Send + 'static>(
        &mut self,
        write: impl FnOnce(Universe, Label, [u64; 2]) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        let postbox = self.postbox.clone();
        self.writes += 1;
        self.send(Command::Save(Box::new(move |universe, label, revisions| {
            postbox.spawn(
                move || Ok(universe.and_then(|universe| write(universe, label, revisions))),
                |explorer, written| {
                    explorer.writes -= 1;
                    done(explorer, written);
                },
            );
        })));
    }

    /// Says how a write that the user asked for went. A failure calls off quitting.
    fn announce(&mut self, verb: &str, written: Result<&PathBuf, &Error>) {
        self.is_quitting &= written.is_ok();
        match written {
            Ok(path) => self.say(format!("{verb} {}", path.display())),
            Err(error) => self.complain(error),
        }
    }

    /// With no path, to the file of whichever document the session holds by then.
    pub(super) fn save_to(&mut self, path: Option<PathBuf>, next: Option<Letter>) {
        let write = move |universe, label: Label, revisions| {
            let path = path.or(label.path).ok_or_else(|| bad_input!("this universe has no file yet; use Save as"))?;
            Target::new(&path)?.save(&universe, &label.notes).map(|()| (path, revisions))
        };
        self.write_out(write, |explorer, written| {
            explorer.announce("Saved", written.as_ref().map(|(path, _)| path));
            if let Ok((path, revisions)) = written {
                explorer.settings.remember(&path);
                explorer.send(Command::Saved { revisions, path });
                next.into_iter().for_each(|next| explorer.once_work_is_safe(next));
            }
        });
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
