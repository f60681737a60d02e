"""Makes a random scenario from a seed. The same seed always gives the same scenario."""

from __future__ import annotations

import random
import shlex
from pathlib import PurePosixPath

from mock_api import Json

FOLDER_NAMES = [
    "api",
    "web",
    "lib",
    "my docs",
    "café",
    "文档",
    "v1.2",
    "it's",
    "-x",
    "a&b",
    "(app)",
]
RESUME = ["--resume", "{session}"]
# One seed in this many runs in the terminal, which is slow, but is where rewinds and `/cd` are.
TERMINAL_EVERY = 4


class Tree:
    """A repository with nested files, imports, rules, links and, at times, skills."""

    def __init__(self, dice: random.Random, with_items: bool) -> None:
        self.dice = dice
        self.files = {"CLAUDE.md": "root", "main.ts": "old"}
        self.setup: list[str] = []
        self.folders: list[str] = []
        self.sources = ["main.ts"]  # by every name that reaches them
        self.skills: list[str] = []
        for name in dice.sample(FOLDER_NAMES, dice.randint(3, 5)):
            is_nested = self.folders and dice.random() < 0.35
            self.add_folder(f"{dice.choice(self.folders)}/{name}" if is_nested else name)
        self.add_launch_files()
        self.add_links()
        if with_items:
            self.add_skills()

    def add_folder(self, folder: str) -> None:
        self.folders.append(folder)
        for name in ("a.ts", "b.py"):
            self.files[f"{folder}/{name}"] = "old"
            self.sources.append(f"{folder}/{name}")
        kind = self.dice.choice(["plain", "plain", "import", "hidden", "local", "rule", "linked"])
        if kind == "plain":
            self.files[f"{folder}/CLAUDE.md"] = "nested"
        elif kind == "import":
            self.files[f"{folder}/CLAUDE.md"] = "See @notes.md"
            self.files[f"{folder}/notes.md"] = "imported"
        elif kind == "hidden":
            self.files[f"{folder}/.claude/CLAUDE.md"] = "hidden"
        elif kind == "local":
            self.files[f"{folder}/CLAUDE.md"] = "nested"
            self.files[f"{folder}/CLAUDE.local.md"] = "local"
        elif kind == "rule":
            self.files[f"{folder}/.claude/rules/py.md"] = '---\npaths: "*.py"\n---\nnested rule'
        else:
            self.files[f"{folder}/guide.md"] = "linked"
            self.link(f"{folder}/CLAUDE.md", "guide.md")

    def add_launch_files(self) -> None:
        optional = {
            "~/.claude/CLAUDE.md": "user",
            "~/.claude/projects/{slug}/memory/MEMORY.md": "memory",
            ".claude/rules/always.md": "always",
            ".claude/rules/ts.md": '---\npaths: "**/*.ts"\n---\nscoped',
        }
        for name, text in optional.items():
            if self.dice.random() < 0.5:
                self.files[name] = text

    def add_links(self) -> None:
        for number in range(self.dice.choice([0, 1, 1, 2])):
            self.link(f"link{number}", self.dice.choice(self.folders))
            self.sources += [f"link{number}/a.ts", f"link{number}/b.py"]

    def add_skills(self) -> None:
        homes = {"deploy": "", "mine": "~/", "nested": self.dice.choice(self.folders) + "/"}
        for name, home in homes.items():
            head = f"---\nname: {name}\ndescription: RIGMARK[skill_entry:{name}]\n---\n"
            self.files[f"{home}.claude/skills/{name}/SKILL.md"] = f"{head}RIGMARK[skill:{name}]"
        self.skills = ["deploy", "mine"]

    def link(self, name: str, target: str) -> None:
        self.setup.append(shlex.join(["ln", "-s", "--", target, name]))


