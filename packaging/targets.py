"""The platforms for which inctx is packed, and what Cargo knows of the package."""

from __future__ import annotations

import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION: str = PACKAGE["version"]

# The platforms of a release, as Node's `process.platform` and `process.arch` name them.
PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"]
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
SYSTEMS = {"-linux-": "linux", "-apple-darwin": "darwin", "-windows-": "win32"}


class PackagingError(Exception):
    """A failure whose message names the cause and the way out."""


@dataclass(frozen=True)
class Target:
    """One of Rust's targets, with npm's names for its system and processor."""

    triple: str
    system: str
    processor: str

    @staticmethod
    def named(triple: str) -> Target:
        systems = [system for part, system in SYSTEMS.items() if part in triple]
        processor = PROCESSORS.get(triple.split("-")[0])
        if not systems or not processor:
            raise PackagingError(
                f"there is no package for {triple}. "
                "Name a target for Linux, macOS or Windows, on x86_64 or aarch64."
            )
        return Target(triple, systems[0], processor)

    @property
    def platform(self) -> str:
        return f"{self.system}-{self.processor}"

    @property
    def program(self) -> str:
        return "inctx.exe" if self.system == "win32" else "inctx"


def output_of(*command: str | Path) -> bytes:
    """What a command prints when it runs in the checkout. Its errors go to our own stderr."""
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


def rustc_print(what: str) -> str:
    return output_of("rustc", "--print", what).decode().strip()
