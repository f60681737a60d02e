"""Acts out a scenario's steps on the real client. It knows nothing of the product."""

from __future__ import annotations

import json
import time
from pathlib import Path

import plugin
from client import API_KEY, Headless, Terminal, holds_soon, wait_for_quiet
from mock_api import SUBAGENT_PROMPT, Json, MockApi, PromptCache, ToolCall
from world import World

WORKFLOW = (
    "export const meta = {name: 'look', description: 'look'}\n"
    f"return await agent('{SUBAGENT_PROMPT}')"
)
FIRST_PROCESS = "first"


class Stage:
    """A scenario's world, the stand-in API, and the client's processes."""

    def __init__(self, scenario: Json, root: Path, binary: Path, terminal: bool = False) -> None:
        self.scenario = scenario
        self.binary = binary
        self.driver = Terminal if terminal or scenario.get("terminal") else Headless
        self.world = World(root, scenario)
        self.api = MockApi(PromptCache() if scenario.get("cache") else None)
        self.processes: dict[str, Headless | Terminal] = {}
        self.current = FIRST_PROCESS
        self.cwd = self.world.cwd  # follows `/cd`, since a session is resumed from where it is

    @property
    def client(self) -> Headless | Terminal:
        """The process that played the latest step."""
        return self.processes[self.current]

    def screen(self) -> str:
        return self.client.screen().rstrip() if self.current in self.processes else ""

    def session_id(self) -> str:
        events = self.world.hook_events()
        telling = [e for e in events if e["hook_event_name"] in ("SessionStart", "Stop")]
        return str(telling[-1]["session_id"])

    def start(self) -> None:
        if "plugins" in self.scenario:
            plugin.install_from_market(self.world, self.binary, self.scenario["plugins"])
        self.launch([])

    def launch(self, args: list[str]) -> None:
        env = self.world.env | {
            "ANTHROPIC_BASE_URL": self.api.url,
            "ANTHROPIC_API_KEY": API_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        args = [self.world.rooted(arg) for arg in self.scenario.get("args", []) + args]
        self.processes[self.current] = self.driver(self.binary, args, self.cwd, env, self.api)

    def close(self) -> None:
        for process in self.processes.values():
            process.close()
        self.api.server.shutdown()
        self.api.server.server_close()

    def act(self, step: Json) -> None:
        self.current = step.get("process", FIRST_PROCESS)
        if self.current not in self.processes:
            self.launch(["--resume", self.session_id()])
        if "write" in step:
            self.world.write(step["write"])
        elif "shell" in step:
            self.world.shell(step["shell"])
        elif "keys" in step:
            if not isinstance(self.client, Terminal):
                raise ValueError("`keys` needs `terminal = true`")
            self.client.keys(*step["keys"])
        elif "restart" in step:
            session = self.session_id()
            self.client.close()
            self.launch([arg.replace("{session}", session) for arg in step["restart"]])
        else:
            self.prompt(step)
        time.sleep(step.get("wait", 0))
        if "write" not in step and "shell" not in step:
            wait_for_quiet(self.client.pid, self.world.activity)

    def prompt(self, step: Json) -> None:
        calls = self.reads(step.get("read", []))
        if "tool" in step:
            calls.append(self.call(step))
        has_subagent = "subagent_reads" in step or "subagent_calls" in step
        if has_subagent:
            calls.append(self.script_subagent(step))
        self.api.script["main"] = [calls] if step.get("parallel") else [[call] for call in calls]
        self.api.claim_tokens = step.get("claim_tokens", 0)
        text = self.world.rooted(step.get("say", "go on"))
        first = len(self.api.requests)
        self.client.say(text)
        if text.startswith("/cd "):
            self.cwd = self.cwd / text.removeprefix("/cd ")
        if has_subagent:
            # A scenario may have the client refuse the subagent, so this is no failure.
            holds_soon(lambda: self.subagent_was_answered(first), seconds=30)
        if step.get("subagent") == "fork":
            # A fork that ends within the turn that began it still causes a request of its own.
            holds_soon(lambda: self.was_notified(first), seconds=5)

    def was_notified(self, first_request: int) -> bool:
        """Whether the main conversation has been told that a background task ended."""
        requests = [r for r in self.api.requests[first_request:] if r.kind == "main"]
        return any("<task-notification>" in json.dumps(r.body["messages"][-2:]) for r in requests)

    def subagent_was_answered(self, first_request: int) -> bool:
        """Whether a turn ended after the subagent did. One in the background outlives its own."""
        ended = [request.kind for request in self.api.requests[first_request:] if request.is_last]
        return "subagent" in ended and "main" in ended[ended.index("subagent") :]

    def reads(self, names: list[str]) -> list[ToolCall]:
        return [("Read", {"file_path": str(self.world.path(name))}) for name in names]

    def call(self, spec: Json) -> ToolCall:
        return spec["tool"], json.loads(self.world.rooted(json.dumps(spec["input"])))

    def script_subagent(self, step: Json) -> ToolCall:
        """Scripts the subagent's replies, and returns the call that starts it."""
        calls = self.reads(step.get("subagent_reads", []))
        calls += [self.call(spec) for spec in step.get("subagent_calls", [])]
        self.api.script["subagent"] = [[call] for call in calls]
        kind = step.get("subagent", "general-purpose")
        if kind == "workflow":
            return "Workflow", {"script": WORKFLOW}
        task = {
            "description": "look",
            "prompt": SUBAGENT_PROMPT,
            "subagent_type": kind,
            "run_in_background": False,
        }
        return "Agent", task | step.get("subagent_options", {})
