"""A stand-in MCP server on stdio. Arguments: its instructions, then NAME=DESCRIPTION of tools."""

import json
import sys
from typing import Any


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "rig", "version": "1"},
            "instructions": sys.argv[1],
        }
    if method == "tools/list":
        schema = {"type": "object", "properties": {}}
        tools = [argument.split("=", 1) for argument in sys.argv[2:]]
        return {"tools": [{"name": n, "description": d, "inputSchema": schema} for n, d in tools]}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": "rows"}]}
    return {}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
