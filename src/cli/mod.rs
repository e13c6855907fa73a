//! The command line: a file for each command.

mod adapters;
mod bench;
mod compare;
mod completions;
#[cfg(windows)]
mod console;
mod exit;
mod hardware;
mod hunt;
mod identify;
mod input;
mod interrupt;
mod named;
mod output;
mod parent;
mod patterns;
mod print;
mod progress;
mod render;
mod report;
mod run;
mod selftest;
mod terminal;
mod values;
mod watch;

use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};
use etcetera::BaseStrategy;

use crate::app;
use crate::engine::EngineKind;
use crate::render::Follow;
use exit::{Exit, Outcome};
use hardware::Hardware;

/// Explore Conway's Game of Life: huge soups, endless agars and endless fuses.
///
/// With no command, opens the window.
#[derive(Parser)]
#[command(name = "agarium", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    input: input::Input,
    /// The engine that the window starts with
    #[arg(long, value_enum, default_value_t)]
    engine: EngineKind,
    #[command(flatten)]
    hardware: Hardware,
}

// Building the options of every command takes a fifth of the time of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Advance a pattern with no window, or print or watch it in the terminal
    Run(run::Run),
    /// Run two engines in step, and compare every cell
    Compare(compare::Compare),
    /// Measure generations and cell updates a second
    Bench(bench::Bench),
    /// Say what a pattern is or becomes
    Identify(identify::Identify),
    /// Search a small torus for agars
    Hunt(hunt::Hunt),
    /// Find a father or an earlier ancestor, or prove that there is none
    Parent(parent::Parent),
    /// Draw a PNG, or an animated GIF or APNG
    Render(render::Render),
    /// List or search the built-in library
    Patterns(patterns::Patterns),
    /// List the GPUs, and the largest board that each can hold
    Adapters(adapters::Adapters),
    /// Check every kernel on a GPU, time it, and print a report
    Selftest(selftest::Selftest),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Completions),
}

fn open_window(cli: &Cli) -> Outcome {
    #[cfg(windows)]
    if console::hand_over_to_a_detached_copy() {
        return Ok(());
    }
    let file = if cli.input.is_given() {
        cli.input.load_to_edit()?
    } else {
        cli.input.replace_rule(crate::library::showcase()?)?
    };
    let home = etcetera::choose_base_strategy().ok().map(|folders| folders.config_dir().join("agarium"));
    // The showcase starts by itself, and the camera keeps up with it.
    let running = !cli.input.is_given();
    let follow = running.then_some(Follow::Everything);
    let path = cli.input.file();
    let resources = cli.hardware.resources();
    Ok(app::run(app::Launch {
        file,
        path,
        engine: cli.engine,
        resources,
        running,
        follow,
        home,
        rules: cli.input.rule_folders()?,
        system_dialogs: true,
    })?)
}

/// A first word that is no command is taken for a pattern, which hides a slip in typing one.
fn mistyped_command() -> Option<clap::Error> {
    let error = Command::augment_subcommands(clap::Command::new("agarium").subcommand_required(true))
        .try_get_matches()
        .err()?;
    let word = error.get(ContextKind::InvalidSubcommand)?.to_string();
    if named::names_a_pattern(&word) { None } else { Some(error) }
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => mistyped_command().unwrap_or(error).exit(),
        Err(help) => help.exit(),
    };
    let outcome = match &cli.command {
        None => open_window(&cli),
        Some(Command::Run(run)) => run.execute(),
        Some(Command::Compare(compare)) => compare.execute(),
        Some(Command::Bench(bench)) => bench.execute(),
        Some(Command::Identify(identify)) => identify.execute(),
        Some(Command::Hunt(hunt)) => hunt.execute(),
        Some(Command::Parent(parent)) => parent.execute(),
        Some(Command::Completions(completions)) => completions.execute(Cli::command()),
        Some(Command::Render(render)) => render.execute(),
        Some(Command::Patterns(patterns)) => patterns.execute(),
        Some(Command::Adapters(adapters)) => adapters.execute(),
        Some(Command::Selftest(selftest)) => selftest.execute(),
    };
    let Err(exit) = outcome else { return ExitCode::SUCCESS };
    match &exit {
        Exit::PipeClosed | Exit::Different => {}
        Exit::Interrupted(None) => output::note("interrupted"),
        Exit::Interrupted(Some(kept)) => output::note(kept),
        Exit::Refused(error) | Exit::Failed(error) => {
            output::note(format_args!("error: {}", output::with_hint(error)));
            #[cfg(windows)]
            console::show_if_detached(error);
        }
    }
    ExitCode::from(exit.status())
}
