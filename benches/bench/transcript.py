"""Writes transcripts with the rows, fields and field order of Claude Code 2.1.358.

Rows are put together from strings, since `json.dumps` would take minutes for some gigabytes.
To write some by hand, from `benches/`: python3 -m bench.transcript FOLDER COUNT MEGABYTES
"""

import functools
import random
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from .items import Items
from .project import NOUNS, Project, prose
from .records import MODEL, VERSION, Block, Records, call_block, dump, result_block, text_block
from .samples import Sample, samples

MB = 1_000_000
ONLY_BUILT_IN = Items()
COMPACT_EVERY = 4 * MB
WEEK_MS = 7 * 24 * 3600 * 1000
READING_COMMAND = (
    'git status --short && git diff --stat | tail -5 && grep -rn "{noun}" packages/*/src | head'
)
COMMANDS = (
    "npm test -- --run {noun}",
    READING_COMMAND,
    "npx tsc --noEmit 2>&1 | head -40",
    "sed -i 's/limit: 10/limit: 20/' {path} && npx prettier --check {path}",
)


@dataclass
class Point:
    """The state of a conversation between two turns, to which it can be rewound."""

    parent: str
    messages: int
    in_context: frozenset[Path]
    tokens: int


def reminder(text: str) -> str:
    return f"<system-reminder>\n{text}\n</system-reminder>"


