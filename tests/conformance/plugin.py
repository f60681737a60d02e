"""Validates this repository's plugin with the client, and installs it as a user would."""

from __future__ import annotations

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from world import World

REPOSITORY = Path(__file__).resolve().parents[2]
PARTS = [".claude-plugin", "hooks", "skills"]


def install(world: World, client: Path) -> None:
    source = world.root / "plugin"
    for part in PARTS:
        shutil.copytree(REPOSITORY / part, source / part)
    env = world.env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    for args in (
        ["validate", f"{source}/.claude-plugin/marketplace.json"],
        ["validate", f"{source}/.claude-plugin/plugin.json"],
        ["marketplace", "add", str(source)],
        ["install", "inctx@inctx"],
    ):
        done = subprocess.run(
            [client, "plugin", *args],
            cwd=world.cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"`plugin {' '.join(args)}`: {done.stdout}{done.stderr}")


def put_on_path(world: World, product: str) -> None:
    """Behind a script that keeps each payload, to show which hooks reached the product."""
    script = world.root / "bin" / "inctx"
    script.parent.mkdir()
    log, program = shlex.quote(str(world.root / "plugin.log")), shlex.quote(product)
    hook = f'if [ "$1" = hook ]; then tee -a {log} | {program} "$@"; exit; fi'
    script.write_text(f'#!/bin/sh\n{hook}\nexec {program} "$@"\n')
    script.chmod(0o755)
    world.env["PATH"] = f"{script.parent}:{world.env['PATH']}"


def events_received(world: World) -> set[str]:
    log = world.root / "plugin.log"
    return set(re.findall(r'"hook_event_name":"(\w+)"', log.read_text() if log.exists() else ""))
