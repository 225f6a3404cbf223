"""An MCP server on standard input and output, with the one tool `get_issue`. Run it as a script."""

import json
import sys

_TOOL = {"name": "get_issue", "description": "Get an issue.", "inputSchema": {"type": "object"}}
_TOOL["annotations"] = {"readOnlyHint": True}
_RESULTS = {
    "initialize": {
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "tracker", "version": "1"},
    },
    "tools/list": {"tools": [_TOOL]},
    "tools/call": {"content": [{"type": "text", "text": "The issue's text."}]},
}

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        answer = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] in _RESULTS:
            answer["result"] = dict(_RESULTS[request["method"]])
        else:
            answer["error"] = {"code": -32601, "message": "No such method."}
        if request["method"] == "initialize":
            answer["result"]["protocolVersion"] = request["params"]["protocolVersion"]
        print(json.dumps(answer), flush=True)
