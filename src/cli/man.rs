//! `inctx man`.

use std::io::Write;

use anyhow::Result;
use clap_mangen::Man;

use super::outcome::Outcome;
use crate::ui::output;

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx man | man -l -
  inctx man > ~/.local/share/man/man1/inctx.1")]
pub struct Args {}

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"
0 if all is fine, 1 for findings or a failed check, 2 if the command could not run.
The hook and the statusline always exit with 0.
";

/// Prints one page for all commands, so that there is one file to install.
pub fn run(Args {}: Args, cli: clap::Command) -> Result<Outcome> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let man = Man::new(cli.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    write_commands(&mut page, &cli)?;
    write!(page, "{EXIT_STATUS}")?;
    output::stdout().write_all(&page)?;
    Ok(Outcome::Fine)
}

fn write_commands(page: &mut Vec<u8>, parent: &clap::Command) -> Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        writeln!(page, ".SS \"{}\"", command.get_bin_name().unwrap_or(command.get_name()))?;
        writeln!(
            page,
            "{}\n.PP",
            roff(&command.get_about().cloned().unwrap_or_default().to_string())
        )?;
        let mut options = Vec::new();
        Man::new(command.clone()).render_options_section(&mut options)?;
        let options = String::from_utf8(options)?;
        for line in options.lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(page, "{line}")?;
        }
        if let Some(examples) = command.get_after_help() {
            writeln!(page, ".PP\n.nf\n{}\n.fi", roff(&examples.to_string()))?;
        }
        write_commands(page, command)?;
    }
    Ok(())
}

/// Text in which nothing is taken for a request or an escape.
fn roff(text: &str) -> String {
    let escape = |line: &str| format!("\\&{}", line.replace('\\', "\\e").replace('-', "\\-"));
    text.lines().map(escape).collect::<Vec<_>>().join("\n")
}
