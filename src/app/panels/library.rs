//! The pattern browser.

use std::path::PathBuf;

use egui::{ColorImage, ComboBox, Label, RichText, ScrollArea, TextEdit, TextureHandle, Ui, vec2};
use foldhash::HashMap;

use crate::Result;
use crate::app::pasting::Origin;
use crate::app::paths::Purpose;
use crate::app::style::named;
use crate::app::{Explorer, thumbnail};
use crate::format::Notes;
use crate::library::{self, Entry};
use crate::session::Command;
use crate::universe::{Point, Rect, Universe};

const ROW: f32 = 52.0;
/// Thumbnails are dropped, to be made again, once there are this many.
const MOST_THUMBNAILS: usize = 1000;

pub struct Browser {
    entries: Vec<Entry>,
    query: String,
    /// Empty for every kind.
    kind: String,
    /// The entries that match, or `None` if that has to be worked out again.
    matching: Option<Vec<usize>>,
    /// By entry; `None` while it is being made, or if it cannot be.
    thumbnails: HashMap<usize, Option<(TextureHandle, Notes)>>,
}

impl Browser {
    pub fn new() -> Self {
        Self {
            entries: library::built_in().to_vec(),
            query: String::new(),
            kind: String::new(),
            matching: None,
            thumbnails: HashMap::default(),
        }
    }
}

impl Explorer {
    pub(in crate::app) fn add_folder(&mut self, folder: PathBuf) {
        self.dispatcher.spawn(
            move || Ok((library::folder(&folder), folder)),
            |explorer, (entries, folder)| match entries {
                Ok(entries) => {
                    let browser = &mut explorer.browser;
                    let known: foldhash::HashSet<PathBuf> = browser.entries.iter().filter_map(Entry::path).collect();
                    browser.entries.extend(
                        entries.into_iter().filter(|entry| entry.path().is_some_and(|path| !known.contains(&path))),
                    );
                    browser.matching = None;
                    if let Some(folder) = std::path::absolute(folder)
                        .ok()
                        .filter(|folder| folder.to_str().is_some() && !explorer.settings.folders.contains(folder))
                    {
                        explorer.say(format!("Added {} to the library", folder.display()));
                        explorer.settings.folders.push(folder);
                        explorer.settings.library = true;
                    }
                }
                Err(error) => explorer.complain(&error),
            },
        );
    }

    fn fill_with(&mut self, entry: Entry) {
        let dispatcher = self.dispatcher.clone();
        self.send(Command::Transform(Box::new(move |old| {
            let file = entry.draft()?.place()?;
            let filled = match old.topology.is_finite() {
                true => file.tiled_over_at(old.topology, &old.generation)?,
                false => Universe {
                    background: Some(file.as_agar_at(&old.generation)?),
                    ..Universe::plane(file.universe.rule, Default::default())
                },
            };
            old.rule.check_plain("filling with an agar")?;
            dispatcher.post(move |explorer| {
                explorer.warn_of_losses("Filled with it", &file.losses);
                if file.universe.rule != old.rule {
                    explorer.say(format!("The rule is now {}", file.universe.rule));
                }
            });
            Ok(Universe { generation: old.generation, ..filled })
        })));
    }
}

fn preview(entry: &Entry) -> Result<(ColorImage, Notes)> {
    let file = entry.open()?;
    let universe = &file.universe;
    let rect = match &universe.background {
        Some(background) => Rect::square(
            universe.cells.bounds().or(background.cut_bounds()).map_or(Point::ZERO, |bounds| bounds.centre()),
            0,
        )
        .grown(13),
        None => universe.cells.bounds().unwrap_or_default().grown(1),
    };
    Ok((thumbnail::of(universe, rect, 52).0, file.notes))
}

