//! The phrases that several checks share.

use std::path::Path;

use jiff::Timestamp;

use crate::client::settings::SettingsScope;
use crate::sys::{clock, dirs};
use crate::ui::term;

/// A path in its shortest form.
pub fn shown(path: &Path) -> String {
    term::short_path(path, &dirs::working().unwrap_or_default())
}

/// The command that installs into this scope. Nobody installs into the managed one.
pub fn install_command(scope: SettingsScope) -> String {
    match scope {
        SettingsScope::User | SettingsScope::Managed => "inctx install".to_owned(),
        SettingsScope::Project | SettingsScope::Local => {
            format!("inctx install --scope {}", scope.name())
        }
    }
}

/// How long ago a time was, in its largest whole unit: "3 hours ago".
pub fn ago(time: Timestamp) -> String {
    let seconds = clock::now().duration_since(time).as_secs().max(0) as usize;
    let (count, unit) = match seconds {
        0..60 => (seconds, "second"),
        60..3_600 => (seconds / 60, "minute"),
        3_600..86_400 => (seconds / 3_600, "hour"),
        _ => (seconds / 86_400, "day"),
    };
    format!("{} ago", term::plural(count, unit))
}
