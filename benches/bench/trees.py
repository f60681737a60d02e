"""The work that grows with a project or a memory folder."""

import json
import os
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .home import Home, Setup
from .project import NOUNS, PACKAGES, VERBS, git, instructions, prose, sentence, write
from .timing import Job, Row, compare, expect, expect_in

FILES_A_PACKAGE = 1000


def add_packages(root: Path, count: int) -> None:
    """Each has a hundred folders of ten files, and a CLAUDE.md with one path that is dead."""
    rng = random.Random(5)
    for number in range(count):
        package = root / f"services/service-{number}"
        for noun in NOUNS[:10]:
            for verb in VERBS:
                folder = package / "src" / noun / verb
                folder.mkdir(parents=True)
                for part in range(10):
                    os.mknod(folder / f"part{part}.ts")
        paths = [f"- See `src/{noun}/load/part0.ts` for the {noun}s." for noun in NOUNS[:10]]
        dead = f"- The entry point is `src/order/main{number}.ts`."
        write(package / "CLAUDE.md", "\n".join([instructions(rng, package.name, 20), *paths, dead]))
        write(package / ".gitignore", "coverage/\n*.tsbuildinfo")


def discovery(setup: Setup) -> Iterator[Row]:
    """What is timed is the whole of a new session's first hook."""
    home, packages = Home(setup, "discovery"), 200_000 // FILES_A_PACKAGE
    add_packages(home.project.root, packages)
    transcript = home.transcript(1)

    def check(output: str) -> None:
        found = home.ledger(transcript).read_text().count('"event":"discovered"')
        expect("files discovered", found, packages + len(PACKAGES) + 3)

    start = home.hook(transcript, "SessionStart", source="startup")
    start.before, start.check = partial(home.ledger(transcript).unlink, missing_ok=True), check
    listing = home.job("rg", "--files", "--hidden")
    listing.check = lambda output: expect("files listed", output.count("/part"), 200_000)
    os.sync()
    setup.stopwatch.interleave([start, listing], 15)
    yield compare("Discovery in 200,000 files", start, "`rg --files --hidden`", listing, 1.2)


def audit_job(home: Home, root: Path) -> Job:
    job = home.inctx("audit", root, "--format", "json")
    job.exit_codes = (0, 1)
    job.check = lambda output: expect("files audited", bool(json.loads(output)["files"]), True)
    return job


def audit(setup: Setup) -> Iterator[Row]:
    def generated(packages: int) -> Job:
        def check(output: str) -> None:
            dead = [
                finding
                for finding in json.loads(output)["findings"]
                if "/main" in finding["message"]
            ]
            expect("dead paths found", len(dead), packages)

        home = Home(setup, f"audit-{packages}")
        add_packages(home.project.root, packages)
        git(home.project.root, "add", ".")
        git(home.project.root, "commit", "--message", "Start")
        job = audit_job(home, home.project.root)
        job.check = check
        return job

    small, large = generated(10), generated(100)
    setup.stopwatch.interleave([small, large], 7)
    yield compare("Audit of 100,000 files", large, "10,000", small, 10)

    home, new_home = Home(setup, "audit"), Home(setup, "first-audit")
    for repository in setup.repositories:
        first, later = audit_job(new_home, repository), audit_job(home, repository)
        first.before = new_home.forget
        theirs = home.job(setup.peers / "bin/agnix", "--format", "json", repository)
        theirs.exit_codes, theirs.check = (0, 1), partial(expect_in, "agnix", '"diagnostics"')
        setup.stopwatch.interleave([first, later, theirs], 7)
        yield compare(f"First audit of {repository.name}", first, "agnix", theirs, 1)
        yield compare(f"Later audit of {repository.name}", later, "agnix", theirs, 1)


def dream(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "dream")

    def plan(notes: int) -> Job:
        """Of every twenty notes one repeats another, and one has a relative date."""
        folder, rng, index, body = home.path / f"memory-{notes}", random.Random(6), [], ""
        words = [rng.randbytes(4).hex() for _ in range(5000)]
        for number in range(notes):
            if number % 20 != 1:
                lines = (f"{sentence(rng)} {' '.join(rng.sample(words, 6))}" for _ in range(8))
                body = "\n".join(lines) + ("\nWe chose this yesterday." * (number % 20 == 2))
            head = f"---\nname: note {number}\ndescription: {prose(rng, 1)}\ntype: project\n---"
            write(folder / f"note-{number}.md", f"{head}\n{body}")
            index.append(f"- [Note {number}](note-{number}.md)")
        write(folder / "MEMORY.md", "\n".join(index))

        def check(output: str) -> None:
            kinds = [action["kind"] for action in json.loads(output)["actions"]]
            expect("repeats found", kinds.count("merge") + kinds.count("dedup"), notes // 20)

        job = home.inctx("dream", "plan", "--json", "--dir", folder)
        job.check = check
        return job

    small, large = plan(200), plan(2000)
    setup.stopwatch.interleave([small, large], 11)
    yield compare("Dream's plan for 2,000 notes", large, "200", small, 12)
