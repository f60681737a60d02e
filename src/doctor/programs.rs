//! Whether the registered programs start, and which client would start them.

use std::path::PathBuf;

use super::check::{Check, CheckMaker};
use super::phrases::{install_command, shown};
use crate::client::command::{OurCommand, PROGRAM};
use crate::client::layers::Layers;
use crate::client::package::{self, Package};
use crate::client::registered::{self, Statusline};
use crate::client::settings::SettingsScope;
use crate::client::shell;
use crate::client::version::ClientVersion;
use crate::sys::{paths, probe};

const COMMAND: CheckMaker = CheckMaker("command");
const CLIENT: CheckMaker = CheckMaker("client");
const OUR_VERSION: &str = concat!("inctx ", env!("CARGO_PKG_VERSION"));

/// Checks that each program which the settings name as ours starts, and is this version.
/// `in_plugin` is the program that the plugin carries.
pub fn ours(layers: &Layers, in_plugin: Option<PathBuf>) -> Vec<Check> {
    let mut calls: Vec<_> =
        layers.hooks().into_iter().map(|(l, hook)| (l.scope, hook.call)).collect();
    if let Some(layer) = layers.statusline()
        && let Statusline::Ours(_, call) = registered::statusline(&layer.settings)
    {
        calls.push((layer.scope, call));
    }
    let warning = calls.iter().find_map(|(scope, call)| fragile(*scope, call));
    if let Some(program) = in_plugin {
        let is_users = layers.plugin_enabled(&[SettingsScope::User, SettingsScope::Managed]);
        let scope = if is_users { SettingsScope::User } else { SettingsScope::Project };
        calls.extend(
            OurCommand::direct(&program.to_string_lossy(), Vec::new()).map(|call| (scope, call)),
        );
    } else if layers.plugin_enabled(&SettingsScope::ALL) {
        calls.extend(OurCommand::parse(PROGRAM).map(|call| (SettingsScope::User, call)));
    }
    calls.dedup_by(|(_, a), (_, b)| (&a.program, &a.spelled) == (&b.program, &b.spelled));
    let mut checks: Vec<_> = calls.iter().map(|(scope, call)| starts(*scope, call)).collect();
    checks.dedup_by(|a, b| a.message == b.message);
    checks.extend(warning);
    checks
}

/// Warns of a program that starts today, but slowly or not for long.
fn fragile(scope: SettingsScope, call: &OurCommand) -> Option<Check> {
    let found = call.locate()?;
    let fault = if package::is_node_launcher(&found) {
        "starts Node first, which slows every hook".to_owned()
    } else {
        format!("lies in {}, whose folder may be deleted", Package::holding(&found)?.name())
    };
    let remedy = if scope == SettingsScope::Project {
        let copy = package::lasting_copy()?;
        let folder = shown(paths::folder_of(&copy));
        format!("Run `{}`, and put {folder} first on your PATH.", install_command(scope))
    } else {
        format!("Run `{}`, which names a copy of the native program.", install_command(scope))
    };
    Some(COMMAND.warn(format!("{} {fault}", shown(&found)), remedy))
}

fn starts(scope: SettingsScope, call: &OurCommand) -> Check {
    let name = shown(call.program.as_ref());
    let reinstall = format!("Run `{}` with the inctx that you want.", install_command(scope));
    let this = std::env::current_exe().unwrap_or_default();
    let found = call.locate();
    if call.has_bare_backslashes() {
        return COMMAND
            .fail(format!("{name} cannot start: a shell eats its backslashes"), reinstall);
    }
    if call.needs_a_shell() {
        let why = "a hook with `args` has no shell to expand `~` or a variable";
        return COMMAND.fail(format!("{name} cannot start: {why}"), reinstall);
    }
    if call.program == PROGRAM && found.is_none() {
        let folder = shown(this.parent().unwrap_or(&this));
        return COMMAND.fail("`inctx` is not on the PATH", format!("Add {folder} to your PATH."));
    }
    // A cloned repository can name any program in its settings, and a check must not run that.
    let trusted = matches!(scope, SettingsScope::User | SettingsScope::Managed);
    let is_this = found.as_ref().is_some_and(|found| paths::real(found) == paths::real(&this));
    let answer = match (&call.spelled, found) {
        // PowerShell can take longer to start than we wait.
        (_, Some(found)) if trusted && cfg!(windows) => probe::version_of(&found),
        (Some((word, _)), _) if trusted => {
            probe::first_line(shell::command(format!("{word} --version").as_ref()))
        }
        (_, None) => return COMMAND.fail(format!("{name} does not exist"), reinstall),
        (_, Some(found)) if trusted || call.program == PROGRAM || is_this => {
            probe::version_of(&found)
        }
        _ => {
            return COMMAND.warn(format!("{name} is not this inctx, and was not tried"), reinstall);
        }
    };
    match answer {
        Ok(version) if version == OUR_VERSION => COMMAND.ok(format!("{name} starts: {version}")),
        Ok(version) => COMMAND.warn(format!("{name} is `{version}`, not {OUR_VERSION}"), reinstall),
        Err(error) => COMMAND.fail(format!("{name} cannot start: {error:#}"), reinstall),
    }
}

/// Names the client on the PATH, or else the one that wrote the last session, and its limits.
pub fn client(on_path: Option<ClientVersion>, in_last_session: Option<&str>) -> Vec<Check> {
    let (version, place) = if let Some(version) = on_path {
        (version, "")
    } else if let Some(version) = in_last_session.and_then(ClientVersion::parse) {
        (version, ", in the last session")
    } else {
        let message = "version unknown: no `claude` on the PATH, and no session names one";
        return vec![CLIENT.info(message)];
    };
    let name = format!("Claude Code {version}{place}");
    let mut checks = vec![if version < ClientVersion::OLDEST_TESTED {
        let message =
            format!("{name} is older than {}, and may lack hooks", ClientVersion::OLDEST_TESTED);
        CLIENT.warn(message, "Run `claude update`.")
    } else {
        CLIENT.ok(name)
    }];
    checks.extend(version.limits().map(|limit| CLIENT.info(limit)));
    checks
}
