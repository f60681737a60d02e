"""Takes the client's own text out of its rows, and leaves their structure and the scenario's text.

It works line by line, and one line always gets the same placeholder. So a text that was part of
another, as an attachment is part of a request's message, still is.
"""

from __future__ import annotations

import re
from typing import Any

# These are large, and say nothing about what was in context.
DROPPED_FIELDS = {"betas", "compact_summary", "hookInfos", "input_schema", "systemPrompt"}
# The starts of lines by which a reader finds its way. What follows them is judged by itself.
FRAME = re.compile(
    r"\s*\d+[\t→]"  # the line number of a Read
    r"|> "  # the client quotes each line of MEMORY.md
    r"|- [\w:-]+: "  # the name in an entry of a listing
    r"|\s*<[a-z-]+>"
    r"|Base directory for this skill: "
    r"|[\w:]+ hook (?:success|additional context): "
    r"|\[\.\.\. skill content truncated"
)
HEADING = re.compile(r"(Contents of \S+)( \(.*\))?:")


class Scrubber:
    def __init__(self) -> None:
        self.own_lines: set[str] = set()
        self.placeholders: dict[str, str] = {}

    def allow(self, text: str) -> None:
        """Marks a text as the scenario's own."""
        self.own_lines.update(line.strip() for line in text.splitlines())

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            if value.get("type") == "prompt_snapshot":
                return {"type": "prompt_snapshot"}
            kept = {name: own for name, own in value.items() if name not in DROPPED_FIELDS}
            return {name: self.value(field, name) for name, field in kept.items()}
        if isinstance(value, list):
            return [self.value(item, key) for item in value]
        if not isinstance(value, str):
            return value
        # A built-in tool's description is part of no other text, and has dozens of lines.
        if key == "description" and value.strip() not in self.own_lines and "RIGMARK" not in value:
            return self.placeholder(value)
        return "\n".join(self.line(line) for line in value.split("\n"))

    def line(self, line: str) -> str:
        is_one_word = len(line.split()) <= 1
        if is_one_word or line.strip() in self.own_lines:
            return line
        if heading := HEADING.fullmatch(line):
            note = f" ({self.placeholder(heading[2])})" if heading[2] else ""
            return f"{heading[1]}{note}:"
        if frame := FRAME.match(line):
            return frame[0] + self.line(line[frame.end() :])
        return " ".join([*re.findall(r"RIGMARK\[.*?\]", line), self.placeholder(line)])

    def placeholder(self, text: str) -> str:
        return self.placeholders.setdefault(text, f"text{len(self.placeholders)}.")