class Script:
    """The steps of one session. Each method adds an action, and a prompt that shows its result."""

    def __init__(self, dice: random.Random, tree: Tree, terminal: bool, forks: bool) -> None:
        self.dice = dice
        self.tree = tree
        self.forks = forks
        self.steps: list[Json] = []
        self.is_one_session = True
        actions = [self.read] * 3 + [self.compact, self.subagent] * 2
        actions += [self.edit, self.shell_edit, self.open_instructions, self.change_on_disk]
        actions += [self.resume, self.new_session]
        if tree.skills:
            actions += [self.use_skill] * 2
        chosen = dice.choices(actions, k=dice.randint(3, 4) if terminal else dice.randint(5, 7))
        if terminal:
            for action in dice.choices([self.rewind, self.rewind, self.change_folder], k=2):
                chosen.insert(dice.randint(0, len(chosen)), action)
        for action in [self.read, *chosen]:
            action()

    def sources(self) -> list[str]:
        return self.dice.sample(self.tree.sources, self.dice.randint(1, 3))

    def instruction_file(self) -> str:
        return self.dice.choice([name for name in self.tree.files if name.endswith("CLAUDE.md")])

    def read(self) -> None:
        self.steps.append({"read": self.sources(), "parallel": self.dice.random() < 0.3})

    def edit(self) -> None:
        source = self.dice.choice(self.tree.sources)
        if self.dice.random() < 0.5:
            path = PurePosixPath("{root}/repo", source).with_name(f"new{len(self.steps)}.ts")
            self.steps.append({"tool": "Write", "input": {"file_path": str(path), "content": "x"}})
        else:
            change = {"file_path": f"{{root}}/repo/{source}", "old_string": "old"}
            change["new_string"] = "older"
            self.steps.append({"read": [source], "tool": "Edit", "input": change})

    def shell_edit(self) -> None:
        path = shlex.quote("{root}/repo/" + self.dice.choice(self.tree.sources))
        command = self.dice.choice([f"echo more >> {path}", f"cat {path}"])
        self.steps.append({"tool": "Bash", "input": {"command": command}})

    def open_instructions(self) -> None:
        self.steps.append({"read": [self.instruction_file()]})

    def change_on_disk(self) -> None:
        name = self.instruction_file()
        text = f"Changed at step {len(self.steps)}. {self.tree.files[name]}"
        self.steps.append({"write": {name: text}})
        self.read()

    def use_skill(self) -> None:
        self.steps.append({"tool": "Skill", "input": {"skill": self.dice.choice(self.tree.skills)}})

    def compact(self) -> None:
        self.steps += [{"say": "/compact"}, {"say": "hello"}]

    def subagent(self) -> None:
        kinds = ["general-purpose", "Explore"] + (["fork"] * 3 if self.forks else [])
        self.steps.append({"subagent": self.dice.choice(kinds), "subagent_reads": self.sources()})

    def resume(self) -> None:
        self.steps.append({"restart": RESUME})
        self.read()

    def new_session(self) -> None:
        self.is_one_session = False
        fork: Json = {"restart": [*RESUME, "--fork-session"]}
        self.steps.append(self.dice.choice([fork, fork, {"say": "/clear"}]))
        self.read()

    def rewind(self) -> None:
        keys = ["Up"] * self.dice.randint(1, 3) + ["Enter", "Enter"]
        self.steps += [{"say": "/rewind"}, {"keys": keys}]
        self.read()

    def change_folder(self) -> None:
        self.steps.append({"say": "/cd {root}/repo/" + self.dice.choice(self.tree.folders)})
        self.read()


def scenario(seed: int) -> Json:
    dice = random.Random(seed)
    terminal = seed % TERMINAL_EVERY == 0
    with_items = dice.random() < 0.3
    forks = terminal or dice.random() < 0.4
    tree = Tree(dice, with_items)
    script = Script(dice, tree, terminal, forks)
    return {
        "about": f"The random scenario of seed {seed}.",
        "terminal": terminal,
        "items": with_items,
        # `status` is about one session, so only `report` can count the requests of several.
        "billing": script.is_one_session,
        "report": True,
        # Auto mode would have the stand-in API judge each command.
        "args": ["--permission-mode", "acceptEdits"],
        "env": {"CLAUDE_CODE_FORK_SUBAGENT": "1"} if forks else {},
        "setup": "\n".join(tree.setup),
        "files": tree.files,
        "steps": script.steps,
    }
