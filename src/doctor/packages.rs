//! Whether inctx came from npm or as a plugin, and whether that install is whole.

use std::path::{Path, PathBuf};

use super::check::{Check, CheckMaker};
use super::phrases::shown;
use crate::client::command::{self, PROGRAM};
use crate::client::extensions;
use crate::client::layers::Layers;
use crate::client::package::{self, Package};
use crate::client::plugins::{self, InstalledPlugin};
use crate::sys::paths;

const PACKAGE: CheckMaker = CheckMaker("package");

/// Our plugin, as the client has installed and enabled it.
pub struct OurPlugin(InstalledPlugin);

impl OurPlugin {
    /// Finds the plugin that a client started in `here` would load, if there is one.
    pub fn find(here: &Path, layers: &Layers) -> Option<Self> {
        let all = plugins::installed(&extensions::installed_plugins_file()?, here, layers);
        all.into_iter().find(|plugin| plugin.is_enabled && plugin.name == PROGRAM).map(Self)
    }

    /// The program that it carries. The plugin of a checkout has none, and uses the PATH.
    pub fn program(&self) -> Option<PathBuf> {
        Some(package::program_in(&self.0.root)).filter(|program| program.is_file())
    }

    /// Whether it has the mod that draws the line, which the first release's plugin has not.
    pub fn has_mod(&self) -> bool {
        self.0.lost_source.is_none() && self.0.root.join("hooks/register.js").is_file()
    }
}

/// Names the packages that are in use.
pub fn check(plugin: Option<&OurPlugin>) -> Vec<Check> {
    plugin.map(plugin_folder).into_iter().chain(this_program()).collect()
}

fn plugin_folder(plugin: &OurPlugin) -> Check {
    if let Some(folder) = &plugin.0.lost_source {
        return PACKAGE.fail(
            format!("Claude Code reads the plugin from {}, which is gone", shown(folder)),
            "Unpack the plugin there again, and keep the folder.",
        );
    }
    let program = if plugin.program().is_some() { "its own inctx" } else { "the PATH's inctx" };
    PACKAGE.ok(format!("the plugin in {}, which runs {program}", shown(&plugin.0.root)))
}

/// Says how to type the commands that remedies name, if this inctx is a package's.
fn this_program() -> Option<Check> {
    let this = std::env::current_exe().ok()?;
    let package = Package::holding(&this)?;
    let mut message = format!("this inctx is from {}", package.name());
    if let Some(copy) = package::lasting_copy().filter(|copy| copy.is_file()) {
        message += &format!("; `install` keeps its copy in {}", shown(paths::folder_of(&copy)));
    }
    if command::find_on_path(PROGRAM).is_none() {
        let name = if package == Package::Npm { "npx inctx".to_owned() } else { shown(&this) };
        message += &format!("; type `{name}` for `inctx`");
    }
    Some(PACKAGE.info(message))
}
