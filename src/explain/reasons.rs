//! Why a file loads, or a skill or an agent is listed, in a few words.

use std::path::Path;

use crate::client::plugins::Component;
use crate::instructions::globs::{Glob, Matcher};
use crate::instructions::listing::{Definition, Owner};
use crate::instructions::{Governs, Instruction, Kind, Scope, Site};
use crate::ui::term::nearby_path;

/// Names a file's scope, its folder, its globs or the imports that lead to it.
pub fn why_it_loads(file: &Instruction, cwd: &Path) -> String {
    let mut parts = Vec::new();
    let is_import = !file.imported_by.is_empty();
    match &file.governs {
        Governs::Globs { base, globs } => {
            parts.push(glob_match(file.trigger.as_deref().unwrap_or(cwd), base, globs, cwd));
        }
        _ if is_import => {}
        Governs::Folder(folder) => parts.push(format!("folder {}", nearby_path(folder, cwd))),
        Governs::Everything => parts.push(scope(file).to_owned()),
    }
    if is_import {
        let chain: Vec<_> = file.imported_by.iter().map(|site| place(site, cwd)).collect();
        parts.push(format!("imported by {}", chain.join(" > ")));
    }
    if file.found_as.file_name() != file.path.file_name() || file.found_as.is_symlink() {
        parts.push(format!("linked from {}", nearby_path(&file.found_as, cwd)));
    }
    if file.cut {
        parts.push("cut short".to_owned());
    }
    parts.join("; ")
}

/// Names a definition's owner and kind, and the touch that it waits for.
pub fn why_it_is_listed(definition: &Definition, cwd: &Path) -> String {
    let kind = match definition.kind {
        Component::Skill => "skill",
        Component::Command => "command",
        Component::Agent => "agent",
        Component::OutputStyle => "output style",
    };
    let mut words = match &definition.owner {
        Owner::Plugin(plugin) => format!("{kind} of plugin {plugin}"),
        owner => format!("{owner} {kind}"),
    };
    match &definition.governs {
        Governs::Everything => {}
        Governs::Folder(folder) => words += &format!("; on touching {}", nearby_path(folder, cwd)),
        Governs::Globs { globs, .. } => words += &format!("; on touching {}", globs.join(", ")),
    }
    if definition.is_name_only() {
        words += "; name only";
    }
    words
}

/// A line of a file, as `path:line`.
pub fn place(site: &Site, cwd: &Path) -> String {
    format!("{}:{}", nearby_path(&site.file, cwd), site.line)
}

fn glob_match(trigger: &Path, base: &Path, globs: &[String], cwd: &Path) -> String {
    let relative = trigger.strip_prefix(base).unwrap_or(trigger);
    let matching = globs.iter().find(|glob| Matcher::new([&Glob::new(glob)]).matches(relative));
    // A touched folder matches no glob itself, though a file in it does.
    let which = match (matching, globs) {
        (Some(glob), _) | (None, [glob]) => glob.clone(),
        (None, _) => format!("one of its {} globs", globs.len()),
    };
    format!("{} matches {which}", nearby_path(trigger, cwd))
}

fn scope(file: &Instruction) -> &'static str {
    let is_rule = file.kind == Kind::Rule;
    match file.scope {
        Scope::Managed if is_rule => "managed rule",
        Scope::Managed => "managed",
        Scope::User if is_rule => "user rule",
        Scope::User => "user",
        Scope::Project if is_rule => "project rule",
        Scope::Project => "project",
        Scope::Local => "local",
        Scope::AutoMemory => "auto memory",
    }
}
