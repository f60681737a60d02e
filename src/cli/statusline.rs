//! `inctx statusline`: called by the client at each redraw.

use std::ffi::OsString;
use std::io::{self, Write};

use crate::statusline;
use crate::sys::log;

/// Print the statusline; Claude Code calls this at each redraw
#[derive(clap::Args)]
#[command(after_help = after_help())]
pub struct Args {
    /// Print only these segments, for use inside another statusline or a prompt
    #[arg(long, value_name = "A,B")]
    segments: Option<String>,
    /// Also run this statusline command, and print its output above ours
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<OsString>,
    /// Wrap the statusline of the project's or the user's settings, which this one hides
    #[arg(long)]
    inherit: bool,
    /// Print the line as JSON, for the plugin to draw above the prompt
    #[arg(long)]
    band: bool,
}

fn after_help() -> String {
    let lines: Vec<_> =
        statusline::segment_names().chunks(8).map(|names| names.join(", ")).collect();
    format!(
        "Reads Claude Code's JSON on stdin, and always exits with 0.

Segments:
  {}

Example:
  echo '{{}}' | inctx statusline --segments hud,tokens",
        lines.join(",\n  ")
    )
}

/// Prints the line for the client's input. A panic prints a notice instead.
pub fn run(args: &[OsString], input: anyhow::Result<Vec<u8>>) {
    std::panic::set_hook(Box::new(|panic| {
        log::error(panic);
        print(b"inctx: internal error, see the log\n");
        std::process::exit(0);
    }));
    print(&statusline::draw(args, input));
}

/// One write, so that a redraw which is killed leaves no half line.
fn print(rows: &[u8]) {
    let _ = io::stdout().write_all(rows);
}
