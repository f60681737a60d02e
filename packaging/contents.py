"""What goes into each kind of package, besides the licences."""

from __future__ import annotations

import json
from collections.abc import Callable

from archives import File, Files
from targets import PACKAGE, PLATFORMS, ROOT, VERSION, Target

COMPLETIONS = {
    "bash": "inctx.bash",
    "zsh": "_inctx",
    "fish": "inctx.fish",
    "elvish": "inctx.elv",
    "powershell": "_inctx.ps1",
}


def from_checkout(*patterns: str) -> Files:
    paths = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    return {path.relative_to(ROOT).as_posix(): File(path.read_bytes()) for path in paths}


def as_json(value: object) -> File:
    return File((json.dumps(value, indent=2) + "\n").encode())


def plain(target: Target, program: File, ask_inctx: Callable[..., bytes]) -> Files:
    """The program with its manual, for `install.sh` or for unpacking by hand."""
    files = from_checkout("README.md", "docs/**/*")
    files[target.program] = program
    files["install.sh"] = File((ROOT / "install.sh").read_bytes(), is_program=True)
    files["man/inctx.1"] = File(ask_inctx("man"))
    for shell, name in COMPLETIONS.items():
        files[f"completions/{name}"] = File(ask_inctx("completions", shell))
    return files


def plugin(target: Target, program: File) -> Files:
    """The checkout's plugin, with hooks that start the program inside it without a shell."""
    files = from_checkout(".claude-plugin/*.json", "skills/**/*", "hooks/register.js", "README.md")
    files[f"bin/{target.program}"] = program
    registered = json.loads((ROOT / "hooks" / "settings.json").read_bytes())["hooks"]
    for groups in registered.values():
        for group in groups:
            group["hooks"][0]["command"] = f"${{CLAUDE_PLUGIN_ROOT}}/bin/{target.program}"
    in_checkout = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())
    files["hooks/hooks.json"] = as_json(in_checkout | {"hooks": registered})
    return files


def npm_launcher() -> Files:
    """The package `inctx`. npm fetches the one optional dependency that suits the machine."""
    manifest = {
        "name": "inctx",
        "version": VERSION,
        "description": PACKAGE["description"],
        "license": PACKAGE["license"],
        "keywords": PACKAGE["keywords"],
        "bin": {"inctx": "bin/inctx.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"inctx-{platform}": VERSION for platform in PLATFORMS},
    }
    launcher = File((ROOT / "packaging" / "launcher.js").read_bytes(), is_program=True)
    files = {"package.json": as_json(manifest), "bin/inctx.js": launcher}
    return files | from_checkout("README.md", "LICENSE")


def npm_platform(target: Target, program: File) -> Files:
    """The package that holds one platform's program."""
    manifest = {
        "name": f"inctx-{target.platform}",
        "version": VERSION,
        "description": f"The inctx program for {target.platform}",
        "license": PACKAGE["license"],
        "os": [target.system],
        "cpu": [target.processor],
        # Yarn would otherwise keep the package in a zip file, from which nothing can start.
        "preferUnplugged": True,
    }
    if target.triple.endswith("-linux-gnu"):
        manifest["libc"] = ["glibc"]
    return {"package.json": as_json(manifest), f"bin/{target.program}": program}
