"""A loopback stand-in for the Messages API that plays scripted tool calls and keeps requests."""

from __future__ import annotations

import hashlib
import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
ToolCall = tuple[str, Json]

SUBAGENT_PROMPT = "RIG-SUBAGENT-TASK"
COMPACTION_PROMPTS = ("CRITICAL: Respond with TEXT ONLY", "create a detailed summary of")


@dataclass
class Request:
    kind: str  # main, subagent, compaction or side (titles and the like)
    body: Json
    usage: Json = field(default_factory=dict)  # as the reply reported it
    written: list[Json] = field(default_factory=list)  # the blocks that the cache did not have
    is_last: bool = False  # the reply called no tool, and so ended a turn


def blocks_of(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def classify(body: Json) -> str:
    messages = body["messages"]
    last_user = json.dumps([m for m in messages if m["role"] == "user"][-1:])
    if any(prompt in last_user for prompt in COMPACTION_PROMPTS):
        return "compaction"
    if not body.get("tools"):
        return "side"
    # A forked subagent has its task at the end of its parent's conversation.
    for message in messages:
        for block in blocks_of(message) if message["role"] == "user" else []:
            text = block.get("text", "")
            if SUBAGENT_PROMPT in text and "<task-notification" not in text:
                return "subagent"
    return "main"


class PromptCache:
    """A prefix cache for each model, with entries at a request's breakpoints."""

    def __init__(self) -> None:
        self.prefixes: set[str] = set()

    def serve(self, request: Request) -> Json:
        """Returns the request's usage, in which four bytes stand for a token."""
        body = request.body
        blocks: list[Json] = [{"tools": body.get("tools")}]
        blocks += [part for part in body.get("system", []) if "billing-header" not in part["text"]]
        blocks += [block for message in body["messages"] for block in blocks_of(message)]
        digest = hashlib.sha256(body["model"].encode())
        prefixes, sizes = [], []
        for block in blocks:
            content = {key: value for key, value in block.items() if key != "cache_control"}
            text = json.dumps(content, sort_keys=True)
            digest.update(text.encode())
            prefixes.append(digest.hexdigest())
            sizes.append(len(text) // 4)
        breakpoints = [index for index, block in enumerate(blocks) if "cache_control" in block]
        end = max(breakpoints, default=-1) + 1
        hit = max((i + 1 for i in range(end) if prefixes[i] in self.prefixes), default=0)
        self.prefixes.update(prefixes[index] for index in breakpoints)
        request.written = blocks[hit:end]
        return {
            "cache_read_input_tokens": sum(sizes[:hit]),
            "cache_creation_input_tokens": sum(sizes[hit:end]),
            "input_tokens": sum(sizes[end:]) + 3,
        }


def tool_block(call: ToolCall) -> tuple[Json, Json]:
    block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call[0], "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(call[1])}


def text_block(text: str) -> tuple[Json, Json]:
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": text}


class MockApi:
    def __init__(self, cache: PromptCache | None = None) -> None:
        self.cache = cache
        self.requests: list[Request] = []
        # The calls of each reply.
        self.script: dict[str, list[list[ToolCall]]] = {"main": [], "subagent": []}
        self.claim_tokens = 0  # reported once as the context size, to bring on auto-compaction
        self.turn_ended = threading.Event()
        api = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers["content-length"]))
                if self.path.split("?")[0] != "/v1/messages":
                    return self.send_error(404)
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in api.answer(json.loads(raw), len(raw)):
                    self.wfile.write(
                        f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
                    )

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def answer(self, body: Json, size: int) -> list[Json]:
        kind = classify(body)
        replies = self.script.get(kind)
        calls = replies.pop(0) if replies else []
        request = Request(kind, body, is_last=not calls)
        self.requests.append(request)
        if kind == "main" and not calls:
            self.turn_ended.set()
        usage = {"input_tokens": 10, "cache_creation_input_tokens": 90, "output_tokens": 1}
        usage["cache_read_input_tokens"] = max(size // 4 - 100, 0)
        if self.cache:
            usage |= self.cache.serve(request)
        if kind == "main" and self.claim_tokens:
            others = usage["input_tokens"] + usage["cache_creation_input_tokens"]
            usage["cache_read_input_tokens"] = self.claim_tokens - others
            self.claim_tokens = 0
        request.usage = usage
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        events: list[Json] = [
            {
                "type": "message_start",
                "message": message | {"model": body["model"], "content": [], "usage": usage},
            }
        ]
        blocks = [tool_block(call) for call in calls] or [
            text_block("<summary>done</summary>" if kind == "compaction" else "done")
        ]
        for index, (block, delta) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        return [
            *events,
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}},
            {"type": "message_stop"},
        ]
