"""Work that must not grow with its input, or no faster than it. Each case has two sizes."""

import json
import re
from collections.abc import Iterator

from .cold import ROUNDS as COLD_ROUNDS
from .cold import reading_anew
from .home import Home, Setup
from .items import Items
from .project import write
from .timing import Job, Row, compare, expect, peak_memory, size
from .transcript import MB, Transcript
from .warm import after_each_turn

ROUNDS = 100
# Four times the input may take this many times as long, and still count as linear.
LINEAR = 6
TURNS_BETWEEN_REWINDS = 50

Session = tuple[Home, Transcript]


def redraws(
    setup: Setup, much: str, large: Session, little: str, small: Session, limit: float
) -> Row:
    jobs = [after_each_turn(home.statusline(own), own) for home, own in (large, small)]
    setup.stopwatch.interleave(jobs, setup.scaled(ROUNDS))
    for home, transcript in (large, small):
        home.check_ledger(transcript)
    return compare(f"Warm statusline, {much}", jobs[0], little, jobs[1], limit)


def long_sessions(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "growth")

    def with_events(count: int) -> Session:
        transcript = home.session(1, short=True)
        while (events := home.ledger(transcript).read_bytes().count(b"\n")) < count:
            transcript.grow_to(transcript.size + (count - events) * 2000)
            setup.stopwatch.run(home.hook(transcript, "Stop"))
        return home, transcript

    length = setup.scaled(1000) * MB
    long, short = (home, home.session(length)), (home, home.session(MB))
    yield redraws(setup, f"{size(length)} of transcript", long, "1 MB", short, 1.2)
    events = setup.scaled(100_000)
    many, few = with_events(events), with_events(100)
    yield redraws(setup, f"{events:,} ledger events", many, "100", few, 1.2)


def many_items(setup: Setup) -> Iterator[Row]:
    """The session with none still has the client's own skills, agents and tools."""
    items, turns = Items(skills=300, tools=200), setup.scaled(1000)

    def session(name: str, items: Items) -> Session:
        home = Home(setup, name, items)
        transcript = home.transcript(0).add_turns(turns)
        setup.stopwatch.run(home.hook(transcript, "SessionStart", source="startup"))
        home.check_status(transcript)
        return home, transcript

    many, none = session("many", items), session("none", Items())
    larger, smaller = (home.ledger(own).stat().st_size for home, own in (many, none))
    what = f"{items.skills} skills and {items.tools} tools"
    yield redraws(setup, what, many, "none", none, 1.2)

    home, transcript = many
    found = home.ask("status", "--session", transcript.id).get("items", [])
    names = [item["name"] for item in found if item["in_context"]]
    expect("skills in context", sum(name.startswith("task-") for name in names), items.skills)
    expect("tools in context", sum(name.startswith("mcp__") for name in names), items.tools)
    yield Row(
        f"Ledger of {turns:,} turns, {what}",
        f"{larger / 1000:,.0f} KB",
        against=f"none, {smaller / 1000:,.0f} KB",
        ratio=f"{larger / smaller:.2f}",
        target="≤ 2",
        met=larger <= 2 * smaller,
    )


def known_files(setup: Setup) -> Iterator[Row]:
    def session(name: str, added: int) -> Session:
        home = Home(setup, name)
        for number in range(added):
            write(home.project.root / f"modules/{number // 50}/{number}/CLAUDE.md", "Be brief.")
        transcript = home.session(MB)
        files = home.ask("status", "--session", transcript.id)["files"]
        expect("modules known", sum("/modules/" in file["path"] for file in files), added)
        return home, transcript

    count = setup.scaled(5000)
    many, few = session("many", count), session("some", 5)
    yield redraws(setup, f"{count:,} more known files", many, "5 more", few, 1.5)


def subagents(setup: Setup) -> Iterator[Row]:
    def first_read(count: int) -> tuple[Job, Session]:
        home = Home(setup, f"subagents-{count:05}")
        transcript = home.transcript(MB)
        agents = [home.subagent(transcript) for _ in range(count)]

        def check(output: str) -> None:
            """The timed run itself must have read every subagent, and rightly."""
            ledger = home.ledger(transcript).read_text()
            found = set(re.findall(r'"(a[0-9a-f]{16})"', ledger))
            expect("subagents read", len(found & {agent.agent_id for agent in agents}), count)
            report = json.loads(setup.stopwatch.run(home.inctx("report", "--json")))
            requests = sum(agent.requests for agent in agents)
            expect("requests of subagents", report["subagent_requests"], requests)

        job = home.hook(transcript, "Stop")
        job.before, job.check = home.forget, check
        return job, (home, transcript)

    quarter = setup.scaled(500)
    (large, many), (small, few) = first_read(4 * quarter), first_read(quarter)
    setup.stopwatch.interleave([large, small], COLD_ROUNDS)
    what = f"{4 * quarter:,} subagents"
    yield compare(f"First read of {what}", large, f"{quarter:,}", small, LINEAR)
    yield peak_memory(what, [large], 64)
    yield redraws(setup, what, many, f"{quarter:,}", few, 1.2)


def rewinds(setup: Setup) -> Iterator[Row]:
    """Every rewind goes back to the end of the second turn, ever further up the transcript."""

    def session(count: int) -> Session:
        home = Home(setup, f"rewinds-{count:05}")
        transcript = home.transcript(0, short=True)
        transcript.is_steady = True
        start = transcript.add_turns(2).point()
        for _ in range(count):
            transcript.add_turns(TURNS_BETWEEN_REWINDS).rewind_to(start)
        return home, transcript.add_turns(1)

    quarter = setup.scaled(50)
    sessions = [session(4 * quarter), session(quarter)]
    large, small = (reading_anew(home, transcript) for home, transcript in sessions)
    setup.stopwatch.interleave([large, small], COLD_ROUNDS)
    for home, transcript in sessions:
        home.check_ledger(transcript)
        home.check_status(transcript)
    yield compare(f"First read with {4 * quarter} far rewinds", large, f"{quarter}", small, LINEAR)
