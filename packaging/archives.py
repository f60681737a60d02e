"""Writes archives whose bytes depend on their files alone, and their checksums."""

from __future__ import annotations

import gzip
import hashlib
import io
import stat
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

# A zip file cannot hold an earlier time than the start of 1980.
TIME_IN_ZIP = (1980, 1, 2, 0, 0, 0)
TIME_IN_TAR = 315619200
MADE_ON_UNIX = 3


@dataclass(frozen=True)
class File:
    content: bytes
    is_program: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_program else 0o644


Files = dict[str, File]


def write_tar(path: Path, folder: str, files: Files) -> None:
    with (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, file in sorted(files.items()):
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(file.content)
            entry.mode = file.mode
            entry.mtime = TIME_IN_TAR
            archive.addfile(entry, io.BytesIO(file.content))


def write_zip(path: Path, folder: str, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{folder}/{name}", TIME_IN_ZIP)
            # Only an entry that says it was made on Unix keeps its mode when it is unpacked.
            entry.create_system = MADE_ON_UNIX
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)


def write_checksums(folder: Path) -> None:
    """Covers the packages of earlier runs too, in the form that `sha256sum -c` reads."""
    packages = [path for end in ("tgz", "tar.gz", "zip") for path in folder.glob(f"inctx-*.{end}")]
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
        for path in sorted(packages)
    ]
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())
