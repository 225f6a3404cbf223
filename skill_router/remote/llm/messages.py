"""A conversation in no provider's format."""

from typing import Any

from skill_router.base.record import Record

# The parts of a call's input, as Anthropic counts them.
INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Message(Record):
    """What the user, or the program on their behalf, says."""

    text: str
    preamble: str = ""  # comes first, and is the same in many calls, so a provider may cache it


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, Any]


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, Any]


class ToolResult(Record):
    call: ToolCall
    text: str
    is_error: bool = False


class ToolResults(Record):
    results: tuple[ToolResult, ...]


class Reply(Record):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    # The turn as the provider wrote it: thinking blocks are signed and must go back unchanged.
    native: Any = None


Turn = Message | Reply | ToolResults


class ChatRequest(Record):
    system: str
    messages: tuple[Turn, ...]
    max_tokens: int
    schema: dict[str, Any] | None = None
    tools: tuple[Tool, ...] = ()


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object with exactly these fields, as strict providers demand."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def token_count(usage: object, *names: str) -> int:
    """Return the sum of those counts. Compatible servers leave out usage, or parts of it."""
    if not isinstance(usage, dict):
        return 0
    counts = map(usage.get, names)
    return sum(count for count in counts if type(count) is int and 0 < count < 1 << 32)
