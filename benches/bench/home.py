"""A scratch home with a project in it, and the calls that the client makes there."""

import json
import os
import random
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .items import Items
from .project import Project, prose, write
from .records import MODEL, VERSION, dump
from .timing import Job, Stopwatch, expect, expect_in
from .transcript import MB, ONLY_BUILT_IN, Transcript


@dataclass
class Setup:
    """What every section is given."""

    inctx: Path
    empty: Path
    """A Rust program that does nothing, built and linked as `inctx` is."""
    other: Path | None
    """Another inctx to compare with, such as the last release."""
    starship: Path
    peers: Path
    repositories: list[Path]
    stopwatch: Stopwatch
    scratch: Path
    scale: float

    def scaled(self, size: int) -> int:
        """A size or a number of runs, made smaller for a trial."""
        return max(2, round(size * self.scale))


class Home:
    def __init__(self, setup: Setup, name: str, items: Items = ONLY_BUILT_IN) -> None:
        self.setup, self.path, self.items = setup, setup.scratch / name, items
        self.project = Project.create(self.path / "code/shop")
        items.write_skills(self.project.root)
        self.state = self.path / ".local/state/inctx"
        self.env = {
            "HOME": str(self.path),
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.path),
            "COLUMNS": "300",
            "INCTX_MANAGED_DIR": str(self.path / "managed"),
        }
        self._transcripts = 0
        write(self.path / ".claude.json", global_state(self.project.root))
        hooks = Path(__file__).parents[2] / "hooks/settings.json"
        write(self.path / ".claude/settings.json", hooks.read_text())

    def transcript(self, size: int, short: bool = False) -> Transcript:
        return self._new_transcript(short, None).grow_to(size)

    def subagent(self, parent: Transcript) -> Transcript:
        """The transcript of a subagent that has done its task."""
        return self._new_transcript(True, parent).add_turns(1)

    def _new_transcript(self, short: bool, parent: Transcript | None) -> Transcript:
        self._transcripts += 1
        projects = self.path / ".claude/projects"
        return Transcript(projects, self.project, self._transcripts, short, self.items, parent)

    def session(self, size: int = 3 * MB, short: bool = False) -> Transcript:
        """A transcript that inctx has read to its end."""
        transcript = self.transcript(size, short)
        self.setup.stopwatch.run(self.hook(transcript, "SessionStart", source="startup"))
        return transcript

    def job(self, *command: str | Path) -> Job:
        return Job(command, self.project.root, self.env)

    def inctx(self, *args: str | Path) -> Job:
        return self.job(self.setup.inctx, *args)

    def ask(self, *args: str | Path) -> Any:
        return json.loads(self.setup.stopwatch.run(self.inctx(*args, "--json")))

    def hook(self, transcript: Transcript, event: str, *args: str, **fields: object) -> Job:
        job = self.inctx("hook", *args)
        job.stdin = dump(self._about(transcript) | {"hook_event_name": event} | fields)
        job.check = lambda output: expect(f"the output of the {event} hook", output, "")
        return job

    def statusline(self, transcript: Transcript) -> Job:
        def check(output: str) -> None:
            text = re.sub(r"\x1b\[[0-9;]*m", "", output)
            expect(f"the rows of {text!r}", text.count("\n"), 2)
            expect(f"a warning in {text!r}", re.findall("catching up|not recording", text), [])
            expect_in("the statusline", "3 MCPs", text)

        job = self.inctx("statusline")
        job.stdin, job.check = self.status_input(transcript), check
        return job

    def status_input(self, transcript: Transcript) -> str:
        root = str(self.project.root)
        usage = {
            "input_tokens": 6,
            "output_tokens": 150,
            "cache_creation_input_tokens": 900,
            "cache_read_input_tokens": 409_094,
        }
        fields = {
            "model": {"id": MODEL, "display_name": "Opus 5.6"},
            "workspace": {"current_dir": root, "project_dir": root, "added_dirs": []},
            "version": VERSION,
            "output_style": {"name": "default"},
            "cost": {"total_cost_usd": 12.34, "total_duration_ms": 5_400_000},
            "context_window": {
                "total_input_tokens": 410_000,
                "total_output_tokens": 150,
                "context_window_size": 1_000_000,
                "current_usage": usage,
                "used_percentage": 41,
                "remaining_percentage": 59,
            },
            "rate_limits": {
                "five_hour": {"used_percentage": 23.5, "resets_at": 1_900_000_000},
                "seven_day": {"used_percentage": 41.2, "resets_at": 1_900_000_000},
            },
        }
        return dump(self._about(transcript) | fields)

    def ledger(self, transcript: Transcript) -> Path:
        return self.state / f"sessions/{transcript.id}.jsonl"

    def check_ledger(self, transcript: Transcript) -> None:
        """The measured runs themselves must have recorded every request."""
        with self.ledger(transcript).open("rb") as ledger:
            events = (json.loads(line) for line in ledger if b'"billed"' in line)
            bills = (event["bill"] for event in events if "agent" not in event)
            expect("requests billed", sum(bill["requests"] for bill in bills), transcript.requests)
        expect("errors logged", [log.read_text() for log in self.state.glob("logs/*")], [])

    def check_status(self, transcript: Transcript) -> None:
        status = self.ask("status", "--session", transcript.id)
        expect("requests", status["requests"], transcript.requests)
        expect("compactions", status["compactions"], transcript.compactions)
        in_context = {Path(file["path"]) for file in status["files"] if file["in_context"]}
        expect("files in context", in_context, transcript.in_context)
        # An inctx that does not read request records has no such fields.
        if "requests_verified" in status:
            expect("requests verified", status["requests_verified"], transcript.requests)
            expect("requests corrected", status["requests_corrected"], 0)

    def forget(self) -> None:
        """Deletes all that inctx has stored, caches included."""
        if self.state.exists():
            shutil.rmtree(self.state)

    def _about(self, transcript: Transcript) -> dict[str, object]:
        return {
            "session_id": transcript.id,
            "transcript_path": str(transcript.path),
            "cwd": str(self.project.root),
        }


def global_state(project: Path) -> str:
    """A `.claude.json` of 2 MB: two servers, and the prompt history of many projects."""
    rng = random.Random(4)

    def entry() -> dict[str, object]:
        history = [{"display": prose(rng, 2), "pastedContents": {}} for _ in range(88)]
        return {"allowedTools": [], "history": history, "hasTrustDialogAccepted": True}

    projects = {f"{project}-{number}": entry() for number in range(99)} | {str(project): entry()}
    servers = {name: {"command": f"{name}-server"} for name in ("tracker", "browser")}
    return json.dumps({"numStartups": 900, "projects": projects, "mcpServers": servers}, indent=2)
