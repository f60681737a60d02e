//! `inctx completions`.

use std::io::Write;

use anyhow::Result;

use super::outcome::Outcome;
use crate::client::command::PROGRAM;
use crate::ui::output;

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx completions bash > ~/.local/share/bash-completion/completions/inctx
  inctx completions zsh > ~/.zfunc/_inctx
  inctx completions fish > ~/.config/fish/completions/inctx.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

/// Prints the completion script of `cli` for one shell.
pub fn run(args: Args, mut cli: clap::Command) -> Result<Outcome> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, PROGRAM, &mut script);
    output::stdout().write_all(&script)?;
    Ok(Outcome::Fine)
}
