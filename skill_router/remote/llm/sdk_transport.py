"""One POST through Anthropic's SDK, for the commands that can afford to import it."""

from __future__ import annotations

import json
import time

import anthropic
import httpx2

from skill_router.remote.llm.transport import ApiResponse, read_capped


def post(base_url: str, key: str, body: bytes, deadline: float) -> ApiResponse:
    try:
        with (
            anthropic.Anthropic(
                api_key=key,
                base_url=base_url,
                max_retries=0,  # `client.chat` retries, in the same way for every provider
                timeout=max(deadline - time.monotonic(), 0.01),
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            ) as client,
            client.messages.with_streaming_response.create(**json.loads(body)) as response,
        ):
            return ApiResponse(response.status_code, read_capped(response.iter_bytes(), deadline))
    except anthropic.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after", "")
        return ApiResponse(error.status_code, json.dumps(error.body).encode(), retry_after)
    except (anthropic.APITimeoutError, httpx2.TimeoutException):
        raise TimeoutError from None
    except (anthropic.AnthropicError, httpx2.HTTPError, httpx2.InvalidURL, ImportError) as error:
        # Only its name: the text can quote a header. A SOCKS proxy gives the ImportError.
        raise ConnectionError(type(error.__cause__ or error).__name__) from None
