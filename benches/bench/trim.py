"""`trim check` over many sessions, against a `report` that has read them before."""

import json
import os
from collections.abc import Iterator

from .home import Home, Setup
from .project import git, write
from .timing import Row, compare, expect
from .transcript import MB

ROUNDS = 5


def trim(setup: Setup) -> Iterator[Row]:
    home = Home(setup, "trim")
    root = home.project.root
    # These are the sessions of the section `report`.
    sizes = [MB // 2] * 5 + [3 * MB // 2] * 3 + [4 * MB, 9 * MB]
    transcripts = [home.transcript(length) for length in sizes * setup.scaled(100)]
    requests = sum(transcript.requests for transcript in transcripts)

    git(root, "add", "--all")
    git(root, "commit", "--message", "Open the shop")
    rule = root / ".claude/rules/style.md"
    write(rule, '---\npaths: ["**/*.ts"]\n---\n' + home.project.launch[rule])

    def check_report(output: str) -> None:
        expect("requests", json.loads(output)["requests"], requests)

    def check_replay(output: str) -> None:
        answer = json.loads(output)
        expect("sessions replayed", answer["replayed_count"], len(transcripts))
        expect("requests replayed", answer["requests"], requests)
        is_cheaper = answer["after"]["billed_tokens"] < answer["before"]["billed_tokens"]
        expect("a saving from the scoped rule", is_cheaper, True)

    def forget_activity() -> None:
        """Only a check keeps this, so the first one reads the transcripts again."""
        for path in list(home.state.rglob("*activity*")):
            path.unlink()

    report = home.inctx("report", "--json")
    check = home.inctx("trim", "check", "--json")
    first = home.inctx("trim", "check", "--json")
    report.check = check_report
    check.check = first.check = check_replay
    first.before = forget_activity
    os.sync()
    setup.stopwatch.interleave([report, check, first], ROUNDS)
    work = f"`trim check` over {len(transcripts):,} sessions"
    yield compare(work, check, "a later `report`", report, 3)
    yield compare("The first such check", first, "a later `report`", report, None)
