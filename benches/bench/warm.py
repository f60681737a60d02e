"""The calls that the client makes all day. A turn is appended to the transcript before each."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .home import Home, Setup
from .timing import Job, Row, compare, expect_in, peak_memory
from .transcript import MB, READING_COMMAND, Transcript

ROUNDS = 300
EMPTY = "empty program"
WALKING = "a command that may write"


def after_each_turn(job: Job, transcript: Transcript) -> Job:
    job.before = transcript.append_turn
    return job


def daily_calls(home: Home) -> dict[str, tuple[Job, Transcript]]:
    """A redraw and six hooks, each with a session of its own.

    The hook of a command that may write walks the project. Here no such hook runs during a turn, so
    a later hook would make that walk instead. Hence only one hook's turns have such commands.
    """
    source = str(home.project.root / "packages/api/src/order.ts")
    hooks: dict[str, tuple[str, dict[str, object]]] = {
        "a prompt": ("UserPromptSubmit", {"prompt": "Now the refunds."}),
        "the end of a turn": ("Stop", {"stop_hook_active": False}),
        "a load": (
            "InstructionsLoaded",
            {"file_path": str(home.project.root / "CLAUDE.md"), "load_reason": "session_start"},
        ),
        "an edit": ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": source}}),
        "a command that reads": (
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": {"command": "git status"}, "duration_ms": 20},
        ),
        WALKING: (
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "duration_ms": 900},
        ),
    }
    transcript = home.session()
    calls = {"Warm statusline": (home.statusline(transcript), transcript)}
    for name, (event, fields) in hooks.items():
        transcript = home.session()
        if name != WALKING and event in ("PostToolUse", "Stop"):
            transcript.commands = (READING_COMMAND,)
        calls[f"Warm hook, {name}"] = home.hook(transcript, event, **fields), transcript
    for job, transcript in calls.values():
        after_each_turn(job, transcript)
    return calls


def warm(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "warm")
    calls = daily_calls(home)
    jobs = [job for job, _ in calls.values()]
    # Appending stirs the processor's caches, so the baseline gets the same.
    empty = after_each_turn(home.job(setup.empty), home.transcript(MB))

    setup.stopwatch.interleave([empty, *jobs], setup.scaled(ROUNDS), warm_up=3)
    for work, (job, transcript) in calls.items():
        home.check_ledger(transcript)
        home.check_status(transcript)
        yield compare(work, job, EMPTY, empty, 1.5)
    yield peak_memory("warm", jobs, 8)


def guard(setup: Setup) -> Iterator[Row]:
    """A compaction or an edit in another package would give the guard something to send."""
    home = Home(setup, "guard")
    transcripts = [home.session(0), home.session(0)]
    for transcript in transcripts:
        transcript.is_steady = True
        transcript.grow_to(MB)
        # A prompt's hook never starts the tokenizer. It leaves new text to the end of the turn.
        setup.stopwatch.run(home.hook(transcript, "Stop", stop_hook_active=False))
    plain, guarded = (
        after_each_turn(home.hook(session, "UserPromptSubmit", *args, prompt="Go on."), session)
        for session, args in zip(transcripts, ([], ["--guard"]), strict=True)
    )
    setup.stopwatch.interleave([plain, guarded], setup.scaled(ROUNDS), warm_up=3)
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
    yield from against_statuslines(setup, commands, rounds=20, limit=1 / 8)


def starship(setup: Setup) -> Iterator[Row]:
    """The quickest peer. It reads no transcript."""
    command: list[str | Path] = [setup.starship, "statusline", "claude-code"]
    yield from against_statuslines(setup, {"starship": command}, rounds=ROUNDS, limit=1 / 3)


def against_statuslines(
    setup: Setup, commands: dict[str, list[str | Path]], rounds: int, limit: float
) -> Iterator[Row]:
    jobs = {}
    for name, command in commands.items():
        home = Home(setup, name)
        transcript = home.transcript(3 * MB)
        jobs[name] = job = after_each_turn(home.job(*command), transcript)
        job.stdin, job.check = home.status_input(transcript), partial(expect_in, name, "Opus")
    home = Home(setup, "inctx")
    transcript = home.session()
    ours = after_each_turn(home.statusline(transcript), transcript)

    setup.stopwatch.interleave([ours, *jobs.values()], setup.scaled(rounds), warm_up=2)
    home.check_ledger(transcript)
    for name, job in jobs.items():
        yield compare("Warm statusline", ours, name, job, limit)