pub fn show(explorer: &mut Explorer, ui: &mut Ui) {
    let browser = &mut explorer.browser;
    ui.horizontal(|ui| {
        let search = ui.add(TextEdit::singleline(&mut browser.query).hint_text("Search patterns").desired_width(128.0));
        let before = browser.kind.clone();
        let kinds = ComboBox::from_id_salt("kind")
            .width(104.0)
            .truncate()
            .selected_text(if before.is_empty() { "all kinds" } else { &before })
            .show_ui(ui, |ui| {
                ui.selectable_value(&mut browser.kind, String::new(), "all kinds");
                let mut seen = foldhash::HashSet::default();
                for entry in browser.entries.iter().filter(|entry| seen.insert(&entry.kind)) {
                    ui.selectable_value(&mut browser.kind, entry.kind.clone(), &entry.kind);
                }
            });
        named(kinds.response, "Kind of pattern", "");
        if search.changed() || before != browser.kind {
            browser.matching = None;
        }
    });
    let wanted = |&index: &usize| {
        (browser.kind.is_empty() || browser.entries[index].kind == browser.kind)
            && browser.entries[index].matches(&browser.query)
    };
    let matching = browser.matching.take().unwrap_or_else(|| (0..browser.entries.len()).filter(wanted).collect());

    let height = ui.available_height() - 28.0;
    ScrollArea::vertical().auto_shrink(false).max_height(height).show_rows(ui, ROW, matching.len(), |ui, rows| {
        matching[rows]
            .iter()
            .for_each(|&index| drop(ui.push_id(index, |ui| ui.horizontal(|ui| row(explorer, ui, index)))));
        if matching.is_empty() {
            ui.weak("No pattern matches.");
        }
    });
    explorer.browser.matching = Some(matching);
    ui.horizontal(|ui| {
        if ui.button("Add a folder…").clicked() {
            explorer.choose_path(Purpose::AddFolder);
        }
        if !explorer.settings.folders.is_empty() && ui.button("Forget folders").clicked() {
            (explorer.settings.folders, explorer.browser) = (Vec::new(), Browser::new());
        }
    });
}

fn row(explorer: &mut Explorer, ui: &mut Ui, index: usize) {
    let (entry, thumbnails) = (explorer.browser.entries[index].clone(), &mut explorer.browser.thumbnails);
    if !thumbnails.contains_key(&index) {
        if thumbnails.len() > MOST_THUMBNAILS {
            thumbnails.clear();
        }
        thumbnails.insert(index, None);
        let entry = entry.clone();
        explorer.dispatcher.spawn(
            move || Ok(preview(&entry).ok()),
            move |explorer, made| {
                let made = made.map(|(image, notes)| (thumbnail::upload(&explorer.context, image), notes));
                explorer.browser.thumbnails.entry(index).and_modify(|thumbnail| *thumbnail = made);
            },
        );
    }
    let made = thumbnails[&index].clone();
    thumbnail::show(ui, made.as_ref().map(|(texture, _)| texture), vec2(ROW, ROW), explorer.settings.look.theme);
    ui.vertical(|ui| {
        ui.add_space(2.0);
        let name =
            ui.add(Label::new(RichText::new(&entry.notes.name).strong()).truncate().show_tooltip_when_elided(false));
        name.on_hover_ui(|ui| {
            let notes = made.as_ref().map_or(&entry.notes, |(_, notes)| notes);
            ui.strong(&notes.name);
            [&notes.author]
                .into_iter()
                .chain(&notes.comments)
                .filter(|line| !line.is_empty())
                .take(12)
                .for_each(|line| drop(ui.label(line)));
        });
        ui.horizontal(|ui| {
            let description = entry.notes.comments.first().map_or("Open it in place of this universe", String::as_str);
            if ui.button("Open").on_hover_text(description).clicked() {
                let entry = entry.clone();
                explorer.open_with(entry.path(), entry.path().is_none(), move || entry.open());
            }
            if ui.button("Place").on_hover_text("Stamp it into this universe").clicked() {
                let entry = entry.clone();
                explorer.pick_up(move || entry.draft(), Origin::Library);
            }
            if (entry.kind == "agars" || entry.path().is_some())
                && ui.button("Fill").on_hover_text("Fill the board with this agar").clicked()
            {
                explorer.fill_with(entry.clone());
            }
            ui.add(Label::new(RichText::new(&entry.kind).small().weak()).truncate());
        });
    });
}
