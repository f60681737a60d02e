use std::fs;

use serde_json::json;

use super::*;

struct Disk(tempfile::TempDir);

impl Disk {
    fn with(files: &[(&str, &str)]) -> Self {
        let disk = Self(tempfile::tempdir().unwrap());
        disk.write("repo/.git/HEAD", "");
        for (name, text) in files {
            disk.write(name, text);
        }
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Installs the plugin `tools`, from a marketplace of this kind of source.
    fn install(&self, source: &str) {
        let install = json!({"installPath": self.path("copy"), "entryDeclarations": {"relativeSource": "./tools"}});
        let list = json!({"plugins": {"tools@market": [install]}});
        self.write("user/plugins/installed_plugins.json", &list.to_string());
        let market = json!({"source": {"source": source}, "installLocation": self.path("market")});
        self.write("user/plugins/known_marketplaces.json", &json!({"market": market}).to_string());
    }

    fn owners(&self, project: &str) -> Owners {
        let layers = Layers::read_files(vec![
            (SettingsScope::User, self.path("user/settings.json")),
            (SettingsScope::Local, self.path("repo/.claude/settings.local.json")),
        ]);
        Owners {
            user_folder: Some(self.path("user")),
            managed_folder: self.path("managed"),
            plugin_list: Some(self.path("user/plugins/installed_plugins.json")),
            layers: layers.into(),
            ..Owners::new(&self.path(project))
        }
    }

    fn owned(&self, owner: &str, name: &str) -> Option<Ownership> {
        Some(Ownership::new(owner, &self.path(name)))
    }
}

fn hook_file(hook: Value) -> String {
    json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string()
}

#[test]
fn a_name_belongs_to_the_definition_that_the_client_prefers() {
    let disk = Disk::with(&[
        ("managed/skills/policy/SKILL.md", ""),
        ("user/skills/policy/SKILL.md", ""),
        ("user/skills/deploy/SKILL.md", ""),
        ("user/agents/a.md", "---\nname: checker\n---\n"),
        ("repo/.claude/skills/deploy/SKILL.md", ""),
        ("repo/.claude/skills/too/deep/SKILL.md", ""),
        ("repo/.claude/commands/db/reset.md", ""),
        ("repo/.claude/agents/x/b.md", "\u{feff}---\r\nname: \"checker\"\r\nbad: a: b\r\n---\r\n"),
        ("repo/.claude/output-styles/plain.md", "---\nname: Plain words\n---\n"),
        (".claude/skills/above/SKILL.md", ""),
    ]);
    let mut owners = disk.owners("repo/api");
    assert_eq!(owners.of_skill("policy"), disk.owned(MANAGED, "managed/skills/policy/SKILL.md"));
    assert_eq!(owners.of_skill("deploy"), disk.owned(USER, "user/skills/deploy/SKILL.md"));
    assert_eq!(
        owners.of_skill("db:reset"),
        disk.owned(PROJECT, "repo/.claude/commands/db/reset.md")
    );
    assert_eq!(owners.of_agent("checker"), disk.owned(PROJECT, "repo/.claude/agents/x/b.md"));
    assert_eq!(owners.of_output_style("Plain words").unwrap().owner, PROJECT);
    for absent in ["deep", "above", "init", "../skills/deploy"] {
        assert_eq!(owners.of_skill(absent), None, "{absent}");
    }
}

#[test]
fn a_nested_skill_is_known_once_its_folder_is() {
    let file = "repo/apps/web/.claude/skills/ship/SKILL.md";
    let disk = Disk::with(&[(file, "")]);
    let mut owners = disk.owners("repo");
    assert_eq!(owners.of_skill("ship"), None);
    owners.add_skill_folder(disk.path("repo/apps/web/.claude/skills"));
    assert_eq!(owners.of_skill("ship"), disk.owned(PROJECT, file));
    assert_eq!(owners.of_skill("apps/web:ship"), disk.owned(PROJECT, file));
}

#[test]
fn a_plugin_owns_what_lies_in_its_folders_and_what_its_manifest_names() {
    let disk = Disk::with(&[
        ("copy/.claude-plugin/plugin.json", r#"{"name": "kit", "commands": ["./more/bump.md"]}"#),
        ("copy/more/bump.md", ""),
        ("copy/skills/lint/SKILL.md", ""),
        ("copy/agents/money/a.md", "---\nname: auditor\n---\n"),
        ("market/tools/skills/lint/SKILL.md", ""),
    ]);
    disk.install("github");
    let mut owners = disk.owners("repo");
    assert_eq!(owners.of_skill("kit:bump"), disk.owned("plugin:kit", "copy/more/bump.md"));
    assert_eq!(owners.of_skill("kit:lint"), disk.owned("plugin:kit", "copy/skills/lint/SKILL.md"));
    assert_eq!(owners.of_agent("kit:money:auditor").unwrap().owner, "plugin:kit");

    disk.install("directory");
    let in_place = disk.owned("plugin:tools", "market/tools/skills/lint/SKILL.md");
    assert_eq!(disk.owners("repo").of_skill("tools:lint"), in_place);
    assert_eq!(
        disk.owners("repo").of_skill_folder(disk.path("market/tools/skills/lint")),
        in_place
    );
}

#[test]
fn a_hook_belongs_to_the_file_that_declares_it_for_that_event() {
    let command = "cat ${CLAUDE_PLUGIN_ROOT}/start.txt";
    let local = "repo/.claude/settings.local.json";
    let disk = Disk::with(&[
        ("user/settings.json", &hook_file(json!({"command": "node", "args": ["a.js"]}))),
        (local, &hook_file(json!({"command": "date", "statusMessage": "Looking"}))),
        ("copy/hooks/hooks.json", &hook_file(json!({"command": command}))),
    ]);
    disk.install("github");
    let mut owners = disk.owners("repo");
    assert_eq!(owners.of_hook("SessionStart", "node a.js"), disk.owned(USER, "user/settings.json"));
    assert_eq!(owners.of_hook("SessionStart:startup", "Looking"), disk.owned(PROJECT, local));
    let plugin = disk.owned("plugin:tools", "copy/hooks/hooks.json");
    assert_eq!(owners.of_hook("SessionStart", command), plugin);
    let expanded = format!("cat {}/start.txt", disk.path("copy").display());
    assert_eq!(owners.of_hook("SessionStart", &expanded), plugin);
    assert_eq!(owners.of_hook("Stop", "date"), None);
}

#[test]
fn a_folder_that_is_gone_is_told_by_its_spelling() {
    let disk = Disk::with(&[]);
    let mut owners = disk.owners("repo");
    for (folder, owner) in [
        ("/Users/a/.claude/skills/x", Some(USER)),
        (r"C:\Users\a\.claude\skills\x", Some(USER)),
        ("/Users/a/shop/.claude/skills/x", Some(PROJECT)),
        ("/home/a/.claude/plugins/cache/market/kit/1.0/skills/x", Some("plugin:kit")),
        ("/tmp/claude-1/bundled-skills/2.1.1/abc/x", Some(CLIENT)),
        ("/opt/x", None),
    ] {
        let found = owners.of_skill_folder(folder).map(|found| found.owner);
        assert_eq!(found.as_deref(), owner, "{folder}");
    }
    let users = disk.owned(USER, "user/skills/x/SKILL.md");
    assert_eq!(owners.of_skill_folder(disk.path("user/skills/x")), users);
}

#[test]
fn a_loop_of_links_ends() {
    let disk = Disk::with(&[("repo/.claude/agents/a.md", "")]);
    std::os::unix::fs::symlink(".", disk.path("repo/.claude/agents/again")).unwrap();
    assert_eq!(disk.owners("repo").of_agent("a"), disk.owned(PROJECT, "repo/.claude/agents/a.md"));
}