class Transcript:
    """One conversation, which also keeps the right answers about itself.

    With `short`, tools print a line or two, so nearly all is structure. With `parent`, it is the
    transcript of one of that conversation's subagents.
    """

    def __init__(
        self,
        projects: Path,
        project: Project,
        seed: int,
        short: bool = False,
        items: Items = ONLY_BUILT_IN,
        parent: "Transcript | None" = None,
    ) -> None:
        self.project, self.short, self.items = project, short, items
        self.rng = random.Random(seed)
        self.id: str = parent.id if parent else self._uuid()
        self.agent_id = f"a{self._hex(16)}" if parent else ""
        folder = projects / re.sub("[^A-Za-z0-9]", "-", str(project.root))
        name = f"{self.id}/subagents/agent-{self.agent_id}" if parent else self.id
        self.path = folder / f"{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.size = self.turns = self.requests = self.compactions = 0
        self.in_context: set[Path] = set()
        self.is_steady = False
        """The work stays in one package, and nothing is compacted."""
        self.commands: tuple[str, ...] = COMMANDS
        self._rows: list[str] = []
        self._parent = "null"
        self._ms = int(time.time() * 1000) - WEEK_MS
        self._compacted_at = 0
        self._tokens = 0  # in the context, and so in the cache
        self._unsent = 0  # the bytes that the next request writes to the cache
        self._package = self.rng.choice(list(project.nested))
        self._session = f'"sessionId":"{self.id}"'
        self._side = f'true,"agentId":"{self.agent_id}"' if parent else "false"
        self._common = (
            f'"userType":"external","entrypoint":"cli","cwd":{dump(str(project.root))},'
            f'{self._session},"version":"{VERSION}","gitBranch":"main"'
        )
        if parent:
            owner = f'{self._session},"agentId":"{self.agent_id}"'
            self._records = Records(owner, "agent:builtin:general-purpose")
        else:
            self._records = Records(self._session, "repl_main_thread")

    def grow_to(self, size: int) -> "Transcript":
        with self.path.open("ab") as file:
            while self.size < size:
                self.size += file.write(self._turn())
        return self

    def append_turn(self) -> None:
        """Adds a turn that has just happened."""
        self._ms = max(self._ms, int(time.time() * 1000))
        self.grow_to(self.size + 1)

    def add_turns(self, count: int) -> "Transcript":
        for _ in range(count):
            self.grow_to(self.size + 1)
        return self

    def point(self) -> Point:
        messages = len(self._records.hashes)
        return Point(self._parent, messages, frozenset(self.in_context), self._tokens)

    def rewind_to(self, point: Point) -> None:
        """The next turn branches off there. No compaction may lie in between."""
        self._rows.append(
            f'{{"type":"last-prompt","leafUuid":{point.parent},"explicit":true,{self._session}}}\n'
        )
        self._parent = point.parent
        self._records.rewind_to(point.messages)
        self.in_context = set(point.in_context)
        self._tokens = point.tokens

    def _turn(self) -> bytes:
        if not self.turns:
            self._records.start(self.items.shape_json, self._time())
        if self.size - self._compacted_at >= COMPACT_EVERY and not self.is_steady:
            self._compact()
        prompt = self._prompt()
        if self.in_context:
            self._records.add("user", [prompt])
        else:
            self._launch(prompt)
        if self.rng.random() < 0.1 and not self.is_steady:
            self._package = self.rng.choice(list(self.project.nested))
        for _ in range(self.rng.randint(1, 7)):
            self.rng.choice((self._read, self._read, self._edit, self._shell, self._shell))()
        self._reply([text_block(self._sample().words)], "end_turn")
        self._row(
            '"type":"system","subtype":"stop_hook_summary","hookCount":1,'
            '"hookInfos":[{"command":"inctx","durationMs":1}],"hookErrors":[],'
            '"preventedContinuation":false,"stopReason":"","hasOutput":false,"level":"suggestion"'
        )
        rows, self._rows = self._rows, []
        return "".join(rows).encode()

    def _prompt(self) -> Block:
        self.turns += 1
        words = self._sample().words
        queue = f'"timestamp":"{self._time()}",{self._session}'
        self._rows += [
            f'{{"type":"queue-operation","operation":"enqueue",{queue},"content":{words}}}\n',
            f'{{"type":"queue-operation","operation":"dequeue",{queue}}}\n',
        ]
        self._user(words, f'"permissionMode":"default","sentAtMs":{self._ms},"rowSource":"local",')
        return text_block(words)

    def _launch(self, prompt: Block) -> None:
        """The launch files join the prompt's message, and the listings make one of their own."""
        for attachment, text in self.items.listings:
            self._attach(attachment, reminder(text), "system")
        launch = self.project.launch
        files = [{"path": str(p), "type": "Project", "content": t} for p, t in launch.items()]
        parts = [f"Contents of {path} (project):\n\n{text}" for path, text in launch.items()]
        rendered = reminder("\n\n".join(["These are the instructions.", *parts]))
        self._attach({"type": "instructions", "files": files}, rendered, "user")
        self.in_context.update(launch)
        self._row(
            f'"attachment":{{"type":"prompt_snapshot","shape":{self.items.shape_json}}},'
            '"type":"attachment"'
        )
        listings = "\n\n".join(text for _, text in self.items.listings)
        self._records.add("user", [text_block(dump(rendered)), prompt], is_blob=True)
        self._records.add("system", [text_block(dump(listings))], is_blob=True)
        self._unsent = len(self.items.shape_json) + len(rendered) + len(listings)

    def _compact(self) -> None:
        kept, self._parent = self._parent, "null"
        self._row(
            f'"logicalParentUuid":{kept},"type":"system","subtype":"compact_boundary",'
            '"isMeta":false,"level":"info","compactMetadata":{"trigger":"auto","preTokens":940000,'
            f'"preservedMessages":{{"uuids":[{kept}]}},"postTokens":9000}}'
        )
        summary = dump(prose(self.rng, 120))
        self._user(summary, '"isCompactSummary":true,')
        self._records.start(self.items.shape_json, self._time())
        self._records.add("user", [text_block(summary)], is_blob=True)
        self._tokens = 0
        self.in_context.clear()
        self.compactions += 1
        self._compacted_at = self.size

    def _read(self) -> None:
        path, sample = dump(str(self._source_file())), self._sample()
        file = (
            f'{{"filePath":{path},"content":{sample.code},'
            f'"numLines":{sample.lines},"startLine":1,"totalLines":{sample.lines}}}'
        )
        structured = f'"type":"text","file":{file}'
        is_new = self._package not in self.in_context
        self._tool("Read", {"file_path": path}, sample.numbered, structured, loads=is_new)

    def _load_package(self) -> Block:
        """Returns the block that the package's CLAUDE.md adds to the tool's result."""
        self.in_context.add(self._package)
        name, text = str(self._package), self.project.nested[self._package] + "\n"
        content = {"path": name, "type": "Project", "content": text}
        rendered = reminder(f"Contents of {name}:\n\n{text}")
        self._attach({"type": "nested_memory", "path": name, "content": content}, rendered, "user")
        return text_block(dump(rendered))

    def _edit(self) -> None:
        path, old, new = dump(str(self._source_file())), self._sample(), self._sample()
        self._tool(
            "Edit",
            {"file_path": path, "old_string": old.hunk, "new_string": new.hunk},
            '"Edited."',
            f'"filePath":{path},"oldString":{old.hunk},"newString":{new.hunk},'
            f'"originalFile":{old.code},"structuredPatch":[{{"oldStart":1,"oldLines":8,'
            f'"newStart":1,"newLines":8,"lines":[{old.hunk},{new.hunk}]}}],'
            '"userModified":false,"replaceAll":false',
        )

    def _shell(self) -> None:
        path, output = self._source_file().relative_to(self.project.root), self._sample().output
        command = self.rng.choice(self.commands).format(noun=path.stem, path=path)
        self._tool(
            "Bash",
            {"command": dump(command), "description": '"Check the change"'},
            output,
            f'"stdout":{output},"stderr":"","interrupted":false,"isImage":false',
        )

    def _tool(
        self, name: str, arguments: dict[str, str], shown: str, structured: str, loads: bool = False
    ) -> None:
        call = f'"toolu_{self._hex(24)}"'
        blocks = [call_block(call, name, arguments)]
        if self.rng.random() < 0.4:
            blocks.insert(0, text_block(self._sample().words))
        self._reply(blocks, "tool_use")
        result = [result_block(call, shown)]
        self._user(
            f"[{result[0].written}]",
            f'"toolUseResult":{{{structured}}},"sourceToolAssistantUUID":{self._parent},'
            '"permissionDecision":{"decision":"accept","source":"config","reasonType":"rule"},',
        )
        if loads:
            result.append(self._load_package())
        self._records.add("user", result, is_blob=loads)
        self._unsent += sum(len(block.written) for block in result)

    def _reply(self, blocks: list[Block], stop: str) -> None:
        """One request, and a row for each block of its reply."""
        self.requests += 1
        request, reply = self._uuid(), self._hex(24)
        self._rows += self._records.request(request, self._time())
        self._records.add("assistant", blocks)
        cached, written = self._tokens, 40 + self._unsent // 3
        self._tokens += written
        self._unsent = sum(len(block.written) for block in blocks)
        usage = (
            f'"input_tokens":6,"cache_creation_input_tokens":{written},'
            f'"cache_read_input_tokens":{cached},'
            '"output_tokens":150,"output_tokens_details":{"thinking_tokens":0},'
            '"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},'
            '"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,'
            f'"ephemeral_5m_input_tokens":{written}}},'
            '"inference_geo":"","iterations":[],"speed":"standard"'
        )
        for index, block in enumerate(blocks):
            self._row(
                f'"message":{{"id":"msg_{reply}","type":"message","role":"assistant",'
                f'"model":"{MODEL}","content":[{block.written}],"usage":{{{usage}}},'
                f'"stop_reason":"{stop}","stop_details":null}},"apiBlockIndex":{index},'
                f'"requestRef":"{request}","requestedModel":"{MODEL}","type":"assistant"',
                '"effort":"medium","madeBy":"model",',
            )

    def _user(self, content: str, after: str) -> None:
        message = f'"message":{{"role":"user","content":{content}}}'
        self._row(f'"promptId":"{self._uuid()}","type":"user",{message}', after)

    def _attach(self, attachment: object, rendered: str, role: str) -> None:
        after = f'"rendered":[{{"content":{dump(rendered)}}}],"renderedRole":"{role}",'
        self._row(f'"attachment":{dump(attachment)},"type":"attachment"', after)

    def _row(self, before: str, after: str = "") -> None:
        """A row of the conversation, with these fields before and after its id and time."""
        row = f'"{self._uuid()}"'
        self._rows.append(
            f'{{"parentUuid":{self._parent},"isSidechain":{self._side},{before},"uuid":{row},'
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
