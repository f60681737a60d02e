"""First reads: inctx has no ledger and no cache, and the transcripts are in the page cache."""

import json
import os
from collections.abc import Iterator

from .home import Home, Setup
from .timing import Job, Row, compare, expect, peak_memory, size
from .transcript import MB, Transcript

ROUNDS = 5
KINDS_OF_ROW = {"": False, " of short rows": True}


def reading_anew(home: Home, transcript: Transcript) -> Job:
    job = home.hook(transcript, "SessionStart", source="resume")
    job.before = home.forget
    return job


def first_read(setup: Setup) -> Iterator[Row]:
    home, reads = Home(setup, "first-read"), []
    length = setup.scaled(1000) * MB
    for rows, short in KINDS_OF_ROW.items():
        work = f"First read of {size(length)}{rows}"
        transcript = home.transcript(length, short)
        read = reading_anew(home, transcript)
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
    transcripts = [home.transcript(length) for length in sizes * setup.scaled(100)]

    def check(output: str) -> None:
        answer = json.loads(output)
        expect("sessions", len(answer["sessions"]), len(transcripts))
        expect(
            "requests", answer["requests"], sum(transcript.requests for transcript in transcripts)
        )

    first = home.inctx("report", "--json")
    first.before, first.check = home.forget, check
    count = home.job("wc", "-l", *(transcript.path for transcript in transcripts))
    os.sync()
    setup.stopwatch.interleave([first, count], ROUNDS)
    total = size(sum(sizes) * setup.scaled(100))
    yield compare(
        f"First report over {len(transcripts):,} transcripts, {total}", first, "`wc -l`", count, 5
    )
    yield peak_memory("first report", [first], 128)
