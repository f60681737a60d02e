"""The calls that the client makes all day. A turn is appended to the transcript before each."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .home import Home, Setup
from .timing import Job, Row, compare, expect_in, peak_memory
from .transcript import MB, Transcript

ROUNDS = 300
EMPTY = "empty program"


def after_each_turn(job: Job, transcript: Transcript) -> Job:
    job.before = transcript.append_turn
    return job


def warm(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "warm")
    source = str(home.project.root / "packages/api/src/order.ts")
    hooks: dict[str, tuple[str, dict[str, object]]] = {
        "a prompt": ("UserPromptSubmit", {"prompt": "Now the refunds."}),
        "the end of a turn": ("Stop", {"stop_hook_active": False}),
        "a load": (
            "InstructionsLoaded",
            {"file_path": str(home.project.root / "CLAUDE.md"), "load_reason": "session_start"},
        ),
        "an edit": ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": source}}),
        "a shell command": (
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "duration_ms": 900},
        ),
    }
    transcripts = [home.session() for _ in range(len(hooks) + 1)]
    jobs = {"Warm statusline": after_each_turn(home.statusline(transcripts[-1]), transcripts[-1])}
    for (name, (event, fields)), transcript in zip(hooks.items(), transcripts, strict=False):
        job = home.hook(transcript, event, **fields)
        jobs[f"Warm hook, {name}"] = after_each_turn(job, transcript)
    # Appending stirs the processor's caches, so the baseline gets the same.
    empty = after_each_turn(home.job(setup.empty), home.transcript(MB))

    setup.stopwatch.interleave([empty, *jobs.values()], ROUNDS, warm_up=3)
    for transcript in transcripts:
        home.check_ledger(transcript)
        home.check_status(transcript)
    for work, job in jobs.items():
        yield compare(work, job, EMPTY, empty, 1.5)
    yield peak_memory("warm", list(jobs.values()), 8)


def guard(setup: Setup) -> Iterator[Row]:
    """A compaction or an edit in another package would give the guard something to send."""
    home = Home(setup, "guard")
    transcripts = [home.session(0), home.session(0)]
    for transcript in transcripts:
        transcript.is_steady = True
        transcript.grow_to(MB)
    plain, guarded = (
        after_each_turn(home.hook(own, "UserPromptSubmit", *args, prompt="Go on."), own)
        for own, args in zip(transcripts, ([], ["--guard"]), strict=True)
    )
    setup.stopwatch.interleave([plain, guarded], ROUNDS, warm_up=3)
    for transcript in transcripts:
        home.check_ledger(transcript)
    yield compare("Guard's hook with nothing to do", guarded, "plain hook", plain, 1.2)


def peers(setup: Setup) -> Iterator[Row]:
    """Peers with a native program are run as that, without the Node launcher in front of it."""
    packages = setup.peers / "node_modules"
    commands: dict[str, list[str | Path]] = {
        "ccline": [min(packages.glob("@cometix/ccline-*/ccline"), key=lambda p: len(str(p)))],
        "ccusage": [next(packages.glob("@ccusage/*/bin/ccusage")), "statusline", "--offline"],
        "ccstatusline": [packages / ".bin/ccstatusline"],
    }
    jobs = {}
    for name, command in commands.items():
        home = Home(setup, name)
        transcript = home.transcript(3 * MB)
        jobs[name] = job = after_each_turn(home.job(*command), transcript)
        job.stdin, job.check = home.status_input(transcript), partial(expect_in, name, "Opus")
    home = Home(setup, "inctx")
    transcript = home.session()
    ours = after_each_turn(home.statusline(transcript), transcript)

    setup.stopwatch.interleave([ours, *jobs.values()], 20, warm_up=2)
    home.check_ledger(transcript)
    for name, job in jobs.items():
        yield compare("Warm statusline", ours, name, job, 1 / 8)


def growth(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "growth")

    def with_events(count: int) -> Transcript:
        transcript = home.session(1, short=True)
        while (events := home.ledger(transcript).read_bytes().count(b"\n")) < count:
            transcript.grow_to(transcript.size + (count - events) * 2000)
            setup.stopwatch.run(home.hook(transcript, "Stop"))
        return transcript

    pairs = {
        ("1 GB of transcript", "1 MB"): (home.session(1000 * MB), home.session(MB)),
        ("100,000 ledger events", "100"): (with_events(100_000), with_events(100)),
    }
    for (much, little), transcripts in pairs.items():
        large, small = (after_each_turn(home.statusline(own), own) for own in transcripts)
        setup.stopwatch.interleave([large, small], 100)
        for transcript in transcripts:
            home.check_ledger(transcript)
        yield compare(f"Warm statusline, {much}", large, little, small, 1.2)
