"""Writes transcripts with the rows, fields and field order of Claude Code 2.1.358.

Rows are put together from strings, since `json.dumps` would take minutes for some gigabytes.
To write some by hand, from `benches/`: python3 -m bench.transcript FOLDER COUNT MEGABYTES
"""

import functools
import json
import random
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from .project import NOUNS, Project, prose, source, test_output

MB = 1_000_000
MODEL = "claude-opus-5-6"
VERSION = "2.1.358"
COMPACT_EVERY = 4 * MB
WEEK_MS = 7 * 24 * 3600 * 1000
COMMANDS = (
    "npm test -- --run {noun}",
    'git status --short && git diff --stat | tail -5 && grep -rn "{noun}" packages/*/src | head',
    "npx tsc --noEmit 2>&1 | head -40",
    "sed -i 's/limit: 10/limit: 20/' {path} && npx prettier --check {path}",
)


def dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@dataclass
class Sample:
    """What one tool call reads and prints, as JSON strings."""

    lines: int
    code: str
    numbered: str
    hunk: str
    output: str
    words: str


@functools.cache
def samples(short: bool) -> list[Sample]:
    rng = random.Random(2)

    def sample() -> Sample:
        lines = rng.randint(1, 3) if short else min(2000, int(rng.lognormvariate(4.5, 0.9)) + 5)
        code = source(rng, lines).split("\n")
        return Sample(
            lines,
            code=dump("\n".join(code)),
            numbered=dump("\n".join(f"{n}\t{line}" for n, line in enumerate(code, 1))),
            hunk=dump("\n".join(code[-8:])),
            output=dump(test_output(rng, lines // 5 + 1)),
            words=dump(prose(rng, 1 if short else rng.randint(1, 8))),
        )

    return [sample() for _ in range(200)]


class Transcript:
    """One conversation, which also keeps the right answers about itself.

    With `short`, tools print a line or two and no request is echoed, so nearly all is structure.
    """

    def __init__(self, projects: Path, project: Project, seed: int, short: bool = False) -> None:
        self.project, self.short, self.rng = project, short, random.Random(seed)
        self.id = self._uuid()
        self.path = projects / re.sub("[^A-Za-z0-9]", "-", str(project.root)) / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.size = self.turns = self.requests = self.compactions = 0
        self.in_context: set[Path] = set()
        self.is_steady = False
        """The work stays in one package, and nothing is compacted."""
        self._rows: list[str] = []
        self._parent = "null"
        self._ms = int(time.time() * 1000) - WEEK_MS
        self._compacted_at = 0
        self._package = self.rng.choice(list(project.nested))
        self._session = f'"sessionId":"{self.id}"'
        self._common = (
            f'"userType":"external","entrypoint":"cli","cwd":{dump(str(project.root))},'
            f'{self._session},"version":"{VERSION}","gitBranch":"main"'
        )

    def grow_to(self, size: int) -> "Transcript":
        with self.path.open("ab") as file:
            while self.size < size:
                self.size += file.write(self._turn())
        return self

    def append_turn(self) -> None:
        """Adds a turn that has just happened."""
        self._ms = max(self._ms, int(time.time() * 1000))
        self.grow_to(self.size + 1)

    def _turn(self) -> bytes:
        if self.size - self._compacted_at >= COMPACT_EVERY and not self.is_steady:
            self._compact()
        self._prompt()
        if not self.in_context:
            self._launch()
        if self.rng.random() < 0.1 and not self.is_steady:
            self._package = self.rng.choice(list(self.project.nested))
        for _ in range(self.rng.randint(1, 7)):
            self.rng.choice((self._read, self._read, self._edit, self._shell, self._shell))()
        self._reply([f'{{"type":"text","text":{self._sample().words}}}'], "end_turn")
        self._row(
            '"type":"system","subtype":"stop_hook_summary","hookCount":1,'
            '"hookInfos":[{"command":"inctx","durationMs":1}],"hookErrors":[],'
            '"preventedContinuation":false,"stopReason":"","hasOutput":false,"level":"suggestion"'
        )
        rows, self._rows = self._rows, []
        return "".join(rows).encode()

    def _prompt(self) -> None:
        self.turns += 1
        words = self._sample().words
        queue = f'"timestamp":"{self._time()}",{self._session}'
        self._rows += [
            f'{{"type":"queue-operation","operation":"enqueue",{queue},"content":{words}}}\n',
            f'{{"type":"queue-operation","operation":"dequeue",{queue}}}\n',
        ]
        self._user(words, f'"permissionMode":"default","sentAtMs":{self._ms},"rowSource":"local",')

    def _launch(self) -> None:
        launch = self.project.launch
        files = [{"path": str(p), "type": "Project", "content": t} for p, t in launch.items()]
        self._attach({"type": "instructions", "files": files}, "\n\n".join(launch.values()))
        self.in_context.update(launch)
        if not self.short:
            skills = prose(self.rng, 90)
            self._attach({"type": "skill_listing", "content": skills, "isInitial": True}, skills)

    def _compact(self) -> None:
        kept, self._parent = self._parent, "null"
        self._row(
            f'"logicalParentUuid":{kept},"type":"system","subtype":"compact_boundary",'
            '"isMeta":false,"level":"info","compactMetadata":{"trigger":"auto","preTokens":940000,'
            f'"preservedMessages":{{"uuids":[{kept}]}},"postTokens":9000}}'
        )
        self._user(dump(prose(self.rng, 120)), '"isCompactSummary":true,')
        self.in_context.clear()
        self.compactions += 1
        self._compacted_at = self.size

    def _read(self) -> None:
        path, sample = dump(str(self._source_file())), self._sample()
        file = (
            f'{{"filePath":{path},"content":{sample.code},'
            f'"numLines":{sample.lines},"startLine":1,"totalLines":{sample.lines}}}'
        )
        self._tool(
            "Read", f'{{"file_path":{path}}}', sample.numbered, f'"type":"text","file":{file}'
        )
        if self._package not in self.in_context:
            self.in_context.add(self._package)
            name, text = str(self._package), self.project.nested[self._package]
            content = {"path": name, "type": "Project", "content": text}
            self._attach({"type": "nested_memory", "path": name, "content": content}, text)

    def _edit(self) -> None:
        path, old, new = dump(str(self._source_file())), self._sample(), self._sample()
        self._tool(
            "Edit",
            f'{{"file_path":{path},"old_string":{old.hunk},"new_string":{new.hunk}}}',
            '"Edited."',
            f'"filePath":{path},"oldString":{old.hunk},"newString":{new.hunk},'
            f'"originalFile":{old.code},"structuredPatch":[{{"oldStart":1,"oldLines":8,'
            f'"newStart":1,"newLines":8,"lines":[{old.hunk},{new.hunk}]}}],'
            '"userModified":false,"replaceAll":false',
        )

    def _shell(self) -> None:
        path, output = self._source_file().relative_to(self.project.root), self._sample().output
        command = self.rng.choice(COMMANDS).format(noun=path.stem, path=path)
        self._tool(
            "Bash",
            f'{{"command":{dump(command)},"description":"Check the change"}}',
            output,
            f'"stdout":{output},"stderr":"","interrupted":false,"isImage":false',
        )

    def _tool(self, name: str, arguments: str, shown: str, structured: str) -> None:
        call = f'"toolu_{self._hex(24)}"'
        blocks = [f'{{"type":"tool_use","id":{call},"name":"{name}","input":{arguments}}}']
        if self.rng.random() < 0.4:
            blocks.insert(0, f'{{"type":"text","text":{self._sample().words}}}')
        self._reply(blocks, "tool_use")
        content = f'[{{"tool_use_id":{call},"type":"tool_result","content":{shown}}}]'
        self._user(
            content,
            f'"toolUseResult":{{{structured}}},"sourceToolAssistantUUID":{self._parent},'
            '"permissionDecision":{"decision":"accept","source":"config","reasonType":"rule"},',
        )

    def _reply(self, blocks: list[str], stop: str) -> None:
        """One request, and a row for each block of its reply."""
        self.requests += 1
        request, reply = self._uuid(), self._hex(24)
        if not self.short:
            self._rows.append(
                f'{{"type":"api-request",{self._session},"id":"{request}",'
                f'"timestamp":"{self._time()}","version":"{VERSION}",'
                f'"params":{{"model":"{MODEL}","max_tokens":128000}},'
                f'"tail":[{",".join([dump(self._hex(64))] * 12)}]}}\n'
            )
        cached = 20_000 + (self.size - self._compacted_at) // 5
        usage = (
            f'"input_tokens":6,"cache_creation_input_tokens":900,"cache_read_input_tokens":{cached},'
            '"output_tokens":150,"output_tokens_details":{"thinking_tokens":0},'
            '"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},'
            '"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,'
            '"ephemeral_5m_input_tokens":900},"inference_geo":"","iterations":[],"speed":"standard"'
        )
        for index, block in enumerate(blocks):
            self._row(
                f'"message":{{"id":"msg_{reply}","type":"message","role":"assistant",'
                f'"model":"{MODEL}","content":[{block}],"usage":{{{usage}}},'
                f'"stop_reason":"{stop}","stop_details":null}},"apiBlockIndex":{index},'
                f'"requestRef":"{request}","requestedModel":"{MODEL}","type":"assistant"',
                '"effort":"medium","madeBy":"model",',
            )

    def _user(self, content: str, after: str) -> None:
        message = f'"message":{{"role":"user","content":{content}}}'
        self._row(f'"promptId":"{self._uuid()}","type":"user",{message}', after)

    def _attach(self, attachment: object, rendered: str) -> None:
        after = f'"rendered":[{{"content":{dump(rendered)}}}],"renderedRole":"user",'
        self._row(f'"attachment":{dump(attachment)},"type":"attachment"', after)

    def _row(self, before: str, after: str = "") -> None:
        """A row of the conversation, with these fields before and after its id and time."""
        row = f'"{self._uuid()}"'
        self._rows.append(
            f'{{"parentUuid":{self._parent},"isSidechain":false,{before},"uuid":{row},'
            f'"timestamp":"{self._time()}",{after}{self._common}}}\n'
        )
        self._parent = row

    def _source_file(self) -> Path:
        return self._package.parent / f"src/{self.rng.choice(NOUNS)}.ts"

    def _sample(self) -> Sample:
        return self.rng.choice(samples(self.short))

    def _hex(self, digits: int) -> str:
        return self.rng.randbytes(digits // 2).hex()

    def _uuid(self) -> str:
        digits = self._hex(32)
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"

    def _time(self) -> str:
        self._ms += 1
        return f"{to_the_second(self._ms // 1000)}.{self._ms % 1000:03}Z"


@functools.lru_cache(maxsize=1)
def to_the_second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def main(folder: Path, count: int, megabytes: float) -> None:
    project = Project.create(folder / "shop")
    for seed in range(count):
        Transcript(folder / ".claude/projects", project, seed).grow_to(int(megabytes * MB))
    print(f"Use them with HOME={folder}, in {project.root}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), float(sys.argv[3]))
