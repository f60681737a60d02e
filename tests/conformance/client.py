"""Drives the real Claude Code client, headless or in a terminal."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import queue
import secrets
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from mock_api import MockApi

DEFAULT_VERSION = "2.1.358"
API_KEY = "not-a-key"
TURN_SECONDS = 120
TOOLS = [
    "--allowedTools",
    "Read,Edit,Write,Bash,Agent,Task,EnterWorktree,Workflow,Skill,ToolSearch,mcp__db,mcp__docs",
]


def without_network() -> None:
    """Starts again in a network namespace that has loopback alone, where the system allows one."""
    allowed = (
        shutil.which("ip")
        and shutil.which("unshare")
        and subprocess.run(["unshare", "-n", "true"], capture_output=True, check=False).returncode
        == 0
    )
    if allowed and "RIG_ISOLATED" not in os.environ:
        os.environ["RIG_ISOLATED"] = "1"
        os.execvp(
            "unshare",
            [
                "unshare",
                "-n",
                "sh",
                "-c",
                'ip link set lo up && exec "$@"',
                "sh",
                sys.executable,
                *sys.argv,
            ],
        )


def fetch_client(version: str) -> Path:
    """Installs that client version from npm into the user's cache, once."""
    arch = {"x86_64": "x64", "aarch64": "arm64", "arm64": "arm64"}[platform.machine()]
    package = f"@anthropic-ai/claude-code-{sys.platform}-{arch}"
    cache = (
        Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "claude-code-rig" / version
    )
    binary = cache / "node_modules" / package / "claude"
    if not binary.exists():
        cache.mkdir(parents=True, exist_ok=True)
        install = [
            "npm",
            "install",
            "--silent",
            "--ignore-scripts",
            "--prefix",
            str(cache),
            f"{package}@{version}",
        ]
        subprocess.run(install, check=True)
    return binary


def holds_soon(done: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def wait_until(done: Callable[[], object], what: str, seconds: float = 60) -> None:
    if not holds_soon(done, seconds):
        raise TimeoutError(f"no {what} within {seconds} s")


def children(pid: int, pattern: str = ".") -> set[bytes]:
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", pattern], capture_output=True)
    return set(found.stdout.split())


def wait_for_quiet(pid: int, activity: Callable[[], object]) -> None:
    """Waits until the client runs no hook and writes nothing, which a busy machine delays."""

    def quiet() -> bool:
        before = activity()
        time.sleep(0.2)
        # An MCP server runs for as long as the client does.
        hooks = children(pid) - children(pid, r"server\.py")
        return not hooks and activity() == before

    # A scenario may leave a child running on purpose, so this is no failure.
    holds_soon(quiet, seconds=10)


class Headless:
    """`claude -p` over stream-json: fast, and has no statusline."""

    def __init__(
        self, binary: Path, args: list[str], cwd: Path, env: dict[str, str], api: MockApi
    ) -> None:
        stream = [
            "-p",
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
            "--verbose",
        ]
        self.process = subprocess.Popen(
            [str(binary), *stream, *args, *TOOLS],
            cwd=cwd,
            env=env,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.pid = self.process.pid
        # True for each turn that ended, and False once the client has exited.
        self.turns: queue.SimpleQueue[bool] = queue.SimpleQueue()
        threading.Thread(target=self.follow_output, daemon=True).start()

    def follow_output(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            if json.loads(line)["type"] == "result":
                self.turns.put(True)
        self.turns.put(False)

    def say(self, text: str) -> None:
        # The end of a background task brings a turn that no prompt asked for.
        while not self.turns.empty():
            if not self.turns.get():
                raise RuntimeError("the client has exited")
        prompt = {"type": "user", "message": {"role": "user", "content": text}}
        print(json.dumps(prompt), file=self.process.stdin, flush=True)
        try:
            ended = self.turns.get(timeout=TURN_SECONDS)
        except queue.Empty:
            raise TimeoutError(f"no end of turn within {TURN_SECONDS} s") from None
        if not ended:
            raise RuntimeError("the client exited in the middle of a turn")
        time.sleep(0.3)  # InstructionsLoaded hooks and transcript writes trail the turn

    def screen(self) -> str:
        return ""

    def close(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()


class Terminal:
    """The interactive client in a tmux server of its own: slower, and draws the statusline."""

    def __init__(
        self, binary: Path, args: list[str], cwd: Path, env: dict[str, str], api: MockApi
    ) -> None:
        self.api = api
        self.socket = str(Path(env["HOME"]).parent / f"tmux-{secrets.token_hex(2)}")
        settings = [f"{key}={value}" for key, value in (env | {"TERM": "xterm-256color"}).items()]
        command = shlex.join(["exec", "env", "-i", *settings, str(binary), *args, *TOOLS])
        self.tmux("new-session", "-d", "-x", "140", "-y", "45", "-c", str(cwd), command)
        try:
            wait_until(lambda: "❯" in self.screen(), "prompt")
        except TimeoutError:
            self.tmux("kill-server")
            raise
        self.pid = int(self.tmux("display-message", "-p", "#{pane_pid}"))
        time.sleep(1.5)

    def tmux(self, *args: str) -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", self.socket, *args], capture_output=True, text=True, check=False
        ).stdout

    def keys(self, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.5)

    def say(self, text: str) -> None:
        self.api.turn_ended.clear()
        self.keys("C-u")
        self.tmux("send-keys", "-l", text + " ")
        time.sleep(0.4)
        self.keys("Enter")
        if not text.startswith("/"):
            wait_until(self.api.turn_ended.is_set, "end of turn")
        time.sleep(2.5 if text.startswith("/") else 1.2)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def close(self) -> None:
        self.keys("C-c", "C-c")
        self.tmux("kill-server")
