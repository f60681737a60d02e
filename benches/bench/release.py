"""This inctx against another, such as the last release, on the same transcripts."""

import os
from collections.abc import Iterator
from dataclasses import replace

from . import cold, warm
from .home import Home, Setup
from .timing import Row, compare, peak_memory, size
from .transcript import MB

OTHER = "the other inctx"


def release(setup: Setup) -> Iterator[Row]:
    assert setup.other
    # The names are of one length, so that the two get transcripts of the same bytes but for them.
    homes = Home(setup, "ours"), Home(replace(setup, inctx=setup.other), "them")
    yield from warm_calls(setup, homes)
    yield from first_reads(setup, homes)


def warm_calls(setup: Setup, homes: tuple[Home, Home]) -> Iterator[Row]:
    ours, theirs = (warm.daily_calls(home) for home in homes)
    jobs = [job for calls in (ours, theirs) for job, _ in calls.values()]
    setup.stopwatch.interleave(jobs, setup.scaled(warm.ROUNDS), warm_up=3)
    for home, calls in zip(homes, (ours, theirs), strict=True):
        for _, transcript in calls.values():
            home.check_ledger(transcript)
            home.check_status(transcript)
    for work, (job, _) in ours.items():
        yield compare(work, job, OTHER, theirs[work][0], 1)


def first_reads(setup: Setup, homes: tuple[Home, Home]) -> Iterator[Row]:
    length = setup.scaled(500) * MB
    for rows, short in cold.KINDS_OF_ROW.items():
        sessions = [(home, home.transcript(length, short)) for home in homes]
        ours, theirs = (cold.reading_anew(home, transcript) for home, transcript in sessions)
        os.sync()
        setup.stopwatch.interleave([ours, theirs], cold.ROUNDS)
        for home, transcript in sessions:
            home.check_ledger(transcript)
            home.check_status(transcript)
            transcript.path.unlink()
        yield compare(f"First read of {size(length)}{rows}", ours, OTHER, theirs, 1.5)
        yield peak_memory(f"first read{rows}", [ours], 64)
