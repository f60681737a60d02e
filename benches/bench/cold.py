"""First reads: inctx has no ledger and no cache, and the transcripts are in the page cache."""

import json
import os
from collections.abc import Iterator

from .home import Home, Setup
from .timing import Row, compare, expect, peak_memory
from .transcript import MB

ROUNDS = 5


def first_read(setup: Setup) -> Iterator[Row]:
    home, reads = Home(setup, "first-read"), []
    for work, short in (("First read of 1 GB", False), ("First read of 1 GB of short rows", True)):
        transcript = home.transcript(1000 * MB, short)
        read = home.hook(transcript, "SessionStart", source="resume")
        read.before = home.forget
        count = home.job("wc", "-l", transcript.path)
        os.sync()
        setup.stopwatch.interleave([read, count], ROUNDS)
        home.check_ledger(transcript)
        home.check_status(transcript)
        transcript.path.unlink()
        reads.append(read)
        yield compare(work, read, "`wc -l`", count, 5)
    yield peak_memory("first read", reads, 64)


def report(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "report")
    # Most sessions are short, and a few pass a compaction or two: 2 MB on average.
    sizes = [MB // 2] * 5 + [3 * MB // 2] * 3 + [4 * MB, 9 * MB]
    transcripts = [home.transcript(size) for size in sizes * 100]

    def check(output: str) -> None:
        answer = json.loads(output)
        expect("sessions", len(answer["sessions"]), len(transcripts))
        expect("requests", answer["requests"], sum(own.requests for own in transcripts))

    first = home.inctx("report", "--json")
    first.before, first.check = home.forget, check
    count = home.job("wc", "-l", *(own.path for own in transcripts))
    os.sync()
    setup.stopwatch.interleave([first, count], ROUNDS)
    yield compare("First report over 1,000 transcripts, 2 GB", first, "`wc -l`", count, 5)
    yield peak_memory("first report", [first], 128)
