//! The command line: one file for each command, and no logic.

mod audit;
mod clean;
mod completions;
mod doctor;
mod dream;
mod explain;
mod hook;
mod hot;
mod install;
mod man;
mod outcome;
mod report;
mod status;
mod statusline;
mod tail;
mod trim;
mod uninstall;
mod watch;
mod why;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::outcome::Outcome;
use crate::sys::{error, log};
use crate::ui::term;

/// See which CLAUDE.md files are in Claude Code's context, and what they cost.
#[derive(Parser)]
#[command(after_help = "Examples:\n  inctx install\n  inctx status\n  inctx explain src/main.rs")]
#[command(name = "inctx", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<InctxCommand>,
}

#[derive(Subcommand)]
enum InctxCommand {
    Status(status::Args),
    Tail(tail::Args),
    Report(report::Args),
    Why(why::Args),
    Watch(watch::Args),
    Explain(explain::Args),
    Dream(dream::Args),
    Audit(audit::Args),
    Trim(trim::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Clean(clean::Args),
    Completions(completions::Args),
    Man(man::Args),
    Hook(hook::Args),
    Statusline(statusline::Args),
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    log::start_if_asked();
    if hot::dispatch(&std::env::args_os().skip(1).collect::<Vec<_>>()) {
        return ExitCode::SUCCESS;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The message quotes the argument, which may hold an escape sequence.
        Err(error) if error.use_stderr() => {
            let _ = write!(anstream::stderr(), "{}", term::printable_lines(&error.to_string()));
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    match cli.command.map_or(Ok(Outcome::Fine), dispatch) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        // `tail` ends when its reader goes. Other commands write through `ui::output`, and go on.
        Err(error) if error::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: InctxCommand) -> anyhow::Result<Outcome> {
    match command {
        InctxCommand::Status(args) => status::run(args),
        InctxCommand::Tail(args) => tail::run(args),
        InctxCommand::Report(args) => report::run(args),
        InctxCommand::Why(args) => why::run(args),
        InctxCommand::Watch(args) => watch::run(args),
        InctxCommand::Explain(args) => explain::run(args),
        InctxCommand::Dream(args) => dream::run(args),
        InctxCommand::Audit(args) => audit::run(args),
        InctxCommand::Trim(args) => trim::run(args),
        InctxCommand::Install(args) => install::run(args),
        InctxCommand::Uninstall(args) => uninstall::run(args),
        InctxCommand::Doctor(args) => doctor::run(args),
        InctxCommand::Clean(args) => clean::run(args),
        InctxCommand::Completions(args) => completions::run(args, Cli::command()),
        InctxCommand::Man(args) => man::run(args, Cli::command()),
        InctxCommand::Hook(_) | InctxCommand::Statusline(_) => {
            unreachable!("`hot::dispatch` runs these; only their help is here")
        }
    }
}

fn report(error: &anyhow::Error) {
    let mut stderr = anstream::stderr();
    let red = anstyle::AnsiColor::Red.on_default().bold();
    let _ = writeln!(stderr, "{red}error:{red:#} {}", term::printable_lines(&format!("{error:#}")));
    if let Some(hint) = error::hint_of(error) {
        let _ = writeln!(stderr, "{}", term::printable_lines(hint));
    }
}
