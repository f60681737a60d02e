"""The rows in which Claude Code 2.1.358 records each request that it sends.

A request names its messages by their hashes: the first `keep` of the request `base`, then those in
`tail`. A message gets a row of its own, a blob, only if the ordinary rows do not add up to it.
"""

import hashlib
import json
from typing import NamedTuple

MODEL = "claude-opus-5-6"
VERSION = "2.1.358"
BETAS = [f"feature-{number}-of-the-api-2026-01-01" for number in range(9)]


def dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Block(NamedTuple):
    """One block of a message as JSON: in the order of a row, and with its keys sorted."""

    written: str
    hashed: str


def text_block(text: str) -> Block:
    """`text` is a JSON string, as the arguments of the next two are JSON."""
    return Block(f'{{"type":"text","text":{text}}}', f'{{"text":{text},"type":"text"}}')


def call_block(call: str, name: str, arguments: dict[str, str]) -> Block:
    fields = [f'"{key}":{value}' for key, value in arguments.items()]
    written, hashed = ",".join(fields), ",".join(sorted(fields))
    return Block(
        f'{{"type":"tool_use","id":{call},"name":"{name}","input":{{{written}}}}}',
        f'{{"id":{call},"input":{{{hashed}}},"name":"{name}","type":"tool_use"}}',
    )


def result_block(call: str, content: str) -> Block:
    return Block(
        f'{{"tool_use_id":{call},"type":"tool_result","content":{content}}}',
        f'{{"content":{content},"tool_use_id":{call},"type":"tool_result"}}',
    )


PARAMS = dump(
    {
        "model": MODEL,
        "betas": BETAS,
        "max_tokens": 128000,
        "thinking": {"type": "adaptive", "display": "updates"},
        "context_management": {"edits": [{"type": "clear_thinking", "keep": "all"}]},
        "output_config": {"effort": "medium"},
    }
)


class Records:
    """The messages of one conversation, as its next request will name them."""

    def __init__(self, owner: str, source: str) -> None:
        """`owner` holds the fields that name the session, and the subagent if there is one."""
        self.hashes: list[str] = []
        self._owner = owner
        self._source = source
        self._base = ""
        self._keep = 0
        self._shape_hash = ""
        self._pending_rows: list[str] = []
        self._blobs_written: set[str] = set()

    def start(self, shape: str, timestamp: str) -> None:
        """Begins the context anew, at launch or after a compaction."""
        self.hashes = []
        self._base = ""
        self._keep = 0
        self._blobs_written.clear()
        self._shape_hash = sha256(shape)
        self._pending_rows.append(
            f'{{"type":"api-request-shape",{self._owner},"shapeHash":"{self._shape_hash}",'
            f'"timestamp":"{timestamp}","version":"{VERSION}","shape":{shape}}}\n'
        )

    def add(self, role: str, blocks: list[Block], is_blob: bool = False) -> None:
        hashed = ",".join(block.hashed for block in blocks)
        digest = sha256(f'{{"content":[{hashed}],"role":"{role}"}}')
        self.hashes.append(digest)
        if is_blob and digest not in self._blobs_written:
            self._blobs_written.add(digest)
            content = ",".join(block.written for block in blocks)
            self._pending_rows.append(
                f'{{"type":"api-request-blob",{self._owner},"hash":"{digest}",'
                f'"message":{{"role":"{role}","content":[{content}]}}}}\n'
            )

    def rewind_to(self, messages: int) -> None:
        del self.hashes[messages:]
        self._keep = min(self._keep, messages)

    def request(self, request_id: str, timestamp: str) -> list[str]:
        """The rows of one request: its new shape and blobs, then its record."""
        base = f'"base":"{self._base}",' if self._base else ""
        tail = ",".join(f'"{digest}"' for digest in self.hashes[self._keep :])
        cached = '"value":{"type":"ephemeral"}'
        record = (
            f'{{"type":"api-request",{self._owner},"id":"{request_id}","timestamp":"{timestamp}",'
            f'"version":"{VERSION}","querySource":"{self._source}",'
            f'"shapeHash":"{self._shape_hash}","params":{PARAMS},"thread":{{"type":"none"}},'
            f'"echoWireToolInputs":false,{base}"keep":{self._keep},"tail":[{tail}],'
            f'"cacheControl":[{{"path":["system",0],{cached}}},{{"path":["system",1],{cached}}},'
            f'{{"path":["messages",{len(self.hashes) - 1},"content",0],{cached}}}],'
            f'"requestDigest":"{sha256(request_id)}"}}\n'
        )
        rows = [*self._pending_rows, record]
        self._pending_rows = []
        self._base = request_id
        self._keep = len(self.hashes)
        return rows
