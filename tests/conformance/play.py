"""Plays one scenario, and checks what the product says against what went on the wire."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import plugin
from client import API_KEY, DEFAULT_VERSION, Headless, Terminal, holds_soon, wait_for_quiet
from mock_api import SUBAGENT_PROMPT, Json, MockApi, Request, ToolCall
from world import World, on_the_wire


class Play:
    def __init__(self, scenario: Json, root: Path, options: argparse.Namespace) -> None:
        self.scenario, self.options = scenario, options
        self.world, self.api = World(root, scenario), MockApi()
        self.hooks_only: dict[str, bool] = {}  # file -> loaded at launch
        self.hooks_seen = 0
        self.checks: list[tuple[str, bool]] = []
        self.started: Headless | Terminal | None = None
        # Expectations and predictions hold for one version.
        self.pinned = options.bin and options.client == DEFAULT_VERSION

    @property
    def client(self) -> Headless | Terminal:
        assert self.started
        return self.started

    def product(self, *args: str) -> str:
        done = subprocess.run(
            [self.options.bin, *args],
            cwd=self.world.cwd,
            env=self.world.env,
            text=True,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=30,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(
                f"`{' '.join(args)}` exited with {done.returncode}: {done.stderr.strip()}"
            )
        return done.stdout

    def session_id(self) -> str:
        events = self.world.hook_events()
        telling = [e for e in events if e["hook_event_name"] in ("SessionStart", "Stop")]
        return str(telling[-1]["session_id"])

    def launch(self, args: list[str]) -> None:
        env = self.world.env | {
            "ANTHROPIC_BASE_URL": self.api.url,
            "ANTHROPIC_API_KEY": API_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        driver = Terminal if self.options.terminal or self.scenario.get("terminal") else Headless
        args = [
            arg.replace("{root}", str(self.world.root))
            for arg in self.scenario.get("args", []) + args
        ]
        self.started = driver(self.options.binary, args, self.world.cwd, env, self.api)

    def calls(self, step: Json) -> list[ToolCall]:
        def read(names: list[str]) -> list[ToolCall]:
            return [("Read", {"file_path": str(self.world.path(name))}) for name in names]

        calls = read(step.get("read", []))
        if "tool" in step:
            calls.append(
                (
                    step["tool"],
                    json.loads(json.dumps(step["input"]).replace("{root}", str(self.world.root))),
                )
            )
        if "subagent_reads" in step:
            self.api.script["subagent"] = [[call] for call in read(step["subagent_reads"])]
            task = {
                "description": "look",
                "prompt": SUBAGENT_PROMPT,
                "subagent_type": step.get("subagent", "general-purpose"),
            }
            calls.append(("Agent", task | {"run_in_background": False}))
        return calls

    def act(self, step: Json) -> None:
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
            calls = self.calls(step)
            self.api.script["main"] = (
                [calls] if step.get("parallel") else [[call] for call in calls]
            )
            self.api.claim_tokens = step.get("claim_tokens", 0)
            self.client.say(step.get("say", "go on"))
        if "write" not in step and "shell" not in step:
            wait_for_quiet(self.client.pid, self.world.activity)

    def follow_hooks(self) -> list[str]:
        """The baseline: a careful tracker that believes the hooks alone."""
        events = self.world.hook_events()[self.hooks_seen :]
        self.hooks_seen += len(events)
        shown = []
        for event in events:
            name = event["hook_event_name"]
            agent = " (subagent)" if "agent_id" in event else ""
            if name == "InstructionsLoaded":
                file = self.world.name(event["file_path"])
                if not agent:
                    self.hooks_only[file] = "trigger_file_path" not in event
                shown.append(f"{event['load_reason']}:{file}{agent}")
            else:
                if name == "PostCompact" or event.get("source") == "clear":
                    self.hooks_only = {
                        file: True for file, at_launch in self.hooks_only.items() if at_launch
                    }
                shown.append(
                    name
                    + "".join(
                        f":{event[key]}" for key in ("source", "trigger", "reason") if key in event
                    )
                )
        return shown

    def status(self) -> dict[str, Json]:
        files = json.loads(self.product("status", "--session", self.session_id(), "--json"))[
            "files"
        ]
        return {self.world.name(file["path"]): file for file in files}

    def claimed(self) -> Counter[str]:
        if not self.options.bin:
            return Counter(list(self.hooks_only))
        return Counter(
            {name: file["copies"] for name, file in self.status().items() if file["in_context"]}
        )

    def compare(self, label: str, claim: Counter[str], wire: Counter[str]) -> None:
        self.checks.append((label, claim == wire))
        if claim != wire and (self.options.bin or self.options.verbose):
            missed, extra = dict(wire - claim), dict(claim - wire)
            print(f"    WRONG {label}: missed {missed}, claimed but not sent {extra}")

    def check(self, label: str, ok: bool, seen: object) -> None:
        self.checks.append((label, ok))
        if not ok:
            print(f"    WRONG {label}: {seen}")

    def shows(self, pattern: str) -> bool:
        return holds_soon(lambda: re.search(pattern, self.client.screen().rstrip()), seconds=5)

    def check_expectations(self, number: int, step: Json, wire: Counter[str]) -> None:
        for name, state in step.get("states", {}).items():
            seen = self.status().get(name, {}).get("state")
            self.check(f"step {number}, {name} is {state}", seen == state, seen)
        for pattern in step.get("screen", []):
            shown = self.shows(pattern)
            rows = self.client.screen().rstrip().splitlines()[-4:]
            self.check(f"step {number}, screen shows {pattern}", shown, rows)
        for pattern in step.get("not_on_screen", []):
            found = re.search(pattern, self.client.screen())
            self.check(f"step {number}, screen lacks {pattern}", not found, found)
        for name, copies in step.get("sent", {}).items():
            self.check(f"step {number}, {copies} of {name} sent", wire[name] == copies, wire[name])

    def check_billing(self) -> None:
        sent = Counter(
            name for r in self.api.requests if r.kind == "main" for name in on_the_wire(r.body)
        )
        self.compare(
            "requests",
            +Counter({name: file["requests"] for name, file in self.status().items()}),
            sent,
        )

    def check_report(self) -> None:
        """Over all of the scenario's sessions, forks and subagents included."""
        report = json.loads(self.product("report", "--all-projects", "--json"))
        for kind, field in (("main", "requests"), ("subagent", "subagent_requests")):
            wire = [request.body for request in self.api.requests if request.kind == kind]
            self.check(f"report, {len(wire)} {field}", report[field] == len(wire), report[field])
            self.compare(
                f"report, {field} by file",
                +Counter({self.world.name(file["path"]): file[field] for file in report["files"]}),
                Counter(name for body in wire for name in on_the_wire(body)),
            )

    def predict(self) -> Counter[str]:
        touched = [
            str(self.world.path(name))
            for step in self.scenario["steps"]
            for name in step.get("read", [])
        ]
        return Counter(
            self.world.name(file["path"])
            for file in json.loads(self.product("explain", "--json", *touched))["files"]
        )

    def narrate(self, number: int, step: Json, hooks: list[str], requests: list[Request]) -> None:
        print(f"  {number}. {json.dumps(step)[:150]}\n    hooks: {' '.join(hooks)}")
        for kind in ("subagent", "main"):
            for request in [r for r in requests if r.kind == kind][-1:]:
                copies = on_the_wire(request.body).items()
                print(f"    {kind} wire:", *(f if n == 1 else f"{f}×{n}" for f, n in copies))
        for line in self.client.screen().rstrip().splitlines()[-self.options.rows :]:
            print(f"    | {line}")

    def install(self) -> None:
        mode = self.scenario.get("plugin")
        if mode:
            plugin.install(self.world, self.options.binary)
        if mode == "with-binary":
            plugin.put_on_path(self.world, self.options.bin)
        self.product("install", "--yes", *self.scenario.get("install", []))

    def check_plugin(self) -> None:
        """The transcript alone would pass the other checks, so see that the hooks really ran."""
        settings = json.loads((self.world.config / "settings.json").read_text())
        doubled = self.options.bin in json.dumps(settings["hooks"])
        self.check("the plugin is the only source of hooks", not doubled, settings["hooks"])
        events = plugin.events_received(self.world)
        expected = {"SessionStart", "InstructionsLoaded", "UserPromptSubmit", "Stop"}
        self.check("the plugin's hooks ran", expected <= events, events)

    def run(self) -> None:
        if self.options.bin:
            self.install()
        self.launch([])
        wire: Counter[str] = Counter()
        after_compaction = None
        for number, step in enumerate(self.scenario["steps"], 1):
            first = len(self.api.requests)
            self.act(step)
            hooks = self.follow_hooks()
            requests = self.api.requests[first:]
            main = [request for request in requests if request.kind == "main"]
            if self.options.verbose:
                self.narrate(number, step, hooks, requests)
            if main:
                wire = on_the_wire(main[-1].body)
                if after_compaction is not None:
                    self.compare(
                        f"right after step {number - 1}",
                        after_compaction,
                        on_the_wire(main[0].body),
                    )
                self.compare(f"step {number}", self.claimed(), wire)
            after_compaction = (
                self.claimed()
                if step.get("say") == "/compact" and "install" not in self.scenario
                else None
            )
            if self.pinned:
                self.check_expectations(number, step, wire)
        if self.options.bin and self.scenario.get("plugin") == "with-binary":
            self.check_plugin()
        if self.options.bin and self.scenario.get("billing"):
            self.check_billing()
        if self.pinned:
            self.check_report()
        if self.pinned and self.scenario.get("predictable") and not self.options.no_explain:
            self.compare("explain", self.predict(), Counter(set(wire)))
