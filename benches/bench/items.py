"""What the client sends beside the instruction files, in words of our own and at the real sizes."""

import functools
import random
from dataclasses import dataclass
from pathlib import Path

from .project import prose, write
from .records import dump, sha256

Json = dict[str, object]

BUILT_IN_SKILLS = 13
BUILT_IN_AGENTS = 5
BUILT_IN_TOOLS = 12
DEFERRED_TOOLS = 13


@dataclass(frozen=True)
class Items:
    """The client's own items, and this many skills of the project and tools of an MCP server."""

    skills: int = 0
    tools: int = 0

    def write_skills(self, root: Path) -> None:
        for name, description in self._own_skills().items():
            text = f"---\ndescription: {description}\n---\n{description}"
            write(root / ".claude/skills" / name / "SKILL.md", text)

    def _own_skills(self) -> dict[str, str]:
        rng = random.Random(7)
        return {f"task-{number}": prose(rng, 1) for number in range(self.skills)}

    @functools.cached_property
    def shape(self) -> Json:
        """The system prompt and the tools' definitions: 39 KB, and 0.6 KB for each added tool."""
        rng = random.Random(8)

        def tool(name: str, sentences: int, fields: int) -> Json:
            properties = {
                f"field{number}": {"description": prose(rng, 2), "type": "string"}
                for number in range(fields)
            }
            schema = {"type": "object", "properties": properties}
            return {"name": name, "description": prose(rng, sentences), "input_schema": schema}

        tools = [tool(f"Tool{number}", 25, 5) for number in range(BUILT_IN_TOOLS)]
        tools += [tool(f"mcp__docs__call_{number}", 3, 2) for number in range(self.tools)]
        system = [{"type": "text", "text": prose(rng, sentences)} for sentences in (1, 105)]
        return {"system": system, "tools": tools}

    @functools.cached_property
    def shape_json(self) -> str:
        return dump(self.shape)

    @functools.cached_property
    def listings(self) -> list[tuple[Json, str]]:
        """The attachments that come at launch and after a compaction, each with its text."""
        rng = random.Random(9)
        skills = self._own_skills()
        skills |= {f"bundled-{number}": prose(rng, 7) for number in range(BUILT_IN_SKILLS)}
        entries = "\n".join(f"- {name}: {description}" for name, description in skills.items())
        agents = [f"agent-{number}" for number in range(BUILT_IN_AGENTS)]
        agent_lines = [f"- {name}: {prose(rng, 4)} (Tools: *)" for name in agents]
        deferred = [f"Deferred{number}" for number in range(DEFERRED_TOOLS)]
        tool_delta: Json = {"type": "deferred_tools_delta", "addedNames": deferred}
        tool_delta |= {"addedLines": deferred, "removedNames": []}
        agent_delta: Json = {"type": "agent_listing_delta", "addedTypes": agents}
        agent_delta |= {"addedLines": agent_lines, "builtInTypes": agents, "removedTypes": []}
        listing: Json = {"type": "skill_listing", "content": entries, "skillCount": len(skills)}
        listing |= {"isInitial": True, "names": list(skills)}
        listing["digests"] = [sha256(text)[:16] for text in skills.values()]
        return [
            ({"type": "environment", "snapshot": {"platform": "linux"}}, prose(rng, 12)),
            (tool_delta, "\n".join([prose(rng, 3), *deferred])),
            (agent_delta, "\n".join([prose(rng, 1), *agent_lines])),
            (listing, f"{prose(rng, 1)}\n\n{entries}"),
            ({"type": "date", "date": "2026-12-25"}, "It is 2026-12-25."),
        ]
