"""Why a call gave no usable reply."""

from skill_router.base.errors import RouterError
from skill_router.remote.llm.messages import Reply

REMEDIES = {
    "not_configured": "",
    "paused": "",
    "timeout": "Try again, or choose a faster model.",
    "connection": "Check the network, the proxy variables and SKILL_ROUTER_BASE_URL.",
    "auth": "Check the API key.",
    "rate_limit": "Wait, or check the account's limits.",
    "server": "Try again later.",
    "request": "Check the model's name and SKILL_ROUTER_BASE_URL.",
    "redirect": "Redirects are not followed; set SKILL_ROUTER_BASE_URL to the final address.",
    "bad_reply": "Check that SKILL_ROUTER_PROVIDER matches the server.",
    "refusal": "Reword the request.",
    "truncated": "Allow more tokens, or choose a model that thinks less.",
}


class LlmError(RouterError):
    def __init__(self, kind: str, cause: str, reply: Reply | None = None, remedy: str = "") -> None:
        super().__init__(f"{cause.rstrip('.')}. {remedy or REMEDIES[kind]}".rstrip())
        self.kind = kind
        # A refused or truncated reply is still paid for.
        self.input_tokens = reply.input_tokens if reply else 0
        self.output_tokens = reply.output_tokens if reply else 0


class ModelGone(LlmError):
    """The provider has retired the model, or never had it. Waiting will not help."""


def kind_of_status(status: int) -> str:
    if status in (401, 402, 403):
        return "auth"
    if status == 407:
        return "connection"
    if status == 429:
        return "rate_limit"
    if status >= 500 or status == 408:
        return "server"
    return "redirect" if 300 <= status < 400 else "request"
