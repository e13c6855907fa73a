//! The dialog that runs the selection backward.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Label, ProgressBar, TextureHandle, vec2};

use super::Body;
use super::widgets::{Reply, buttons, choice, number, problem};
use crate::Result;
use crate::analysis::ancestry::{Ancestry, Answer, Demand, Question};
use crate::app::{Explorer, thumbnail};
use crate::format::PatternFile;
use crate::session::Command;
use crate::universe::{Blend, Pattern, Rect};

#[derive(Clone, Copy, PartialEq)]
struct Fields {
    generations: u16,
    is_alone: bool,
    margin: u16,
    seconds: u64,
}

type Outcome = Result<(String, Answer)>;

enum State {
    Asking,
    /// The search goes on for as long as the token is held.
    Searching {
        began: Instant,
        outcome: Receiver<Outcome>,
        _token: Arc<()>,
    },
    Answered(Outcome, Option<TextureHandle>),
}

fn search(explorer: &mut Explorer, rect: Rect, fields: Fields) -> State {
    let (began, (sender, outcome), token) = (Instant::now(), mpsc::channel(), Arc::new(()));
    let (wanted, dispatcher) = (Arc::downgrade(&token), explorer.dispatcher.clone());
    explorer.send(Command::Save(Box::new(move |universe, _, _| {
        let answer = move || {
            let demand =
                if fields.is_alone { Demand::RectangleAlone } else { Demand::EmptySpace { margin: fields.margin } };
            let question = Question { universe: universe?, rect, generations: fields.generations, demand };
            let keep_going = &mut || wanted.strong_count() > 0 && began.elapsed().as_secs() < fields.seconds;
            let answer = Ancestry::new(question.universe.rule)?.answer(&question, keep_going)?;
            let mut statement = question.describe(&answer);
            if let Answer::Found(ancestor) = &answer {
                let (universe, reach) = (&question.universe, 2 * i64::from(fields.generations));
                let around = ancestor.cells.bounds().unwrap_or(rect).union(rect).grown(reach);
                let near = universe.topology.wrap(&universe.unfolded_region(around)?);
                if !near.blend(&universe.topology.wrap(&Pattern::filled(rect)), Blend::AndNot).is_empty() {
                    statement += " That is when it is alone: here, live cells outside the selection are near enough to upset it.";
                }
            }
            Ok((statement, answer))
        };
        dispatcher.spawn(move || Ok(sender.send(answer()).is_ok()), |_, _| ());
    })));
    State::Searching { began, outcome, _token: token }
}

pub fn form(explorer: &mut Explorer) -> Body {
    explorer.send(Command::Run(false));
    let rect = explorer.selection_or_everything().unwrap_or_default();
    let (mut fields, mut state) = (Fields { generations: 1, is_alone: false, margin: 2, seconds: 60 }, State::Asking);
    Box::new(move |explorer, ui| {
        ui.set_width(380.0);
        let before = fields;
        ui.weak("For the selection, or else the whole pattern.");
        number(ui, "Generations back", &mut fields.generations, 1..=100);
        if fields.margin == before.generations + 1 {
            fields.margin = fields.generations + 1;
        }
        choice(
            ui,
            "It must give",
            &mut fields.is_alone,
            &[(false, "The pattern, in empty space"), (true, "The rectangle alone")],
        );
        ui.add_enabled_ui(!fields.is_alone, |ui| number(ui, "Margin", &mut fields.margin, 0..=101));
        number(ui, "Seconds at most", &mut fields.seconds, 1..=86_400);
        if fields != before {
            state = State::Asking;
        }
        let mut found = None;
        match &state {
            State::Asking => {}
            State::Searching { began, outcome, .. } => {
                ui.add(ProgressBar::new(began.elapsed().as_secs_f32() / fields.seconds as f32).text("Searching"));
                ui.ctx().request_repaint_after(Duration::from_millis(100));
                if let Ok(outcome) = outcome.try_recv() {
                    let ancestor = if let Ok((_, Answer::Found(ancestor))) = &outcome { Some(ancestor) } else { None };
                    let picture = ancestor.map(|ancestor| {
                        thumbnail::of(ancestor, ancestor.cells.bounds().unwrap_or_default().grown(1), 160).0
                    });
                    state = State::Answered(outcome, picture.map(|picture| thumbnail::upload(ui.ctx(), picture)));
                }
            }
            State::Answered(Err(error), _) => problem(ui, error),
            State::Answered(Ok((statement, answer)), picture) => {
                ui.add(Label::new(statement).wrap());
                if let Answer::Found(ancestor) = answer {
                    thumbnail::show(ui, picture.as_ref(), vec2(380.0, 160.0), explorer.settings.look.theme);
                    found = Some(ancestor.clone());
                }
            }
        }
        let accept =
            if found.is_some() { Some("Replace it") } else { matches!(state, State::Asking).then_some("Search") };
        match (buttons(ui, accept, None, "Cancel"), found) {
            (Reply::Accept, None) => state = search(explorer, rect, fields),
            // Under a rule that alternates, the ancestor only works in a generation of its own parity.
            (Reply::Accept, Some(ancestor)) if ancestor.rule.alternates() && fields.generations % 2 == 1 => {
                explorer.open_with(None, false, || Ok(PatternFile { universe: *ancestor, ..PatternFile::default() }));
                return false;
            }
            (Reply::Accept, Some(ancestor)) => {
                let area = if fields.is_alone { rect.grown(fields.generations.into()) } else { rect };
                explorer.send(Command::Edit(vec![(Pattern::filled(area), Blend::AndNot), (ancestor.cells, Blend::Or)]));
                return false;
            }
            (reply, _) => return reply == Reply::None,
        }
        true
    })
}
