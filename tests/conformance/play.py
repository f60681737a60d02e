"""Plays one scenario, and checks what the product says against what went on the wire."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import packages
import plugin
from baseline import HooksOnly
from client import DEFAULT_VERSION, holds_soon
from mock_api import Json, Request
from stage import Stage
from world import on_the_wire, strings

# The items that `explain` cannot predict, since they depend on what runs in the session.
UNPREDICTED = ("skill:", "hook_output:", "mcp_instructions:", "tool:", "output_style:")
# A package must bring the line to the screen this soon after the first command.
SECONDS_TO_THE_LINE = 30


def requests_carrying(bodies: Iterable[Json]) -> Counter[str]:
    """For each file and item, the number of these requests that had it."""
    return Counter(name for body in bodies for name in on_the_wire(body))


class Play:
    def __init__(
        self, scenario: Json, root: Path, options: argparse.Namespace, log: Callable[[str], None]
    ) -> None:
        self.scenario = scenario
        self.options = options
        self.log = log
        self.stage = Stage(scenario, root, options.binary, options.terminal)
        self.world = self.stage.world
        self.api = self.stage.api
        self.baseline = HooksOnly(self.world)
        self.checks: list[tuple[str, bool]] = []
        # Expectations and predictions hold for one version.
        self.pinned = options.bin and options.client == DEFAULT_VERSION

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

    def ask(self, command: str, *args: str) -> Json:
        document: Json = json.loads(self.product(command, "--json", *args))
        return document

    def status(self) -> Json:
        return self.ask("status", "--session", self.stage.session_id())

    def entries(self, document: Json) -> list[tuple[str, Json]]:
        """The files, and those of the other items that the scenario marks as `KIND:NAME`."""
        entries = [(self.world.name(file["path"]), file) for file in document["files"]]
        scenario = json.dumps(self.scenario, ensure_ascii=False)
        for item in document.get("items", []):
            name = f"{item['kind']}:{item['name']}"
            # The client puts a folder before a nested skill's name when the name is taken.
            bare = (
                f"skill_entry:{name.rpartition(':')[2]}" if item["kind"] == "skill_entry" else name
            )
            if f"RIGMARK[{name}]" in scenario or f"RIGMARK[{bare}]" in scenario:
                entries.append((name, item))
        return entries

    def total(self, document: Json, field: str) -> Counter[str]:
        total: Counter[str] = Counter()
        for name, entry in self.entries(document):
            total[name] += entry.get(field, 0)
        return +total

    def claimed(self) -> Counter[str]:
        if not self.options.bin:
            return self.baseline.in_context()
        copies: Counter[str] = Counter()
        for name, entry in self.entries(self.status()):
            if entry["in_context"]:
                copies[name] += entry["copies"]
        return copies

    def bodies(self, kind: str) -> list[Json]:
        return [request.body for request in self.api.requests if request.kind == kind]

    def compare(self, label: str, claim: Counter[str], wire: Counter[str]) -> None:
        self.checks.append((label, claim == wire))
        if claim != wire and (self.options.bin or self.options.verbose):
            missed, extra = dict(wire - claim), dict(claim - wire)
            self.log(f"    WRONG {label}: missed {missed}, claimed but not sent {extra}")

    def check(self, label: str, ok: bool, seen: object) -> None:
        self.checks.append((label, ok))
        if not ok:
            self.log(f"    WRONG {label}: {seen}")

    def shows(self, pattern: str) -> bool:
        return holds_soon(lambda: re.search(pattern, self.stage.screen()), seconds=5)

    def check_expectations(self, number: int, step: Json, wire: Counter[str]) -> None:
        states = {name: {"state": state} for name, state in step.get("states", {}).items()}
        for name, fields in [*states.items(), *step.get("fields", {}).items()]:
            entry = dict(self.entries(self.status())).get(name, {})
            seen = {field: entry.get(field) for field in fields}
            self.check(f"step {number}, {name} has {fields}", seen == fields, seen)
        if "blind" in step:
            edited = {self.world.name(edit["path"]) for edit in self.status()["blind_edits"]}
            label = f"step {number}, blind edits are {step['blind']}"
            self.check(label, edited == set(step["blind"]), sorted(edited))
        for pattern in step.get("screen", []):
            shown = self.shows(pattern)
            rows = self.stage.screen().splitlines()[-4:]
            self.check(f"step {number}, screen shows {pattern}", shown, rows)
        for pattern in step.get("not_on_screen", []):
            found = re.search(pattern, self.stage.screen())
            self.check(f"step {number}, screen lacks {pattern}", not found, found)
        for name, copies in step.get("sent", {}).items():
            self.check(f"step {number}, {copies} of {name} sent", wire[name] == copies, wire[name])

    def check_billing(self) -> None:
        sent = requests_carrying(self.bodies("main"))
        self.compare("requests", self.total(self.status(), "requests"), sent)

    def check_cache(self) -> None:
        main = [request for request in self.api.requests if request.kind == "main"]
        written = requests_carrying({"messages": request.written} for request in main)
        self.compare("cache writes", self.total(self.status(), "cache_writes"), written)

    def check_report(self) -> None:
        """Over all of the scenario's sessions, forks and subagents included."""
        report = self.ask("report", "--all-projects")
        for kind, field in (("main", "requests"), ("subagent", "subagent_requests")):
            wire = self.bodies(kind)
            self.check(f"report, {len(wire)} {field}", report[field] == len(wire), report[field])
            sent = requests_carrying(wire)
            self.compare(f"report, {field} by file", self.total(report, field), sent)

    def check_prediction(self, wire: Counter[str]) -> None:
        touched = [name for step in self.scenario["steps"] for name in step.get("read", [])]
        prediction = self.ask("explain", *(str(self.world.path(name)) for name in touched))
        predicted = Counter(name for name, _ in self.entries(prediction))
        sent = Counter(name for name in wire if not name.startswith(UNPREDICTED))
        self.compare("explain", predicted, sent)
        last = self.bodies("main")[-1]
        self.check("explain, the model", prediction["model"] == last["model"], prediction["model"])
        self.check_listing(prediction, "\n".join(strings(last["messages"])))

    def check_listing(self, prediction: Json, sent: str) -> None:
        """Each predicted entry was sent to the letter, and no entry of a near miss was."""
        for item in prediction["items"]:
            # The client adds a note in brackets to the entry of a nested skill.
            found = re.search(rf"^{re.escape(item['text'])}( \(.*/\))?$", sent, re.MULTILINE)
            self.check(f"explain, the entry of {item['name']}", bool(found), item["text"][:100])
        listed = {item["name"] for item in prediction["items"]}
        for name in {miss["name"] for miss in prediction["skipped"] if "name" in miss} - listed:
            found = re.search(rf"^- {re.escape(name)}(: | \(|$)", sent, re.MULTILINE)
            self.check(f"explain, {name} is not listed", not found, found)

    def check_trim(self) -> None:
        """The replay of the first session with changed files must predict a second session."""
        self.world.write(self.scenario["trim"])
        files = self.entries(self.ask("trim", "check")["after"])
        first = len(self.api.requests)
        self.stage.act({"restart": []})
        for step in self.scenario["steps"]:
            self.stage.act(step)
        compacts = any(request.kind == "compaction" for request in self.api.requests)
        for kind, field in (("main", "requests"), ("subagent", "subagent_requests")):
            sent = requests_carrying(r.body for r in self.api.requests[first:] if r.kind == kind)
            predicted = +Counter({name: file[field] for name, file in files})
            if not compacts:
                self.compare(f"trim, {field} by file", predicted, sent)
                continue
            tokens = [
                sum(file["tokens"] * requests[name] for name, file in files)
                for requests in (predicted, sent)
            ]
            self.log(f"    trim, {field}: {tokens[0]} tokens predicted, {tokens[1]} sent")
            has_every_file = set(sent) <= set(dict(files))
            is_close = has_every_file and abs(tokens[0] - tokens[1]) <= tokens[1] / 10
            self.check(f"trim, the tokens of {field}", is_close, (predicted, sent))

    def check_plugin(self) -> None:
        """The transcript alone would pass the other checks, so see that the hooks really ran."""
        settings = json.loads((self.world.config / "settings.json").read_text())
        doubled = self.options.bin in json.dumps(settings["hooks"])
        self.check("the plugin is the only source of hooks", not doubled, settings["hooks"])
        events = plugin.events_received(self.world)
        expected = {"SessionStart", "InstructionsLoaded", "UserPromptSubmit", "Stop"}
        self.check("the plugin's hooks ran", expected <= events, events)

    def narrate(self, number: int, step: Json, hooks: list[str], requests: list[Request]) -> None:
        self.log(f"  {number}. {json.dumps(step, ensure_ascii=False)[:150]}")
        self.log(f"    hooks: {' '.join(hooks)}")
        for kind in ("subagent", "main"):
            for request in [r for r in requests if r.kind == kind][-1:]:
                copies = on_the_wire(request.body).items()
                names = [name if count == 1 else f"{name}×{count}" for name, count in copies]
                self.log(f"    {kind} wire: {' '.join(names)}")
        for line in self.stage.screen().splitlines()[-self.options.rows :]:
            self.log(f"    | {line}")

    def install(self) -> None:
        mode = self.scenario.get("plugin")
        if mode:
            plugin.install(self.world, self.options.binary)
        if mode == "with-binary":
            plugin.put_on_path(self.world, self.options.bin)
        self.product("install", "--yes", *self.scenario.get("install", []))

    def start_from_package(self) -> None:
        packages.build(self.world, self.options.bin)
        started = time.monotonic()
        if self.options.package == "npm":
            packages.install_from_npm(self.world, self.scenario.get("install", []))
        else:
            packages.install_plugin(self.world, self.options.binary)
        self.stage.start()
        shown = self.shows(r"\d+/\d+ CLAUDE\.md")
        seconds = time.monotonic() - started
        self.log(f"    {seconds:.1f} s from the first command")
        in_time = shown and seconds < SECONDS_TO_THE_LINE
        self.check("the line shows in time", in_time, self.stage.screen())

    def play_steps(self) -> Counter[str]:
        """Returns what the last request of the main conversation carried."""
        # Nobody can know what the guard or the client's items will add after a compaction.
        compaction_is_known = "install" not in self.scenario and not self.scenario.get("items")
        wire: Counter[str] = Counter()
        after_compaction = None
        for number, step in enumerate(self.scenario["steps"], 1):
            first = len(self.api.requests)
            self.stage.act(step)
            hooks = self.baseline.follow()
            requests = self.api.requests[first:]
            main = [on_the_wire(request.body) for request in requests if request.kind == "main"]
            if self.options.verbose:
                self.narrate(number, step, hooks, requests)
            if main:
                wire = main[-1]
                if after_compaction is not None:
                    self.compare(f"right after step {number - 1}", after_compaction, main[0])
                self.compare(f"step {number}", self.claimed(), wire)
            after_compaction = None
            if step.get("say") == "/compact" and compaction_is_known:
                after_compaction = self.claimed()
            if self.pinned:
                self.check_expectations(number, step, wire)
        return wire

    def run(self) -> None:
        if self.options.package:
            self.start_from_package()
        else:
            if self.options.bin:
                self.install()
            self.stage.start()
        wire = self.play_steps()
        if not self.options.bin:
            return
        if self.scenario.get("plugin") == "with-binary":
            self.check_plugin()
        if self.scenario.get("billing"):
            self.check_billing()
        if self.scenario.get("cache"):
            self.check_cache()
        if self.pinned or self.scenario.get("report"):
            self.check_report()
        if self.pinned and self.scenario.get("predictable") and not self.options.no_explain:
            self.check_prediction(wire)
        if self.pinned and "trim" in self.scenario:
            self.check_trim()
