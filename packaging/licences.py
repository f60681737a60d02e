"""Gathers the licences of all that is linked into the program."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from archives import File, Files
from targets import ROOT, PackagingError, Target, output_of, rustc_print

LICENCE_NAME = re.compile(r"licen[cs]e|unlicense|copying|copyright|notice", re.IGNORECASE)
# Rust links musl in but does not carry its notice. Debian's and Ubuntu's `musl` package does.
MUSL_NOTICE = Path("/usr/share/doc/musl/copyright")
# Debian and Ubuntu keep glibc's notice here, and the licence to which it refers.
GLIBC_TEXTS = [Path("/usr/share/doc/libc6/copyright"), Path("/usr/share/common-licenses/LGPL-2.1")]
RULE = "=" * 80


def gather(target: Target) -> Files:
    rust = Path(rustc_print("sysroot")) / "share" / "doc" / "rust"
    files = {
        "LICENSE": File((ROOT / "LICENSE").read_bytes()),
        "licenses/crates.txt": File(crate_notices(target, rust / "licenses").encode()),
        "licenses/rust.html": required(rust / "COPYRIGHT-library.html", "Rust with rustup"),
    }
    if target.triple.endswith("-musl"):
        files["licenses/musl.txt"] = required(MUSL_NOTICE, "the package `musl`")
    if target.triple.endswith("-linux-gnu") and has_glibc_licence():
        files["licenses/glibc.txt"] = File(b"\n".join(path.read_bytes() for path in GLIBC_TEXTS))
    return files


def has_glibc_licence() -> bool:
    return all(path.is_file() for path in GLIBC_TEXTS)


def required(path: Path, source: str) -> File:
    if not path.is_file():
        raise PackagingError(f"the licence {path} is missing. Install {source}.")
    return File(path.read_bytes())


def linked_crates(target: Target) -> list[Any]:
    """Leaves out the crates that only tests, build scripts and macros use."""
    chosen = ["--locked", "--edges", "normal,no-proc-macro", "--target", target.triple]
    tree = output_of("cargo", "tree", *chosen, "--prefix", "none").decode()
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    chosen = ["--locked", "--filter-platform", target.triple]
    metadata = json.loads(output_of("cargo", "metadata", "--format-version", "1", *chosen))
    return [
        crate
        for crate in metadata["packages"]
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def texts_of(crate: Any, standard_texts: Path) -> list[str]:
    """A crate's own licence files, or the standard text of its licence if it carries none."""
    folder = Path(crate["manifest_path"]).parent
    named = [path for path in sorted(folder.iterdir()) if LICENCE_NAME.match(path.name)]
    paths = [file for path in named for file in [path, *sorted(path.glob("*"))] if file.is_file()]
    if not paths:
        names = re.findall(r"[\w.-]+", crate["license"] or "")
        paths = [path for name in names for path in standard_texts.glob(f"{name}.txt")]
    if not paths:
        raise PackagingError(
            f"{crate['name']} {crate['version']} carries no text of its licence, "
            f"{crate['license']}. Ask its makers to add one, or use another crate."
        )
    return [path.read_text(encoding="utf-8", errors="replace").strip() for path in paths]


def crate_notices(target: Target, standard_texts: Path) -> str:
    """Each distinct text stands once, under the crates to which it applies."""
    crates_by_text: dict[str, list[str]] = {}
    for crate in linked_crates(target):
        facts = [crate["license"], *crate["authors"], crate["repository"]]
        heading = f"{crate['name']} {crate['version']}: {', '.join(filter(None, facts))}"
        for text in texts_of(crate, standard_texts):
            crates_by_text.setdefault(text, []).append(heading)
    parts = ["inctx contains these crates, unchanged. Their source is on crates.io.\n"]
    for text, headings in crates_by_text.items():
        parts.append("\n".join([RULE, *headings, RULE, "", text, ""]))
    return "\n".join(parts)
