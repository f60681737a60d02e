"""Runs commands in turns, and sets their medians against the targets."""

import random
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


class WrongAnswer(Exception):
    """A measured command did not do its work, so its time means nothing."""


def expect(what: str, found: object, right: object) -> None:
    if found != right:
        raise WrongAnswer(f"{what}: found {found!r:.500}, expected {right!r:.500}")


def expect_in(what: str, part: str, output: str) -> None:
    if part not in output:
        raise WrongAnswer(f"{what}: no {part!r} in {output[:500]!r}")


@dataclass
class Job:
    """A command. `before` and `check` go with every run, off the clock."""

    command: Sequence[str | Path]
    cwd: Path
    env: Mapping[str, str]
    stdin: str = ""
    before: Callable[[], object] = lambda: None
    check: Callable[[str], object] = lambda output: None
    exit_codes: Sequence[int] = (0,)
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass
class Stopwatch:
    program: Path
    processor_time: bool

    def run(self, job: Job) -> str:
        job.before()
        done = subprocess.run(
            [self.program, *job.command],
            cwd=job.cwd,
            env=job.env,
            input=job.stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        figures, _, output = done.stdout.partition("\n")
        if done.returncode or int(figures.split()[-1]) not in job.exit_codes:
            raise WrongAnswer(f"{' '.join(map(str, job.command))} failed: {done.stderr[-500:]}")
        job.check(output)
        wall, processor, kilobytes, _ = map(int, figures.split())
        job.seconds.append((processor if self.processor_time else wall) / 1e6)
        job.peak_bytes = max(job.peak_bytes, kilobytes * 1024)
        return output

    def interleave(self, jobs: Sequence[Job], rounds: int, warm_up: int = 1) -> None:
        """Runs each job once a round, in a new order, so that all of them meet the same noise."""
        for job in jobs:
            for _ in range(warm_up):
                self.run(job)
            job.seconds, job.peak_bytes = [], 0
        rng = random.Random(3)
        for _ in range(rounds):
            for job in rng.sample(jobs, len(jobs)):
                self.run(job)


@dataclass
class Row:
    work: str
    ours: str
    against: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None
    """`None` for a figure that has no target."""

    HEADER = "| Work | inctx | Against | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|"

    def __str__(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        return (
            f"| {' | '.join([self.work, self.ours, self.against, self.ratio, self.target, met])} |"
        )


def duration(seconds: float) -> str:
    milliseconds = seconds * 1000
    return f"{milliseconds:.2f} ms" if milliseconds < 10 else f"{milliseconds:,.0f} ms"


def size(count: int) -> str:
    return f"{count / 1e9:g} GB" if count >= 1e9 else f"{count / 1e6:g} MB"


def compare(work: str, ours: Job, name: str, theirs: Job, limit: float | None) -> Row:
    ratio = ours.median / theirs.median
    return Row(
        work,
        duration(ours.median),
        against=f"{name}, {duration(theirs.median)}",
        ratio=f"{ratio:.2f}" if ratio >= 0.2 else f"1/{1 / ratio:.0f}",
        target="" if limit is None else f"≤ {limit:g}" if limit >= 1 else f"≤ 1/{1 / limit:g}",
        met=None if limit is None else ratio <= limit,
    )


def peak_memory(work: str, jobs: Sequence[Job], limit_mb: int) -> Row:
    peak_mb = max(job.peak_bytes for job in jobs) / 1e6
    work = f"Peak memory, {work}"
    return Row(work, f"{peak_mb:.1f} MB", target=f"≤ {limit_mb} MB", met=peak_mb <= limit_mb)
