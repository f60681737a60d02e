//! `inctx install`.

use anyhow::Result;

use super::outcome::Outcome;
use crate::client::settings::Scope;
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
    target: Target,
}

// These options are shared with `uninstall`. A doc comment here would become help text.
#[derive(clap::Args)]
pub struct Target {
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

impl Target {
    /// The scope that `--scope` names.
    pub fn scope(&self) -> Scope {
        match self.scope {
            Where::User => Scope::User,
            Where::Project => Scope::Project,
            Where::Local => Scope::Local,
        }
    }

    /// What `--yes` and `--dry-run` say.
    pub fn consent(&self) -> Consent {
        Consent::from_flags(self.yes, self.dry_run)
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let guard = (args.guard || args.no_guard).then_some(args.guard);
    install::install(args.target.scope(), guard, args.target.consent()).map(Outcome::from)
}
