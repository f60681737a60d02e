"""A careful tracker that believes the hooks alone. The rig scores it when it has no product."""

from __future__ import annotations

from collections import Counter

from world import World


class HooksOnly:
    def __init__(self, world: World) -> None:
        self.world = world
        self.loaded_at_launch: dict[str, bool] = {}
        self.events_seen = 0

    def in_context(self) -> Counter[str]:
        return Counter(list(self.loaded_at_launch))

    def follow(self) -> list[str]:
        """Takes in the hooks since the last call, and returns a word for each."""
        events = self.world.hook_events()[self.events_seen :]
        self.events_seen += len(events)
        words = []
        for event in events:
            name = event["hook_event_name"]
            if name == "InstructionsLoaded":
                file = self.world.name(event["file_path"])
                if "agent_id" in event:
                    file += " (subagent)"
                else:
                    self.loaded_at_launch[file] = "trigger_file_path" not in event
                words.append(f"{event['load_reason']}:{file}")
                continue
            if name == "PostCompact" or event.get("source") == "clear":
                kept = [file for file, at_launch in self.loaded_at_launch.items() if at_launch]
                self.loaded_at_launch = dict.fromkeys(kept, True)
            details = [event[key] for key in ("source", "trigger", "reason") if key in event]
            words.append(":".join([name, *details]))
        return words
