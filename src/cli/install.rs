//! `inctx install`.

use anyhow::Result;

use super::outcome::Outcome;
use crate::client::settings::SettingsScope;
use crate::install;
use crate::ui::consent::Consent;

/// Register the hooks and the statusline in Claude Code's settings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  inctx install                  Show the change, then ask
  inctx install --guard --yes    Also put dropped instructions back
  inctx install --scope project  For everyone who works in this folder")]
pub struct Args {
    /// Put dropped instructions back into the context
    #[arg(long, overrides_with = "no_guard")]
    guard: bool,
    /// Turn the guard off again
    #[arg(long)]
    no_guard: bool,
    #[command(flatten)]
    target: InstallTarget,
}

// These options are shared with `uninstall`. A doc comment here would become help text.
/// The options that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct InstallTarget {
    /// Which settings file to change
    #[arg(long, value_enum, default_value_t = Where::User)]
    scope: Where,
    /// Show the change and make none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Where {
    /// Yours, in every project
    User,
    /// .claude/settings.json here, which is shared
    Project,
    /// .claude/settings.local.json here, which is not
    Local,
}

impl InstallTarget {
    /// The scope that `--scope` names.
    pub fn scope(&self) -> SettingsScope {
        match self.scope {
            Where::User => SettingsScope::User,
            Where::Project => SettingsScope::Project,
            Where::Local => SettingsScope::Local,
        }
    }

    /// What `--yes` and `--dry-run` say.
    pub fn consent(&self) -> Consent {
        Consent::from_flags(self.yes, self.dry_run)
    }
}

/// Adds our hooks and statusline to one settings file.
pub fn run(args: Args) -> Result<Outcome> {
    let guard = (args.guard || args.no_guard).then_some(args.guard);
    install::install(args.target.scope(), guard, args.target.consent()).map(Outcome::from)
}
