#!/usr/bin/env python3
"""Rewrites the JSON files of this folder from what `inctx install` registers."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# A plugin can be enabled where the binary is missing. That must not fail on every event.
RUN = "command -v inctx >/dev/null || exit 0; exec inctx hook"
NOTICE = (
    "The inctx plugin is idle, because `inctx` is not on the PATH. "
    "Run install.sh from its source folder, then restart Claude Code."
)
WARN = f"command -v inctx >/dev/null || echo '{json.dumps({'systemMessage': NOTICE})}'"


def registered(guard: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        binary = HERE.parent / "target" / "debug" / "inctx"
        install = [str(binary), "install", "--yes", guard]
        subprocess.run(install, cwd=scratch, env={"HOME": scratch}, capture_output=True, check=True)
        text = Path(scratch, ".claude", "settings.json").read_text()
    return json.loads(text.replace(str(binary), "inctx"))


def for_plugin(hooks: Any) -> Any:
    for groups in hooks.values():
        for group in groups:
            del group["hooks"][0]["args"]
            group["hooks"][0]["command"] = RUN
    warning = {"type": "command", "command": WARN, "timeout": 10}
    hooks["SessionStart"].append({"matcher": "startup", "hooks": [warning]})
    return {"modules": ["./register.js"], "hooks": hooks}


def main() -> None:
    subprocess.run(["cargo", "build", "--quiet"], cwd=HERE, check=True)
    files = {
        "settings.json": registered("--no-guard"),
        "settings-guard.json": registered("--guard"),
        "hooks.json": for_plugin(registered("--no-guard")["hooks"]),
    }
    for name, content in files.items():
        (HERE / name).write_text(json.dumps(content, indent=2) + "\n")


if __name__ == "__main__":
    main()
