//! The command line: a file for each command.

mod adapters;
mod bench;
mod compare;
mod completions;
#[cfg(windows)]
mod console;
mod hunt;
mod identify;
mod input;
mod interrupt;
mod output;
mod parent;
mod patterns;
mod print;
mod render;
mod run;
mod selftest;
mod values;
mod watch;

use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{Args, CommandFactory, Parser, Subcommand};

use etcetera::BaseStrategy;

use crate::engine::gpu::GpuSource;
use crate::engine::{EngineKind, Resources};
use crate::{Error, ErrorKind, app};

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

#[derive(Args)]
struct Hardware {
    /// Which GPU: any part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The most memory for the run, like 2GiB [default: three quarters of the machine's, or nearly all of a GPU's]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
}

impl Hardware {
    /// `auto` uses the CPU in place of an adapter that cannot step, which whoever named one should know.
    fn warn_if_unusable(&self, resources: &Resources, engine: EngineKind) {
        let gpu = (engine == EngineKind::Auto && self.adapter.is_some()).then(|| resources.gpu.open().ok()).flatten();
        if let Some(Err(error)) = gpu.map(|gpu| gpu.check_can_step()) {
            output::note(format_args!("running on the CPU: {error}"));
        }
    }

    fn resources(&self) -> Resources {
        let gpu = GpuSource::named(self.adapter.clone());
        gpu.on_warning(|text| output::note(format_args!("warning: {text}; see `agarium selftest`")));
        if let Ok(folders) = etcetera::choose_base_strategy() {
            gpu.remember_shapes_in(folders.cache_dir().join("agarium").join("shapes.json"));
        }
        Resources { gpu, memory_limit: self.memory }
    }
}

/// Why a command ended early.
enum Exit {
    Different,
    /// Nothing ran: the input or the usage is at fault.
    Refused(Error),
    Failed(Error),
    /// By Ctrl+C, with what was kept.
    Interrupted(Option<Error>),
    /// Whoever was reading the output has seen enough.
    PipeClosed,
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        if matches!(error.kind(), ErrorKind::Failure | ErrorKind::Untrusted) {
            Self::Failed(error)
        } else {
            Self::Refused(error)
        }
    }
}

impl Exit {
    /// For errors that arise once a run is under way, when running out of memory is no fault of the input.
    fn while_running(error: Error) -> Self {
        if error.kind() == ErrorKind::Memory { Self::Failed(error) } else { error.into() }
    }
}

type Outcome = Result<(), Exit>;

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
    let (path, resources, running) = (cli.input.file(), cli.hardware.resources(), !cli.input.is_given());
    let follow = running.then_some(crate::render::Follow::Everything);
    Ok(app::run(app::Launch {
        file,
        path,
        engine: cli.engine,
        resources,
        running,
        follow,
        home,
        system_dialogs: true,
    })?)
}

/// A first word that is no command is taken for a pattern, which hides a slip in typing one.
fn mistyped_command() -> Option<clap::Error> {
    let error = Command::augment_subcommands(clap::Command::new("agarium").subcommand_required(true))
        .try_get_matches()
        .err()?;
    let word = error.get(ContextKind::InvalidSubcommand)?.to_string();
    (!input::names_a_pattern(&word)).then_some(error)
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    let cli = Cli::try_parse()
        .unwrap_or_else(|error| mistyped_command().filter(|_| error.use_stderr()).unwrap_or(error).exit());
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
    let (status, error) = match outcome {
        Ok(()) | Err(Exit::PipeClosed) => return ExitCode::SUCCESS,
        Err(Exit::Different) => return ExitCode::from(1),
        Err(Exit::Interrupted(kept)) => {
            output::note(kept.map_or("interrupted".into(), |kept| kept.to_string()));
            return ExitCode::from(interrupt::STATUS);
        }
        Err(Exit::Refused(error)) => (2, error),
        Err(Exit::Failed(error)) => (3, error),
    };
    output::note(format_args!("error: {}", output::with_hint(&error)));
    #[cfg(windows)]
    console::show_if_detached(&error);
    ExitCode::from(status)
}
